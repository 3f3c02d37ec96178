"""Evidence adds up, and a text's result depends on nothing but the text."""

import math
import random
from pathlib import Path

import pytest

from support import ESSAY, LEVELS, licence, made_up_rows, run, score_texts, without_id

TEXTS = [
    ESSAY,
    licence("GPL-3"),
    licence("Apache-2.0") + ESSAY * 2,
    "\U0001f600 \u201cNa\u00efve\u201d \ufb01sh\u2026 \u00bd d\u0435c\u200bay, " + ESSAY,
    "word",
    "?!",
    "no stops " * 900,
    *(row["text"] for row in made_up_rows(300)),
]


@pytest.fixture(scope="module")
def results():
    return without_id(score_texts(TEXTS, "--explain", "--threads=1"))


def test_evidence_sums_to_levels_and_levels_to_the_score(results):
    for result in results:
        assert sum(result["levels"].values()) == pytest.approx(result["score"], abs=1e-9)
        assert result["probability"] == pytest.approx(1 / (1 + math.exp(-result["score"])))
        for level in LEVELS:
            assert len(result["evidence"][level]) == len(result["tokens"])
            assert sum(result["evidence"][level]) == pytest.approx(
                result["levels"][level], abs=1e-6
            )


def test_offsets_are_code_points_of_the_text_as_given(results):
    for text, result in zip(TEXTS, results, strict=True):
        assert [text[start:end] for start, end in result["offsets"]] == result["tokens"]
    assert {"\ufb01sh", "d\u0435c\u200bay", "\u201c"} <= set(results[3]["tokens"])


def test_explaining_changes_nothing_else(results):
    for plain, explained in zip(without_id(score_texts(TEXTS)), results, strict=True):
        assert plain.items() <= explained.items()


def test_order_and_threads_change_nothing(results):
    order = random.Random(0).sample(range(len(TEXTS)), len(TEXTS)) * 2
    shuffled = score_texts([TEXTS[n] for n in order], "--explain", "--threads=5")
    assert without_id(shuffled) == [results[n] for n in order]


@pytest.mark.parametrize("kernels", ["plain", "avx2", "avx512"])
def test_every_kernel_set_gives_the_same_results(kernels, results):
    flag = {"plain": "", "avx2": " avx2", "avx512": " avx512bw"}[kernels]
    if flag not in Path("/proc/cpuinfo").read_text():
        assert "cannot run" in run("info", env={"HLD_KERNELS": kernels}, status=2).err
        pytest.skip(f"this processor lacks {kernels}; the unit tests emulate those kernels")
    assert without_id(score_texts(TEXTS, "--explain", env={"HLD_KERNELS": kernels})) == results


def test_evidence_lies_on_the_words_that_carry_it(small_model):
    text = "It was the tapestry of the realm that they had. They are not in the kitchen for lunch."
    (result,) = score_texts([text], "--explain", "--model", small_model)
    evidence = dict(zip(result["tokens"], result["evidence"]["word"], strict=True))
    ranked = sorted(evidence, key=evidence.get)
    assert {*ranked[:2]} == {"kitchen", "lunch"}
    assert {*ranked[-2:]} == {"tapestry", "realm"}


@pytest.mark.parametrize(
    "unit", ["a", "word ", ".", "[", "a.", "\u0301", "\u0430", "a\u0430 ", "](", "1.", "www."]
)
def test_long_degenerate_texts_get_finite_scores(unit):
    (result,) = score_texts([unit * 500_000])
    assert result["verdict"] == "cannot-assess"
    assert math.isfinite(result["score"])
