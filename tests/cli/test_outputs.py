"""The forms of the results, where they go, and wrong calls."""

import csv
import io
import os
import pty
import re
import subprocess
import time
from pathlib import Path

import pytest

from support import ESSAY, HLD, LEVELS, as_lines, detect, made_up_rows, run, write_rows

HOSTILE = "=cmd|'/c x'!A1;@x, \"q\" \x1b[31m\x9b\u202e\n"


def test_the_fields_of_a_result():
    (result,) = detect(stdin=ESSAY)
    assert list(result) == [
        *["id", "verdict", "reason", "score", "probability", "language", "words", "levels"],
        *["machine_fraction", "spans", "omitted_fraction", "omissions"],
        *["hidden_characters", "lookalike_letters", "model"],
    ]
    assert (result["verdict"], result["reason"], result["language"]) == ("machine", None, "en")
    assert list(result["levels"]) == LEVELS
    assert result["machine_fraction"] == 1
    assert [(s["start"], s["end"]) for s in result["spans"]] == [(0, len(ESSAY.rstrip()))]
    assert re.fullmatch(r"en-fast@[0-9a-f]{6}", result["model"])


def test_csv_holds_the_same_numbers_and_no_formula():
    rows = as_lines([{"id": HOSTILE, "text": ESSAY}, {"id": "broken"}])
    good, broken = csv.DictReader(
        io.StringIO(run("detect", "--format=csv", stdin=rows, status=1).out)
    )
    expected = detect(stdin=rows, status=1)[0]
    assert expected["id"] == HOSTILE
    assert good["id"].startswith("'=cmd|'/c x'!A1;'@x, \"q\"")
    assert float(good["score"]) == expected["score"]
    assert float(good["level_dep"]) == expected["levels"]["dep"]
    assert (broken["score"], broken["model"]) == ("", expected["model"])


@pytest.mark.parametrize(
    "call", [["detect", "--explain", "--colour=always"], ["annotate"], ["eval", "--by=id"]]
)
def test_no_input_reaches_the_terminal_as_a_code(call):
    rows = [{"id": HOSTILE, "text": HOSTILE + ESSAY, "label": "llm"}, {HOSTILE: 1}]
    done = run(*call, "-", stdin=as_lines(rows), status=1)
    ours_removed = re.sub(r"\x1b\[(0|38;5;16;48;5;\d+)m", "", done.out + done.err)
    assert "\\x1b[31m" in ours_removed
    assert not set("\x1b\x9b\u202e") & set(ours_removed)


def test_messages_are_escaped_too():
    assert "\x1b" not in run("detect", "--model", "\x1b[2J", status=2).err


def test_the_shaded_text_is_the_text():
    shaded = run("detect", "--explain", "--colour=always", stdin=ESSAY).out
    assert "48;5;208" in shaded
    lines = re.sub(r"\x1b\[[0-9;]*m", "", shaded).splitlines()
    assert " ".join(ESSAY.split()) in " ".join(" ".join(lines).split())
    assert 75 < max(map(len, lines)) <= 80
    plain = run("detect", "--explain", "--level=pos", stdin=ESSAY).out
    assert "\x1b" not in plain
    assert re.findall(r"^  (\w+) +[-+]\d", plain, re.MULTILINE) == ["pos"]


def test_a_terminal_gets_a_progress_bar():
    reading_end, terminal = pty.openpty()
    command = [HLD, "detect", "--output", "out.jsonl"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=terminal) as process:
        for _ in range(4):
            process.stdin.write(as_lines(made_up_rows(200)).encode())
            process.stdin.flush()
            time.sleep(0.25)
    assert re.search(rb"scoring +\d+ texts", os.read(reading_end, 1 << 16))
    assert len(Path("out.jsonl").read_text().splitlines()) == 800


def test_output_replaces_a_file_only_when_done():
    Path("out.csv").write_text("old")
    Path("out.csv").chmod(0o600)
    with subprocess.Popen([HLD, "detect", "--output=out.csv"], stdin=subprocess.PIPE) as process:
        process.stdin.write(as_lines(made_up_rows(1000)).encode())
        process.stdin.flush()
        process.kill()
    assert Path("out.csv").read_text() == "old"
    run("detect", "--output=out.csv", stdin=ESSAY)
    assert Path("out.csv").read_text().startswith("id,verdict,")
    assert Path("out.csv").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("inputs", ["in/rows.jsonl", "in"])
def test_output_never_replaces_an_input(inputs):
    Path("in").mkdir()
    write_rows("in/rows.jsonl", made_up_rows(2))
    assert "inputs" in run("detect", "--output", "./in/rows.jsonl", inputs, status=2).err
    assert Path("in/rows.jsonl").read_text() == as_lines(made_up_rows(2))


def test_results_never_replace_a_model(small_model):
    Path("m.hld").write_bytes(small_model.read_bytes())
    assert "model" in run("detect", "--model=m.hld", "--output=m.hld", status=2).err
    assert Path("m.hld").read_bytes() == small_model.read_bytes()


def test_quiet_keeps_errors():
    assert "No such file" in run("annotate", "--quiet", "gone.txt", status=1).err


def test_a_full_disk_is_an_error():
    assert "No space" in run("detect", "--output", "/dev/full", stdin=ESSAY, status=1).err
    with Path("/dev/full").open("w") as full:
        done = subprocess.run([HLD, "info"], stdout=full, stderr=subprocess.PIPE, check=False)
    assert (done.returncode, b"No space" in done.stderr) == (1, True)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        ([], "Usage"),
        (["guess"], "no command"),
        (["detect", "--fast"], "no option --fast"),
        (["detect", "--fpr"], "needs a value"),
        (["detect", "--fpr", "5"], "a number from"),
        (["detect", "--threads", "1.5"], "whole number"),
        (["detect", "--format", "xml"], "table, jsonl, csv or html"),
        (["detect", "--format", "csv", "--explain"], "--explain needs"),
        (["detect", "--explain", "--level", "mood"], "no level"),
        (["detect", "--level", "pos"], "needs --explain"),
        (["train", "--language", "de", "--output", "m", "-"], "--vectors"),
        (["detect", "--encoding", "klingon"], "not a known encoding"),
        (["detect", "--model", "gone.hld"], "No such file"),
        (["train", "rows.jsonl"], "--output"),
        (["train", "--method", "magic", "--output", "m", "-"], "--method"),
        (["train", "--levels", "mood", "--output", "m", "-"], "--levels"),
        (["eval"], "DATA"),
    ],
)
def test_a_wrong_call_exits_2(call, words):
    done = run(*call, status=2)
    assert words in done.err
    assert not done.out
    assert not list(Path().iterdir())


@pytest.mark.parametrize("command", ["detect", "train", "eval", "annotate", "calibrate", "info"])
def test_help(command):
    assert command in run("--help").out
    assert run(command, "--help").out.startswith(f"Usage: hld {command} ")


def test_annotate_prints_conllu():
    lines = run("annotate", stdin="The dog didn't eat my homework.\n\nIt slept").out.splitlines()
    assert lines[0] == "# newdoc id = -"
    words = [line.split("\t") for line in lines[1:] if line]
    assert {len(word) for word in words} == {10}
    assert [w[0] for w in words] == list("1234567812")
    assert " ".join(f"{w[1]}/{w[4]}/{w[7]}" for w in words[:8]) == (
        "The/DT/det dog/NN/nsubj did/VBD/aux n't/RB/neg eat/VB/ROOT my/PRP$/poss "
        "homework/NN/dobj ././punct"
    )
    assert [w[1] for w in words if w[9] == "SpaceAfter=No"] == ["did", "homework"]
