"""Tables as people save them give the same results as clean rows."""

import csv
import gzip
import io
from pathlib import Path

import pytest

from office import xlsx, zipped
from support import ESSAY, as_lines, detect, made_up_rows, run, run_json, without_id

TEXTS = [ESSAY + '"Caf\u00e9"; a,b\tc', *(row["text"] for row in made_up_rows(400))]
HEADER = ["id", "text", "label"]
ROWS = [[f"n{n}", text, ["machine", "human"][n % 2]] for n, text in enumerate(TEXTS)]


def table(rows, encoding="utf-8", **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows(rows)
    return out.getvalue().encode(encoding)


CLEAN = table([HEADER, *ROWS])
SAVED_FORMS = {
    "clean.csv": CLEAN,
    "no-ending": CLEAN,
    "clean.csv.gz": gzip.compress(CLEAN),
    "semicolons.csv": table([HEADER, *ROWS], delimiter=";"),
    "named-separator.csv": b"sep=;\r\n" + table([HEADER, *ROWS], delimiter=";"),
    "tabs.tsv": table([HEADER, *ROWS], delimiter="\t"),
    "unicode.txt": table([HEADER, *ROWS], "utf-16", delimiter="\t"),
    "marked.csv": table([HEADER, *ROWS], "utf-8-sig", quoting=csv.QUOTE_ALL),
    "title.csv": table([["Essays, spring term"], [], HEADER, *ROWS]),
    "capitals.csv": table([["ID", " Text ", "LABEL"], *([*r[:2], r[2].title()] for r in ROWS)]),
    "blank-rows.csv": table([HEADER, [], *ROWS[:5], ["", "", ""], *ROWS[5:], []]),
    "joined.csv": table([HEADER, *ROWS[:5], HEADER, *ROWS[5:]]),
    "other-name.csv": table([["id", "What did you learn this term?", "label"], *ROWS]),
    "other-name.txt": table([["id", "Final essay", "label"], *ROWS], "utf-16", delimiter="\t"),
    "other-name": table([["id", "essay", "label"], *ROWS]),
    "kinds.csv": table([["id", "essay", "label", "kind"], *([*r, "Text"] for r in ROWS)]),
    "prompts.csv": table([["id", "essay", "label", "task"], *([*r, ESSAY] for r in ROWS)]),
    "book.xlsx": xlsx(
        {"Notes": [["Marks", "Due"], ["10", "May"]], "Essays": [["Term 2"], HEADER, *ROWS]}
    ),
    "in.zip": zipped({"book.xlsx": xlsx({"Essays": [HEADER, *ROWS]})}),
}


@pytest.fixture(scope="module")
def clean():
    lines = as_lines(dict(zip(HEADER, row, strict=True)) for row in ROWS)
    return detect(stdin=lines), run_json("eval", "-", stdin=lines)[0]["auroc"]["value"]


@pytest.mark.parametrize("name", SAVED_FORMS)
def test_a_table_in_any_saved_form(name, clean):
    Path(name).write_bytes(SAVED_FORMS[name])
    assert (detect(name), run_json("eval", name)[0]["auroc"]["value"]) == clean


def test_a_table_without_a_header_keeps_its_first_row(clean):
    Path("bare.csv").write_bytes(table(ROWS))
    results = detect("bare.csv")
    assert without_id(results) == without_id(clean[0])
    assert results[0]["id"] == "bare.csv:1"


def test_two_columns_of_prose_need_a_choice():
    Path("t.csv").write_bytes(table([["Draft", "Final"], [TEXTS[1], ESSAY]]))
    (doubt,) = detect("t.csv", status=1)
    assert '"Draft" or in "Final"; name one with --text-field' in doubt["reason"]
    assert detect("--text-field", "final", "t.csv")[0]["verdict"] == "machine"
    assert 'no column "Fnial"' in detect("--text-field", "Fnial", "t.csv", status=1)[0]["reason"]


def test_another_encoding_must_be_named(clean):
    Path("t.csv").write_bytes(table([HEADER, *ROWS], "windows-1252"))
    assert "--encoding" in detect("t.csv", status=1)[0]["reason"]
    assert detect("--encoding", "windows-1252", "t.csv") == clean[0]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (b"x,a, b, c,human", "this row 5"),
        (b'x,"a "b" c",human', "not doubled"),
        (b"x", "has 3 columns"),
    ],
)
def test_a_broken_row_spoils_no_other(row, cause, clean):
    Path("t.csv").write_bytes(table([HEADER, *ROWS[:2]]) + row + b"\r\n" + table(ROWS[2:]))
    results = detect("t.csv", status=1)
    broken = results.pop(2)
    assert broken["reason"].startswith("row 4: ")
    assert cause in broken["reason"]
    assert results == clean[0]


def test_a_truncated_table_keeps_its_good_rows(clean):
    *good, fault = detect(stdin=gzip.compress(CLEAN)[:-999], status=1)
    assert good == clean[0][: max(len(good), 300)]
    assert "cut short" in fault["reason"]


def test_a_header_alone_is_reported():
    assert "no rows" in detect(stdin=table([HEADER]), status=1)[0]["reason"]


def test_the_default_id_field_may_be_missing():
    assert run("detect", "--id-field=id", stdin=table([["text", "label"], ROWS[0][1:]])).err == ""


def test_a_row_keeps_its_cells():
    (row,) = detect("--keep-fields", stdin=table([HEADER, ROWS[0]]))
    assert [row[name] for name in [*HEADER, "hld_verdict"]] == [*ROWS[0], "machine"]


@pytest.mark.parametrize("lengths", [(20, 30, 40), (10, 20, 60)], ids=["short", "some-long"])
def test_a_long_prompt_is_never_taken_for_shorter_answers(lengths):
    answers = [" ".join(TEXTS[1].split()[:n]) for n in lengths]
    Path("t.csv").write_bytes(table([["prompt", "answer"], *([ESSAY, a] for a in answers)]))
    if max(lengths) < 50:
        assert "--text-field" in detect("t.csv", status=1)[0]["reason"]
    else:
        assert [row["text"] for row in run_json("extract", "t.csv")] == answers


@pytest.mark.parametrize(
    "rows",
    [
        [["id", "essay", ""], ["a", "n/a", "late"], ["b", ESSAY, ""], ["c", TEXTS[1], ""]],
        [["id", "text"], ["a", "Text"], ["b", ESSAY], ["c", TEXTS[1]]],
    ],
    ids=["remark", "the-word-text"],
)
def test_no_row_of_data_is_taken_for_a_header(rows):
    Path("t.csv").write_bytes(table([[*row, ""] for row in rows]))
    assert [result["id"] for result in detect("t.csv")] == ["a", "b", "c"]


def test_prose_with_a_comma_on_each_line_is_no_table():
    line = "Well, " + ESSAY.replace(",", "").replace("\n", " ") + "\n"
    assert len(detect(stdin="Love, Actually\n" + line * 3)) == 1


def test_a_blank_label_costs_only_its_row():
    Path("t.csv").write_bytes(table([HEADER, *ROWS, ["late", ESSAY, ""]]))
    outcome = run("eval", "t.csv", status=1)
    assert 'row 403: its "label" is blank' in outcome.err
    assert "AUROC" in outcome.out


def test_a_sheets_rows_may_be_of_any_width():
    rows = [["id", "class", "text"], ["a"], ["b", "1", ESSAY, "", "", "late"], ["c", "1", ESSAY]]
    absent, late, usual = detect("--keep-fields", stdin=xlsx({"Essays": rows}))
    assert "too short: 0" in absent["hld_reason"]
    assert (late["hld_verdict"], late["column 6"]) == ("machine", "late")
    assert [name for name in usual if not name.startswith("hld_")] == rows[0]
