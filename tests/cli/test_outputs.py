"""The forms of the results, where they go, and wrong calls."""

import csv
import io
import json
import os
import pty
import re
import resource
import signal
import subprocess
import time
from pathlib import Path

import pytest

from samples import TEXTS
from support import ESSAY, HLD, LEVELS, as_lines, detect, made_up_rows, run, write_rows

HOSTILE = "=cmd|'/c x'!A1;@x, \"q\" \x1b[31m\x9b\u202e\n"


def read_rows(path):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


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


def test_a_model_never_replaces_data():
    for name in ("a.jsonl", "b.jsonl"):
        write_rows(name, made_up_rows(100))
    for command in ("train", "calibrate"):
        assert "not a model" in run(command, "--output", "a.jsonl", "b.jsonl", status=2).err
    assert Path("a.jsonl").read_text() == as_lines(made_up_rows(100))


@pytest.mark.parametrize("command", ["detect", "annotate", "extract", "eval"])
@pytest.mark.parametrize(
    "slip", [["rosw.jsonl"], ["rows.jsonl", "rosw.jsonl"], ["--text-field=txet", "rows.jsonl"]]
)
def test_a_slip_keeps_the_earlier_output(command, slip):
    write_rows("rows.jsonl", made_up_rows(4))
    Path("out.jsonl").write_text("earlier")
    assert re.search("rosw|txet", run(command, "--output=out.jsonl", *slip, status=1).err)
    assert Path("out.jsonl").read_text() == "earlier"


def test_a_slip_keeps_the_earlier_report_and_model(small_model):
    write_rows("rows.jsonl", made_up_rows(100))
    Path("m.hld").write_bytes(small_model.read_bytes())
    Path("r.html").write_text("earlier")
    for call in (["train", "--output=m.hld"], ["detect", "--report=r.html"]):
        assert "stays as it was" in run(*call, "rows.jsonl", "rosw.jsonl", status=1).err
    assert Path("m.hld").read_bytes() == small_model.read_bytes()
    assert Path("r.html").read_text() == "earlier"


@pytest.mark.parametrize(("inputs", "status"), [("d", 0), ("d/*", 1)])
def test_results_are_never_read_as_input(inputs, status):
    Path("d").mkdir()
    write_rows("d/rows.jsonl", made_up_rows(500))
    Path("d/scores.jsonl").touch()
    line = f'"$0" detect --format=jsonl {inputs} > d/scores.jsonl'
    assert subprocess.run(["sh", "-c", line, HLD], timeout=60, check=False).returncode == status
    results = read_rows("d/scores.jsonl")
    assert results[:500] == detect("d/rows.jsonl")
    assert [result["id"] for result in results[500:]] == ["d/scores.jsonl"] * status


def test_keep_fields_adds_ours_and_leaves_the_rest_as_written():
    own = '"n":12345678901234567890123,"x":1.10,"score":"mine","meta":{"a":[null,"\\u00e9 \\""]}'
    rows = f'{{{own}, "text": {json.dumps(ESSAY)}}}\n{{"text": null, "k": 1}}\nnot JSON\n'
    output = run("detect", "--keep-fields", stdin=rows, status=1).out
    assert output.startswith("{" + own)
    good, empty, broken = map(json.loads, output.splitlines())
    ours = {f"hld_{name}": value for name, value in detect(stdin=ESSAY)[0].items() if name != "id"}
    assert good == json.loads(rows.splitlines()[0]) | ours
    assert (empty["k"], empty["hld_verdict"], broken["hld_score"]) == (1, "cannot-assess", None)
    again = run("detect", "--keep-fields", stdin=output.splitlines()[0]).out
    assert again.splitlines() == output.splitlines()[:1]


def test_keep_fields_gives_a_file_or_a_table_a_row():
    Path("essay.txt").write_text(ESSAY)
    Path("rows.csv").write_text("n,text\n007,Too short.\n")
    file, row = detect("--keep-fields", "essay.txt", "rows.csv")
    assert (file["id"], file["text"], file["hld_verdict"]) == ("essay.txt", ESSAY, "machine")
    assert (row["n"], row["text"], row["hld_verdict"]) == ("007", "Too short.", "cannot-assess")


def test_keep_and_drop_part_the_rows():
    rows = as_lines({"text": text} for text in [*TEXTS, None])
    every = detect(stdin=rows, status=1)
    flagged = [result for result in every if result["spans"]]
    assert {result["verdict"] for result in flagged} == {"machine", "mixed"}
    assert detect("--keep=machine, Mixed", stdin=rows, status=1) == flagged
    assert detect("--drop=machine,mixed", stdin=rows, status=1) == [
        result for result in every if result not in flagged
    ]
    assert f"Kept 1 of {len(every)}." in run("detect", "--keep=mixed", stdin=rows, status=1).err


@pytest.mark.parametrize("threads", ["1", "8"])
@pytest.mark.parametrize(("ending", "tool"), [("gz", "gzip"), ("zst", "zstd")])
def test_output_is_compressed_as_its_name_says(ending, tool, threads):
    write_rows("rows.jsonl", made_up_rows(1000))
    for flag in ("--keep-fields", "--keep=cannot-assess"):
        run("detect", flag, f"--threads={threads}", f"--output=o.jsonl.{ending}", "rows.jsonl")
        unpacked = subprocess.check_output([tool, "-dc", f"o.jsonl.{ending}"])
        assert unpacked == run("detect", flag, "--format=jsonl", "rows.jsonl").stdout


@pytest.mark.parametrize("signal_kills", [True, False])
def test_a_closed_pipe_ends_the_run_quietly(signal_kills):
    write_rows("rows.jsonl", made_up_rows(3000))
    with subprocess.Popen(
        [HLD, "detect", "--keep-fields", "rows.jsonl"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        restore_signals=signal_kills,
    ) as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == (-signal.SIGPIPE if signal_kills else 128 + signal.SIGPIPE)


@pytest.mark.parametrize("flag", ["--output=o.jsonl", "--output=o.csv.zst", "--report=o.html"])
def test_a_disk_that_fills_leaves_no_short_file(flag):
    done = subprocess.run(
        [HLD, "detect", flag],
        input=as_lines(made_up_rows(300)).encode(),
        capture_output=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)),
        restore_signals=False,
        check=False,
    )
    assert (done.returncode, b"cannot write o." in done.stderr) == (1, True)
    assert not list(Path().iterdir())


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
        (["detect", "--keep", "human"], "no-evidence"),
        (["detect", "--keep", "mixed", "--drop", "machine"], "not both"),
        (["detect", "--keep-fields", "--output", "out.csv"], "needs --format jsonl"),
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


@pytest.mark.parametrize("name", ["marks.xlsx", "Essay.DOCX", "rows.tsv.gz"])
def test_an_ending_that_hld_cannot_honour_is_refused(name):
    Path(name).write_text("earlier")
    assert "does not write" in run("detect", "--output", name, stdin=ESSAY, status=2).err
    assert Path(name).read_text() == "earlier"
