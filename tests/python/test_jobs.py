"""Training, evaluating and calibrating, and the scikit-learn estimator."""

import os
import pickle
import signal
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import cross_val_score

import hld
import tiny_encoder
from hld.sklearn import MachineTextClassifier
from support import made_up_rows, run, run_json, score_texts, write_rows

ROWS = made_up_rows(80)
TEXTS, LABELS = [row["text"] for row in ROWS], [row["label"] for row in ROWS]


def test_the_deep_model_fetches_its_encoder_or_says_why_not(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    with pytest.raises(OSError, match="cannot pull sentence-transformers/all-MiniLM-L6-v2"):
        hld.Detector("en-deep")
    assert hld.pull("en-fast") == []


def test_a_cascade_gives_the_commands_results_and_survives_a_pickle():
    encoder = tiny_encoder.write("encoder")
    options = {"method": "deep", "encoder": encoder, "subwords": 2000, "cascade": True}
    detector = pickle.loads(pickle.dumps(hld.train(made_up_rows(120), output="m.hld", **options)))
    assert hld.evaluate(ROWS, model="m.hld", cascade=True)[0]["model"] == detector.model
    with pytest.raises(ValueError, match="when the model is opened"):
        hld.evaluate(ROWS, model=hld.Detector("m.hld"), cascade=True)
    expected = score_texts(TEXTS, "--model=m.hld", "--cascade", "--explain")
    assert detector.model == expected[0]["model"]
    assert list(detector.score(TEXTS)) == [result["score"] for result in expected]
    assert [p._asdict() for p in detector.explain(TEXTS[0]).passages] == expected[0]["passages"]


def test_training_gives_the_commands_model():
    write_rows("rows.jsonl", ROWS)
    run("train", "--output", "command.hld", "--levels", "word,pos", "--cost", "2", "rows.jsonl")
    stages = set()
    for data in (["rows.jsonl"], [TEXTS, LABELS]):
        trained = hld.train(
            *data,
            output="python.hld",
            levels=["word", "pos"],
            cost=2,
            progress=lambda stage, done, total: stages.add(stage),
        )
        assert Path("python.hld").read_bytes() == Path("command.hld").read_bytes()
    assert "fitting" in stages
    assert hld.describe(trained) == run_json("info", Path("python.hld").absolute())[0]


@pytest.mark.parametrize(
    "wrap",
    [
        iter,
        pd.DataFrame,
        pa.Table.from_pylist,
        lambda rows: "rows.jsonl",
        lambda rows: [Path("first.jsonl"), *rows[30:]],
    ],
)
def test_evaluating_gives_the_commands_figures(small_model, wrap):
    rows = [
        row | {"kind": ["a", "é"][i % 3 > 0], "group": str(i // 4) if i % 5 else None}
        for i, row in enumerate(made_up_rows(60, seed=3, lean=0.55))
    ]
    write_rows("rows.jsonl", rows)
    write_rows("first.jsonl", rows[:30])
    expected = run_json("eval", "--model", small_model, "--by", "kind", "rows.jsonl")
    assert hld.evaluate(wrap(rows), model=small_model, by="kind") == expected


def test_numbers_as_labels_need_naming(small_model):
    texts, labels = np.array(TEXTS), np.arange(len(TEXTS)) % 2
    with pytest.raises(ValueError, match="human-label"):
        hld.evaluate(texts, labels)
    (whole,) = hld.evaluate(texts, labels, model=small_model, human_label=0, machine_label=1)
    assert whole["auroc"]["value"] == 1


def test_calibrating_gives_the_commands_model(small_model):
    rows = made_up_rows(100, seed=4)[::2]
    write_rows("ours.jsonl", rows)
    run("calibrate", "--model", small_model, "--fpr", "0.05", "--output", "a.hld", "ours.jsonl")
    texts = [row["text"] for row in rows]
    ours = hld.calibrate(texts, model=small_model, fpr=0.05, output="b.hld")
    assert Path("a.hld").read_bytes() == Path("b.hld").read_bytes()
    assert "fpr=0.05" in repr(ours)


def test_bad_rows_are_left_out_with_a_warning():
    bad = [None, np.nan, pd.NA, 7, b"\xff", "a \ud800", "a \0"]
    with pytest.warns(hld.UnreadableInputWarning, match="7 of the inputs(.|\n)*line 81") as seen:
        (whole,) = hld.evaluate(TEXTS + bad, LABELS + ["human"] * len(bad))
    assert whole["human"] + whole["machine"] == len(TEXTS)
    assert seen[0].filename == __file__


def test_wrong_calls():
    with pytest.raises(ValueError, match="80 texts but 79 labels"):
        hld.evaluate(TEXTS, LABELS[1:])
    with pytest.raises(ValueError, match="no option --colours"):
        hld.evaluate(ROWS, colours=3)
    with pytest.raises(TypeError, match="files hold their own"):
        hld.evaluate("rows.jsonl", LABELS)
    with pytest.raises(TypeError, match="give files as pathlib"):
        hld.evaluate(["a.jsonl", "b.jsonl"])
    with pytest.raises(ValueError, match="no labelled texts"):
        hld.evaluate([])


def test_a_full_disk_is_an_error():
    with pytest.raises(OSError, match="No space left"):
        hld.train(ROWS, output="/dev/full", levels="word")


def press_ctrl_c(*_):
    os.kill(os.getpid(), signal.SIGINT)
    time.sleep(0.5)


@pytest.mark.parametrize(
    ("progress", "error"),
    [(press_ctrl_c, KeyboardInterrupt), (lambda *_: 1 / 0, ZeroDivisionError)],
)
def test_a_stopped_job_leaves_no_file(progress, error):
    with pytest.raises(error):
        hld.train(ROWS, output="model.hld", progress=progress)
    assert list(Path().iterdir()) == []


def test_the_estimator_in_cross_validation():
    estimator = MachineTextClassifier(levels=["word"])
    rows = pd.DataFrame(made_up_rows(120))
    scores = cross_val_score(estimator, rows.text, rows.label, cv=2, scoring="roc_auc")
    assert scores.min() > 0.95
    with pytest.raises(NotFittedError):
        clone(estimator).predict(TEXTS)


@pytest.mark.parametrize(("human", "machine"), [(0, 1), (1, 0), ("human", "ai")])
def test_the_estimator_with_either_order_of_classes(human, machine):
    labels = np.array([human, machine] * 40)
    with pytest.raises(ValueError, match="machine_label"):
        MachineTextClassifier().fit(TEXTS, labels)
    fitted = MachineTextClassifier(machine_label=machine, fpr=0.05, levels=["word"])
    fitted = pickle.loads(pickle.dumps(fitted.fit(TEXTS, labels)))
    assert fitted.score(TEXTS, labels) > 0.9
    assert (fitted.classes_[fitted.predict_proba(TEXTS).argmax(axis=1)] == labels).mean() > 0.9
    assert fitted.predict([None, "Too short."]).tolist() == [human, human]


def test_a_weight_of_zero_leaves_a_text_out():
    weighted = MachineTextClassifier(levels=["word"]).fit(TEXTS, LABELS, [1] * 60 + [0] * 20)
    assert weighted.model_ == clone(weighted).fit(TEXTS[:60], LABELS[:60]).model_
