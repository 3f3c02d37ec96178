"""`hld eval` against scikit-learn."""

import random

import numpy as np
import pytest
from sklearn import metrics

from support import as_lines, detect, made_up_rows, run, run_json

RATES = {"caught_at_5": 0.05, "caught_at_1": 0.01, "caught_at_0.1": 0.001}


def reference(rows, results):
    truth = np.array([row["label"] == "machine" for row in rows])
    scores = np.array([result["score"] for result in results])
    flags = np.array([result["verdict"] in {"machine", "mixed"} for result in results])
    false_rates, caught, _ = metrics.roc_curve(truth, scores, drop_intermediate=False)
    precision, recall, _ = metrics.precision_recall_curve(truth, scores)
    return {
        "auroc": metrics.roc_auc_score(truth, scores),
        "f1": metrics.f1_score(truth, flags),
        "accuracy": metrics.accuracy_score(truth, flags),
        "best_f1": np.max(2 * precision * recall / np.maximum(precision + recall, 1e-300)),
        "machine_flagged": flags[truth].mean(),
        "human_flagged": flags[~truth].mean(),
    } | {name: caught[false_rates <= rate].max() for name, rate in RATES.items()}


def assert_matches(line, expected):
    for name, value in expected.items():
        assert line[name]["value"] == pytest.approx(value, abs=1e-12), name
        assert line[name]["low"] - 1e-9 <= value <= line[name]["high"] + 1e-9, name


@pytest.mark.parametrize("distinct_texts", [4, 30, 2400])
def test_metrics_equal_scikit_learn(small_model, distinct_texts):
    """With few distinct texts and noisy labels, most scores tie, across the classes too."""
    rng = random.Random(distinct_texts)
    texts = made_up_rows(distinct_texts, seed=1, lean=0.62)
    rows = [texts[n % distinct_texts] | {"part": rng.choice("ab")} for n in range(2400)]
    for row in rng.sample(rows, 60):
        row["label"] = rng.choice(["human", "machine"])
    options = ["--model", small_model, "--fpr", "0.01"]
    results = detect(*options, stdin=as_lines(rows))

    overall, *parts = run_json("eval", *options, "--by", "part", "-", stdin=as_lines(rows))
    assert overall["human"] + overall["machine"] == len(rows)
    assert_matches(overall, reference(rows, results))
    assert [(line["by"], line["group"]) for line in parts] == [("part", "a"), ("part", "b")]
    for line in parts:
        chosen = [n for n, row in enumerate(rows) if row["part"] == line["group"]]
        assert_matches(line, reference([rows[n] for n in chosen], [results[n] for n in chosen]))


def test_a_part_of_one_class_is_ranked_against_the_other(small_model):
    rows = made_up_rows(300, seed=2, lean=0.58)
    for number, row in enumerate(rows):
        row["generator"] = "human" if row["label"] == "human" else f"model-{number % 4}"
    lines = run_json("eval", "--model", small_model, "--by=generator", "-", stdin=as_lines(rows))
    line = next(line for line in lines if line["group"] == "model-1")
    chosen = [row for row in rows if row["generator"] in {"human", "model-1"}]
    expected = reference(chosen, detect("--model", small_model, stdin=as_lines(chosen)))
    assert (line["human"], line["machine"], line["ranked_against_all"]) == (0, 75, True)
    assert line["auroc"]["value"] == pytest.approx(expected["auroc"])
    assert line["human_flagged"] is None


def test_intervals_match_a_bootstrap_and_follow_groups(small_model):
    def width(rows):
        (line,) = run_json("eval", "--model", small_model, "-", stdin=as_lines(rows))
        return line["auroc"]["high"] - line["auroc"]["low"]

    rows = made_up_rows(300, seed=3, lean=0.56)
    truth = np.array([row["label"] == "machine" for row in rows])
    scores = np.array([r["score"] for r in detect("--model", small_model, stdin=as_lines(rows))])
    draws = np.random.default_rng(0).integers(len(rows), size=(600, len(rows)))
    low, high = np.percentile(
        [metrics.roc_auc_score(truth[d], scores[d]) for d in draws], [2.5, 97.5]
    )
    assert width(rows) == pytest.approx(high - low, rel=0.2)

    copies = [row | {"group": f"{n}-{copy}"} for n, row in enumerate(rows) for copy in range(9)]
    assert width(copies) == pytest.approx((high - low) / 3, rel=0.2)
    grouped = [row | {"group": row["group"].split("-")[0]} for row in copies]
    assert width(grouped) == pytest.approx(high - low, rel=0.2)


def test_no_errors_in_a_small_set_is_not_certainty(small_model):
    rows = as_lines(made_up_rows(40, seed=4, lean=1))
    (line,) = run_json("eval", "--model", small_model, "-", stdin=rows)
    assert line["human_flagged"] == {"value": 0, "low": 0, "high": pytest.approx(0.161, abs=1e-3)}
    assert line["auroc"]["low"] < 0.9 < line["auroc"]["value"] == 1
    assert "* Too few human texts" in run("eval", "--model", small_model, "-", stdin=rows).out


def test_bad_rows_are_named_and_the_rest_measured():
    rows = as_lines([*made_up_rows(4), {"text": "no label"}])
    done = run("eval", "-", stdin=rows, status=1)
    assert 'line 5: no field "label"' in done.err
    assert "AUROC" in done.out
    assert "no labelled texts" in run("eval", "-", stdin="[]", status=1).err
