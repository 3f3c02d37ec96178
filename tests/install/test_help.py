"""The installed man page and shell completion."""

import os
import re
import subprocess
from pathlib import Path

import pytest
from terminal import shell, type_into

from support import run

# What is typed before Tab, and the arguments that the line then holds.
COMPLETIONS = {
    "det": ["detect"],
    "detect --keep-f": ["detect", "--keep-fields"],
    "detect --format js": ["detect", "--format", "jsonl"],
    "detect --format=c": ["detect", "--format=csv"],
    "detect --format=csv --drop mi": ["detect", "--format=csv", "--drop", "mixed"],
    "detect --model zh": ["detect", "--model", "zh-fast"],
    "detect --ignore=pro": ["detect", "--ignore=prompt.txt"],
    "detect --explain my": ["detect", "--explain", "my essay.txt"],
    "detect --threads my": ["detect", "--threads", "my"],
    "detect -- --keep-f": ["detect", "--", "--keep-f"],
    "train --kernel u": ["train", "--kernel", "unnormalised"],
    "eval --keep-f": ["eval", "--keep-f"],
}


@pytest.fixture
def path(prefix):
    Path("my essay.txt").touch()
    Path("prompt.txt").touch()
    return f"{prefix}/bin:{os.environ['PATH']}"


def commands():
    return re.findall(r"^  (\w+) ", run("--help").out, re.MULTILINE)


def flags_in(text):
    return re.findall(r"^ {2,7}(--[\w-]+)", text, re.MULTILINE)


def test_the_man_page_is_well_formed_and_has_each_commands_flags(prefix):
    page = prefix / "share/man/man1/hld.1"
    complaints = shell(f"mandoc -T lint -W warning {page} || :").splitlines()
    assert [line for line in complaints if "missing date" not in line] == []
    text = re.sub(".\b", "", shell(f"mandoc -T ascii -O width=200 {page}"))
    sections = re.split(r"^   hld (\w+) .*$", text, flags=re.MULTILINE)
    assert sections[1::2] == commands()
    for command, section in zip(sections[1::2], sections[2::2], strict=True):
        assert flags_in(section) == flags_in(run(command, "--help").out) != []


def test_completion_offers_each_command_and_flag():
    def offers(*words):
        return [line.split("\t")[0] for line in run("--complete", *words).out.splitlines()]

    assert offers("") == offers() == commands()
    assert offers("no-such-command", "-") == []
    for command in commands():
        assert offers(command, "-") == [*flags_in(run(command, "--help").out), "--help"]


@pytest.mark.parametrize("flag", ["--format", "--colour", "--keep"])
def test_each_value_that_is_offered_is_taken(flag):
    values = run("--complete", "detect", flag, "").out.split()
    assert len(values) >= 3
    for value in values:
        run("detect", flag, value, stdin="A text.")


@pytest.mark.parametrize(
    ("command", "setup"),
    [
        (["bash", "--norc", "-i"], "source {}/share/bash-completion/completions/hld"),
        (["zsh", "-fi"], "fpath+=({}/share/zsh/site-functions); autoload compinit; compinit -uD"),
    ],
    ids=["bash", "zsh"],
)
def test_tab_finishes_the_word(prefix, path, command, setup):
    """Ctrl-A then goes to the start of the line, to write it down instead of running it."""
    keys = [setup.format(prefix), "set -o emacs", "note() { shift; printf '%s|' \"$@\"; echo; }"]
    keys += [f"hld {typed}\t\x01>>lines note " for typed in COMPLETIONS]
    type_into(command, "\n".join([*keys, "exit 0\n"]), PATH=path, HISTFILE="/dev/null")
    lines = [line.split("|")[:-1] for line in Path("lines").read_text().splitlines()]
    assert lines == list(COMPLETIONS.values())


def test_fish_offers_the_word(prefix, path):
    for typed, arguments in COMPLETIONS.items():
        script = f"source {prefix}/share/fish/vendor_completions.d/hld.fish; complete -C $argv"
        output = subprocess.check_output(
            ["fish", "--no-config", "-c", script, f"hld {typed}"],
            env=os.environ | {"PATH": path, "HOME": str(Path.cwd())},
            text=True,
        )
        offers = [line.split("\t")[0] for line in output.splitlines()]
        assert offers == ([] if typed.endswith(f" {arguments[-1]}") else arguments[-1:]), typed
