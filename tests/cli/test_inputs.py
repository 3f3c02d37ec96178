"""Files as people save them give the same results, and bad ones spoil nothing else."""

import bz2
import gzip
import json
import lzma
import os
import subprocess
from pathlib import Path

import pytest

from support import ESSAY, HLD, as_lines, detect, made_up_rows, run, without_id, write_rows

ROWS = [{"text": ESSAY + " Caf\u00e9 \u201cau lait\u201d \\ ]}."}, *made_up_rows(200)]
LINES = as_lines(ROWS).encode()
RAW_LINES = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in ROWS)


def zstd(data):
    return subprocess.run(["zstd", "-c"], input=data, capture_output=True, check=True).stdout


SAVED_FORMS = {
    "crlf.jsonl": LINES.replace(b"\n", b"\r\n"),
    "blank-lines.jsonl": b"\n \n" + LINES.replace(b"\n", b"\n\n"),
    "no-last-newline.ndjson": LINES.rstrip(),
    "marked.jsonl": RAW_LINES.encode("utf-8-sig"),
    "utf16.jsonl": RAW_LINES.encode("utf-16"),
    "lines-named.json": LINES,
    "no-ending": LINES,
    "capitals.JSONL": LINES.replace(b'"text"', b'"Text"'),
    "array.json": json.dumps(ROWS).encode(),
    "indented.json": json.dumps(ROWS, indent=4).encode(),
    "strings.json": json.dumps([row["text"] for row in ROWS]).encode(),
    "strings": json.dumps([row["text"] for row in ROWS], indent=1).encode(),
    "from-jq.json": "\n".join(json.dumps(row, indent=2) for row in ROWS).encode(),
    "cr.jsonl": LINES.replace(b"\n", b"\r"),
    "joined.jsonl": RAW_LINES.replace("\n", "\n\ufeff").encode(),
    "commented": b"# Exported today\n// by a script\n" + LINES.replace(b"\n", b"\n# Next\n", 1),
    "commented.json": b"// Exported today\n" + json.dumps(ROWS, indent=1).encode(),
    "key-beside-brace.json": "".join(
        '{"n": 1,\n ' + json.dumps(row)[1:] + "\n\ufeff" for row in ROWS
    ).encode(),
    "rows.jsonl.gz": gzip.compress(LINES),
    "two-members.gz": gzip.compress(LINES[:999]) + gzip.compress(LINES[999:]),
    "rows.jsonl.zst": zstd(LINES),
    "two-frames.zst": zstd(LINES[:999]) + zstd(LINES[999:]),
    "array.json.gz": gzip.compress(json.dumps(ROWS).encode("utf-16")),
}


@pytest.fixture(scope="module")
def clean_results():
    results = without_id(detect(stdin=LINES))
    assert len(results) == len(ROWS)
    return results


@pytest.mark.parametrize("name", SAVED_FORMS)
def test_rows_in_any_saved_form(name, clean_results):
    Path(name).write_bytes(SAVED_FORMS[name])
    assert without_id(detect(name)) == clean_results


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_text_with_a_byte_order_mark(encoding, clean_results):
    Path("essay.txt").write_text(ROWS[0]["text"], encoding=encoding)
    assert without_id(detect("essay.txt")) == clean_results[:1]


@pytest.mark.parametrize("encoding", ["windows-1252", "utf-16le"])
def test_other_encodings_must_be_named(encoding, clean_results):
    Path("essay.txt").write_text(ROWS[0]["text"], encoding=encoding)
    assert "--encoding" in detect("essay.txt", status=1)[0]["reason"]
    assert without_id(detect("--encoding", encoding, "essay.txt")) == clean_results[:1]


@pytest.mark.parametrize("opening", ["[Intro] ", "{draft} ", '["Hello," she said.] '])
def test_prose_may_open_with_a_bracket(opening):
    assert detect(stdin=opening + ESSAY)[0]["words"] > 200


def test_folders_are_read_in_order_without_litter():
    for name in ["b/2.txt", "b/1.md", "a.txt", ".git/x", "b/.DS_Store", "__MACOSX/a", "~$a.docx"]:
        Path("in", name).parent.mkdir(parents=True, exist_ok=True)
        Path("in", name).write_text(ESSAY)
    Path("in/b/loop").symlink_to("..")
    os.mkfifo("in/pipe")
    assert [r["id"] for r in detect("in/")] == ["in/a.txt", "in/b/1.md", "in/b/2.txt"]


def test_fields_and_ids():
    write_rows("r.jsonl", [{"m": {"body": "a"}, "n": 7}, {"m": {"body": "b"}, "n": "x"}])
    results = detect("--text-field", "m.body", "--id-field", "n", "r.jsonl")
    assert [r["id"] for r in results] == [7, "x"]
    missing = detect("r.jsonl", status=1)
    assert [r["id"] for r in missing] == ["r.jsonl:1", "r.jsonl:2"]
    assert '"m", "n"' in missing[0]["reason"]
    assert "--text-field" in missing[0]["reason"]


def test_a_misspelt_id_field_is_told_once():
    assert run("detect", "--id-field", "nmae", stdin=LINES).err.count('no field "nmae"') == 1
    assert "no field" not in run("detect", stdin=LINES).err


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (b'{"text": "no end', "not valid JSON"),
        (b'{"text": "a"} {"text": "b"}', "not valid JSON"),
        (b"plain words", "not valid JSON"),
        (b'{"text": null}', "JSON null"),
        (b'{"text": NaN}', "not a string"),
        (b'{"text": ["a"]}', "JSON array"),
        (b"17", "not an object"),
        (b'{"text": "caf\xe9"}', "UTF-8"),
        (b'{"text": "a\x00b"}', "not valid JSON"),
        (b"[" * 100_000, "too deep"),
        (rb'{"text": "a\u0000b"}', "NUL"),
        (rb'{"text": "\ud83d\ude00 \ud800 b"}', "surrogate"),
        (rb'{"text": "a \udc00"}', "surrogate"),
    ],
    ids=range(13),
)
def test_a_broken_row_gets_its_own_result(row, cause):
    good = as_lines([{"text": ESSAY}]).encode()
    before, broken, after = detect(stdin=good + row + b"\n" + good, status=1)
    assert (broken["verdict"], broken["score"]) == ("cannot-assess", None)
    assert broken["reason"].startswith("line 2: ")
    assert cause in broken["reason"]
    assert broken.keys() == after.keys()
    assert before["score"] == after["score"] is not None


def test_a_replacement_character_is_no_broken_surrogate():
    assert detect(stdin=as_lines([{"text": "a \ufffd \U0001f600 \\ud800"}]))[0]["words"] == 2


def test_a_broken_element_names_its_line():
    text = json.dumps(ROWS[1:4], indent=1).replace('"machine"', "machine")
    results = detect(stdin=text, status=1)
    assert [r["score"] is None for r in results] == [False, True, False]
    assert results[1]["reason"].startswith("line 6: ")


@pytest.mark.parametrize("between", [", ", ",\n"])
@pytest.mark.parametrize(
    "broken", ['{"text": "no brace"', '{"text": "no quote, "n": 1}', '{"text": "a "b" c"}', "{]"]
)
def test_a_broken_element_spares_the_rest_of_its_array(broken, between):
    rows = [json.dumps(row) for row in ROWS[1:6]]
    text = "[" + between.join([*rows[:2], broken, *rows[2:]]) + "]"
    scored = [r["score"] for r in detect(stdin=text, status=1) if r["score"] is not None]
    assert scored == [r["score"] for r in detect(stdin="\n".join(rows))]


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        (LINES[99:], "line 1: not valid JSON"),
        (json.dumps({"data": ROWS[:2]}), 'inside "data"'),
    ],
    ids=["cut", "wrapped"],
)
def test_structured_input_is_not_taken_for_one_essay(given, cause):
    assert cause in detect(stdin=given, status=1)[0]["reason"]


def test_unreadable_files_get_their_own_results():
    Path("good.txt").write_text(ESSAY)
    Path("scan.pdf").write_bytes(b"%PDF-1.7\n")
    Path("photo").write_bytes(b"\xff\xd8\xff\xe0\x00\x10JFIF")
    Path("empty").mkdir()
    causes = {
        "gone.txt": "No such file",
        "scan.pdf": "PDF",
        "photo": "not text",
        "empty": "no files",
    }
    *faults, good = detect(*causes, "good.txt", status=1)
    assert [r["id"] for r in faults] == list(causes)
    assert all(causes[r["id"]] in r["reason"] for r in faults)
    assert good["verdict"] == "machine"


COMPOUND_FILE = bytes.fromhex("d0cf11e0a1b11ae1") + bytes(600)
REFUSED = {
    "empty.txt": (b"", "empty"),
    "empty.jsonl": (b"\n", "empty"),
    "empty.docx": (b"", "empty"),
    "comments.jsonl": (b"# None today\n", "no rows"),
    "rows.jsonl.xz": (lzma.compress(LINES), "xz -dc"),
    "rows.jsonl.bz2": (bz2.compress(LINES), "bzip2 -dc"),
    "long.jsonl.zst": (bytes.fromhex("28b52ffd00a8") + bytes(20), "--long"),
    "rows.parquet": (b"PAR1\x15\x04" + bytes(50), "Parquet"),
    "old.doc": (COMPOUND_FILE, "save it as DOCX"),
    "locked.docx": (COMPOUND_FILE, "password"),
    "renamed.pdf": (ESSAY.encode(), "not the .pdf file"),
    "essay.gdoc": (b'{"doc_id": "1"}', "download"),
    "essay.xml": (b"<?xml version='1.0'?><a>b</a>", "XML"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_refusal_says_what_the_file_is(name):
    contents, cause = REFUSED[name]
    Path(name).write_bytes(contents)
    Path("good.txt").write_text(ESSAY)
    refused, good = detect(name, "good.txt", status=1)
    assert (refused["verdict"], good["verdict"]) == ("cannot-assess", "machine")
    assert cause in refused["reason"]


@pytest.mark.parametrize("name", ["cut.jsonl.gz", "cut.jsonl.zst", "cut.json"])
def test_a_truncated_file_keeps_its_good_rows(name):
    rows = made_up_rows(1000)
    pack = {"gz": gzip.compress, "zst": zstd}.get(name.split(".")[-1])
    whole = pack(as_lines(rows).encode()) if pack else json.dumps(rows).encode()
    Path(name).write_bytes(whole[: len(whole) // 2])
    *good, fault = detect(name, status=1)
    assert len(good) > 300
    assert without_id(good) == without_id(detect(stdin=as_lines(rows[: len(good)])))
    assert "cut short" in fault["reason"]


def test_a_truncated_text_is_not_scored():
    (result,) = detect(stdin=gzip.compress(ESSAY.encode())[:-20], status=1)
    assert result["score"] is None


def test_input_past_the_limit_is_refused():
    huge = b"a " * (65 << 20)
    Path("huge.txt.zst").write_bytes(zstd(huge))
    Path("rows.jsonl.zst").write_bytes(zstd(b'{"text": "' + huge + b'"}\n{"text": "next"}\n'))
    text, row, following = detect("huge.txt.zst", "rows.jsonl.zst", status=1)
    assert "limit of 128 MiB" in text["reason"]
    assert "limit of 128 MiB" in row["reason"]
    assert (following["id"], following["words"]) == ("rows.jsonl.zst:2", 1)


@pytest.mark.parametrize("threads", ["1", "3"])
def test_a_row_is_answered_before_the_next_arrives(threads):
    command = ["timeout", "60", HLD, "detect", "--format=jsonl", "--quiet", "--threads", threads]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        for number in range(3):
            process.stdin.write(as_lines([{"id": number, "text": ESSAY}]).encode())
            process.stdin.flush()
            assert json.loads(process.stdout.readline())["id"] == number


def test_an_empty_input():
    (result,) = detect(stdin="")
    assert (result["verdict"], result["words"], result["score"]) == ("cannot-assess", 0, 0)
    assert not run("detect", "--format", "jsonl", stdin="[]").out
