"""The installed library, from outside the checkout, and the README's examples."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from support import ESSAY, HLD, ROOT, detect, made_up_rows, write_rows


def shell(command, **environment):
    done = subprocess.run(
        ["bash", "-euo", "pipefail", "-c", command],
        env=os.environ | environment,
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """Moved after installing, since nothing may depend on where it was put."""
    folder = tmp_path_factory.mktemp("installed")
    shell('cmake --install "$BUILD" --prefix "$TO"', BUILD=str(HLD.parent), TO=str(folder / "a"))
    return (folder / "a").rename(folder / "b")


def test_the_installed_command_finds_its_own_model(prefix):
    assert str(prefix) in shell(f"{prefix}/bin/hld info | grep ^file")


def test_no_library_is_loaded_from_the_current_folder(prefix):
    for name in ("libc.so.6", "libz.so.1", "libcurl.so.4"):
        Path(name).write_text("A submission that is named like a library.")
    for command in (HLD, prefix / "bin" / "hld"):
        assert "nothing" in shell(f"{command} serve --model=nothing 2>&1 || [ $? = 2 ]")
        assert "hld pull no/thing" in shell(f"{command} annotate --syntax=no/thing 2>&1 <<<A || :")


def test_a_c_program_builds_through_pkg_config(prefix):
    (library,) = prefix.rglob("libhld.so")
    output = shell(
        f"cc -std=c11 -Wall -Werror {ROOT}/examples/score.c $(pkg-config --cflags --libs hld) &&"
        './a.out "$TEXT"',
        PKG_CONFIG_PATH=str(library.parent / "pkgconfig"),
        LD_LIBRARY_PATH=str(library.parent),
        TEXT=ESSAY,
    )
    (expected,) = detect(stdin=ESSAY)
    assert (output.split()[0], float(output.split()[1])) == (expected["verdict"], expected["score"])


def test_the_library_exports_its_header_and_nothing_else(prefix):
    (library,) = prefix.rglob("libhld.so")
    exported = set(shell(f"nm -D --defined-only --format=just-symbols {library}").split())
    header = (prefix / "include" / "hld.h").read_text()
    assert exported == set(re.findall(r"^HLD_API .*?(\w+)\(", header, re.MULTILINE))


def test_the_readme_examples_run(prefix):
    shutil.copytree(ROOT / "examples", "examples")
    shutil.copytree(ROOT / "examples", "essays", ignore=shutil.ignore_patterns("*.c"))
    write_rows("labelled.jsonl", made_up_rows(100))
    write_rows("held-out.jsonl", made_up_rows(50, seed=1))
    write_rows("our-writers.jsonl", made_up_rows(300, seed=2)[::2])
    shell("zstd -q labelled.jsonl -o crawl.jsonl.zst")
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)
    commands = "".join(blocks).splitlines()
    assert len(commands) >= 6
    shell("\n".join(commands), PATH=f"{prefix}/bin:{os.environ['PATH']}")
    assert Path("mine.hld").exists()
