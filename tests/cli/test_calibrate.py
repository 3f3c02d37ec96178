"""`hld calibrate`, on people who write more like a machine than the model's own humans did."""

from pathlib import Path

import numpy as np
import pytest

from support import as_lines, detect, made_up_rows, run, run_json, score_texts, write_rows


def formal_writers(count, seed):
    return [{"text": row["text"]} for row in made_up_rows(2 * count, seed, lean=0.45)[::2]]


def test_thresholds_move_to_the_users_texts_and_scores_do_not(small_model):
    write_rows("ours.jsonl", formal_writers(600, seed=1))
    run("calibrate", "--model", small_model, "--fpr=0.02", "--output=ours.hld", "ours.jsonl")
    fresh = as_lines(formal_writers(2000, seed=2))
    old, new = (detect("--model", m, "--fpr=0.02", stdin=fresh) for m in (small_model, "ours.hld"))
    assert [r["score"] for r in old] == [r["score"] for r in new]
    assert old[0]["model"] != new[0]["model"]
    assert sum(r["verdict"] != "no-evidence" for r in old) > 500
    assert 15 < sum(r["verdict"] != "no-evidence" for r in new) < 70


def test_the_rate_holds_with_few_texts_and_on_long_documents(small_model):
    """These writers' scores rise with length, so their excerpts would set the threshold too low."""
    fresh = [row["text"] for row in formal_writers(3000, seed=2)]
    joined = [" ".join(fresh[n : n + 10]) for n in range(0, len(fresh), 10)]
    flags = []
    for seed in range(10, 16):
        write_rows("ours.jsonl", formal_writers(200, seed))
        run("calibrate", "--model", small_model, "--fpr=0.05", "--output=m.hld", "ours.jsonl")
        results = score_texts(fresh[:1000] + joined, "--model=m.hld", "--fpr=0.05")
        flags.append([r["verdict"] in {"machine", "mixed"} for r in results])
    assert 0.02 < np.mean([row[:1000] for row in flags]) < 0.06
    assert np.mean([row[1000:] for row in flags]) < 0.06


@pytest.mark.parametrize(
    ("count", "rate", "reason"),
    [(150, "0.001", "needs 999; give more, or pass --fpr 0.007"), (10, "0.2", "too few")],
)
def test_a_rate_that_the_texts_cannot_support_is_refused(small_model, count, rate, reason):
    write_rows("ours.jsonl", formal_writers(count, seed=1) * 10)
    call = ["calibrate", "--model", small_model, "--fpr", rate, "--output=m.hld", "ours.jsonl"]
    assert reason in run(*call, status=1).err
    assert not Path("m.hld").exists()


def test_only_assessable_human_texts_count(small_model):
    write_rows("ours.jsonl", [*made_up_rows(200, seed=3), {"text": "Too short."}])
    done = run("calibrate", "--model", small_model, "--fpr=0.01", "--output=m.hld", "ours.jsonl")
    assert "100 not labelled human, 1 that cannot be assessed" in done.err
    assert run_json("info", "m.hld")[0]["calibration.texts"] == 100


def test_the_rate_holds_for_the_shortest_texts(small_model):
    """These writers' scores fall with length, so longer texts would set the threshold too low."""

    def plain_writers(count, seed):
        return [row["text"] for row in made_up_rows(2 * count, seed, lean=0.85)[::2]]

    short = [" ".join(text.split()[:55]) for text in plain_writers(2000, seed=2)]
    flags = []
    for seed in range(10, 14):
        write_rows("ours.jsonl", [{"text": text} for text in plain_writers(150, seed)])
        run("calibrate", "--model", small_model, "--fpr=0.05", "--output=m.hld", "ours.jsonl")
        results = score_texts(short, "--model=m.hld", "--fpr=0.05")
        assert all(r["verdict"] != "cannot-assess" for r in results)
        flags += [r["verdict"] != "no-evidence" for r in results]
    assert 0.005 < np.mean(flags) < 0.07
