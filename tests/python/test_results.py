"""A text gets the same result from Python as from the command."""

import dataclasses
import pickle
import re
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq
import pytest

import hld
from samples import HUMAN, TEXTS
from support import ESSAY, LEVELS, ROOT, made_up_rows, run, score_texts, without_id, write_rows


def as_the_command_prints(result):
    row = dataclasses.asdict(result)
    for name in ("spans", "omissions"):
        row[name] = [part._asdict() for part in row[name]]
    for name in ("machine_fraction", "omitted_fraction"):
        row[name] = pytest.approx(row[name], abs=1e-9)
    return row


@pytest.mark.parametrize(("settings", "flags"), [({}, []), ({"fpr": 0.2}, ["--fpr", "0.2"])])
def test_every_field_equals_the_commands(settings, flags):
    detector = hld.Detector(**settings)
    results = [detector.detect(text) for text in TEXTS]
    assert {result.verdict for result in results} == set(hld.Verdict.__args__)
    assert list(map(as_the_command_prints, results)) == without_id(score_texts(TEXTS, *flags))
    assert list(detector.detect_many(TEXTS)) == results
    assert detector.score(TEXTS).tolist() == [result.score for result in results]


def test_each_row_names_the_model_of_its_language():
    chinese = (ROOT / "examples" / "zuowen.txt").read_text(encoding="utf-8")
    results = hld.Detector().detect_many([ESSAY, chinese, None])
    expected = [result["model"] for result in score_texts([ESSAY, chinese, ""])]
    assert [result.model for result in results] == expected
    assert results.to_arrow()["model"].to_pylist() == expected
    assert expected[1].startswith("zh-fast@")


def test_offsets_index_the_string(detector):
    text = f"😀😀😀 {ESSAY.strip()}"
    (span,) = detector.detect(text).spans
    assert span.end == len(text)
    (omission,) = detector.detect(TEXTS[5]).omissions
    assert (omission.kind, TEXTS[5][omission.start :][:4]) == ("code", "```c")


def test_a_template_is_left_out():
    result = hld.Detector(ignore_text=ESSAY).detect(f"{ESSAY}\n\n{HUMAN}")
    assert result.verdict == "no-evidence"
    assert result.omissions[0].kind == "ignored"


def test_the_explanation_adds_up(detector):
    text = TEXTS[4]
    explanation = detector.explain(text)
    assert [text[start:end] for start, end in explanation.offsets] == explanation.tokens
    sums = {level: sum(explanation.evidence[level]) for level in LEVELS}
    assert sums == pytest.approx(detector.detect(text).levels, abs=1e-5)


@pytest.mark.parametrize("text", [*TEXTS, "", f"\ufb01ne \u2026 \u00bd \U0001f600 {ESSAY}"])
def test_the_explanation_is_the_commands(detector, text):
    found, (expected,) = detector.explain(text), score_texts([text], "--explain")
    assert (found.tokens, found.features) == (expected["tokens"], expected["features"])
    assert found.offsets == list(map(tuple, expected["offsets"]))
    assert [passage._asdict() for passage in found.passages] == expected["passages"]
    for level in LEVELS:  # The command prints nine decimals.
        assert found.evidence[level] == pytest.approx(expected["evidence"][level], abs=1e-9)


def test_a_notebook_shows_the_text_as_text(detector):
    html = detector.detect(f"{ESSAY} <script>alert(1)</script>")._repr_html_()
    assert "<script" not in html
    assert "alert" in html
    assert detector.to_html(ESSAY, level="pos") != detector.to_html(ESSAY)
    assert detector.detect(None)._repr_html_() is None


def test_a_result_is_pickled_without_its_text(detector):
    result = detector.detect(ESSAY)
    assert ESSAY[:40].encode() not in pickle.dumps(result)
    assert pickle.loads(pickle.dumps(result)) == result


def test_results_are_a_sequence_and_a_table(detector):
    results = detector.detect_many([*TEXTS, None])
    assert list(results[1:3]) == [results[1], results[2]]
    rows = results.to_arrow().to_pylist()
    assert rows == list(map(as_the_command_prints, results))
    assert detector.detect_many([]).to_arrow().schema == results.to_arrow().schema
    frame = results.to_pandas(index=pd.RangeIndex(100, 100 + len(results)))
    assert list(frame) == list(rows[0])
    assert frame.score[101] == results[1].score
    frame.to_parquet("results.parquet", index=False)
    assert pq.read_table("results.parquet").to_pylist() == rows
    assert detector.detect_many([None]).to_pandas().score.dtype == float
    with pytest.raises(ValueError, match="no field 'scores'"):
        results.to_arrow(["scores"])


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"model": "nowhere.hld"}, OSError, "nowhere.hld"),
        ({"model": ROOT / "README.md"}, ValueError, "not an hld model"),
        ({"model": b"junk"}, ValueError, "not an hld model"),
        ({"model": "a\0b"}, ValueError, "null"),
        ({"fpr": 5}, ValueError, "fpr takes a number"),
        ({"threads": -1}, ValueError, "threads takes"),
    ],
)
def test_a_wrong_call_says_why(arguments, error, message):
    with pytest.raises(error, match=message):
        hld.Detector(**arguments)


def test_a_folder_does_not_hide_a_shipped_model(detector):
    Path("en-fast").mkdir()
    assert hld.Detector("en-fast").model == detector.model


def test_the_version_is_the_commands():
    assert run("--version").out == f"hld {hld.__version__}\n"


def test_the_manuals_examples_run():
    write_rows("labelled.jsonl", made_up_rows(100))
    write_rows("held-out.jsonl", made_up_rows(40, seed=1))
    write_rows("our-writers.jsonl", made_up_rows(300, seed=2)[::2])
    Path("essay.txt").write_text(ESSAY)
    manual = (ROOT / "docs" / "python.md").read_text()
    exec("".join(re.findall(r"```python\n(.*?)```", manual, re.DOTALL)), {})
    assert Path("ours.hld").exists()
