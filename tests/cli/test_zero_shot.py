"""The detectors that are one statistic, on language models whose predictions are known."""

import numpy as np
import pytest

import tiny_encoder
import tiny_lm
from support import as_lines, made_up_rows, run, run_json, score_texts

ROWS = made_up_rows(60, lean=1)
OTHER_ROWS = made_up_rows(20, seed=1, lean=1)

# The machine's made-up words are the ones that are rich in these letters.
LOGITS = {letter: 4 - place / 10 for place, letter in enumerate(" lvcrbpaetoihsndm")}
OBSERVED = {"e": 3, "z": 2}


def log_probabilities(logits):
    scores = np.array([logits.get(chr(number), 0) for number in range(tiny_lm.END + 1)], float)
    return scores - np.log(np.exp(scores).sum())


def statistics(text):
    log_p = log_probabilities(LOGITS)
    chosen = log_p[list(text.encode())]
    ranks = (log_p > chosen[:, None]).sum(1) + 1
    entropy = -np.exp(log_p) @ log_p
    variance = np.exp(log_p) @ log_p**2 - entropy**2
    return {
        "log-probability": chosen.mean(),
        "log-rank": np.log(ranks).mean(),
        "entropy": entropy,
        "lrr": -chosen.sum() / np.log(ranks).sum(),
        "fast-detectgpt": (chosen + entropy).sum() / np.sqrt(len(chosen) * variance),
        "binoculars": chosen.mean() / (np.exp(log_probabilities(OBSERVED)) @ log_p),
    } | {f"top-{n}": np.mean(ranks <= n) for n in (10, 100, 1000)}


def train(method, *options, rows=ROWS, status=0):
    parts = ["--lm", tiny_lm.write("lm", logits=LOGITS)]
    parts += ["--observer", tiny_lm.write("observer", logits=OBSERVED), "--precision=fp32"]
    arguments = [f"--method={method}", *parts, *options, "--output=m.hld", "-"]
    return run("train", *arguments, stdin=as_lines(rows), status=status).err


@pytest.mark.parametrize(
    "method",
    ["log-probability", "log-rank", "entropy", "gltr", "lrr", "fast-detectgpt", "binoculars"],
)
def test_each_statistic_covers_every_window(method):
    train(method)
    text = OTHER_ROWS[0]["text"]
    assert len(text) > 2 * tiny_lm.POSITIONS
    result, empty = score_texts([text, ""], "--model=m.hld", "--explain")
    names = ["top-10", "top-100", "top-1000"] if method == "gltr" else [method]
    assert result["features"] == pytest.approx(
        {n: statistics(text)[n] for n in names}, abs=1e-4, rel=1e-4
    )
    for name in names:
        assert sum(result["evidence"][name]) == pytest.approx(result["levels"][name], abs=1e-3)
    assert "attention" not in result
    assert empty["score"] == 0


@pytest.mark.parametrize("method", ["log-probability", "log-rank", "gltr"])
def test_higher_is_the_machine_whichever_way_the_statistic_goes(method):
    train(method)
    (figures,) = run_json("eval", "--model=m.hld", "-", stdin=as_lines(OTHER_ROWS))
    assert figures["auroc"]["value"] > 0.8


def test_spaces_before_stops_are_no_evidence():
    train("log-probability")
    texts = ["One, two; and .NET.", "One , two ;\nand  .NET ."]
    first, second = score_texts(texts, "--model=m.hld", "--explain")
    assert first["features"] == second["features"]
    assert first["features"]["log-probability"] == pytest.approx(
        statistics(texts[0])["log-probability"], abs=1e-4
    )


def test_the_parts_are_checked():
    train("binoculars")
    for option in ("lm", "observer"):
        other = f"--{option}={tiny_lm.write('other', seed=1)}"
        assert f"is not the {option} that" in run("detect", "--model=m.hld", other, status=2).err
    larger = tiny_lm.write("larger", n_ids=300)
    assert "the same subwords" in train("binoculars", f"--observer={larger}", status=1)
    assert "is not gpt2" in train("lrr", f"--lm={tiny_encoder.write('bert')}", status=1)
    assert "too few texts" in train("lrr", rows=ROWS[:10], status=1)
    assert "hld train --method" in run("detect", "--model=binoculars", status=2).err
    assert "binoculars; not" in train("detectgpt", status=2)
