"""What holds for any text and any method. HLD_SEED draws other texts."""

import itertools
import json
import math
import os
import random
import re
import unicodedata
from pathlib import Path

import pytest

import kept_models
from awkward_texts import LANDMARK, awkward_text
from support import detect, needs_syntax, score_texts, without_id

SEED = int(os.environ.get("HLD_SEED", "0"))
MODELS = [
    "shipped",
    "deep-int8",
    "deep --cascade",
    "hld",
    "binoculars",
    pytest.param("mhfd", marks=needs_syntax),
]


class Run:
    def __init__(self, name, folder):
        kept, *self.options = name.split()
        self.options += ["--fpr=0.05"]
        self.env = {"HF_HUB_CACHE": kept_models.fill_hub_cache(folder)}
        if kept != "shipped":
            record = kept_models.FOLDER / f"{kept}-format-1.json"
            self.options += [f"--model={kept_models.model_of(record, folder)}"]
        count = 300 if kept == "shipped" else 20
        self.texts = [awkward_text(f"{SEED} {name} {number}") for number in range(count)]
        self.results = self.score(self.texts, "--explain", "--threads=1")

    def score(self, texts, *options):
        return without_id(score_texts(texts, *self.options, *options, env=self.env))


@pytest.fixture(scope="module", params=MODELS)
def scored(request, tmp_path_factory):
    return Run(request.param, tmp_path_factory.mktemp("parts"))


def ranges(members):
    return [(member["start"], member["end"]) for member in members]


def joins_previous(character):
    """As a mark does, or the vowel or last consonant of a Korean syllable."""
    form = unicodedata.normalize("NFKC", character)[0]
    return unicodedata.category(form).startswith("M") or "\u1161" <= form <= "\u11ff"


def assert_in_order(places, text):
    """Tokens may share the one character, with its marks, that they were normalised from."""
    assert all(0 <= start < end <= len(text) for start, end in places)
    for (start, end), (next_start, next_end) in itertools.pairwise(places):
        assert start <= next_start
        assert end <= next_end
        assert all(map(joins_previous, text[next_start + 1 : end]))


def test_offsets_map_back_to_the_text_as_given(scored):
    n_landmarks = 0
    for text, result in zip(scored.texts, scored.results, strict=True):
        tokens, omitted = [tuple(pair) for pair in result["offsets"]], ranges(result["omissions"])
        assert [text[start:end] for start, end in tokens] == result["tokens"]
        for places in (tokens, omitted, ranges(result["passages"]), ranges(result["spans"])):
            assert_in_order(places, text)
        for start, end in ranges(result["passages"] + result["spans"]):
            assert start in {first for first, _ in tokens}
            assert end in {last for _, last in tokens}
        for found in re.finditer(LANDMARK, text):
            is_omitted = any(start <= found.start() < end for start, end in omitted)
            assert (found.span() in tokens) != is_omitted
            n_landmarks += 1
    assert n_landmarks > 0


def test_a_levels_evidence_sums_to_its_score(scored):
    for result in scored.results:
        assert math.isfinite(result["score"])
        assert sum(result["levels"].values()) == pytest.approx(result["score"], abs=1e-9)
        assert list(result["evidence"]) == list(result["levels"])
        rounding = 1e-9 * (1 + len(result["tokens"]))  # Evidence is printed to nine decimals.
        for level, evidence in result["evidence"].items():
            assert len(evidence) == len(result["tokens"])
            assert sum(evidence) == pytest.approx(result["levels"][level], abs=rounding)


def test_threads_and_order_change_nothing(scored):
    numbers = range(len(scored.texts))
    order = random.Random(SEED).sample(numbers, len(numbers))
    shuffled = scored.score([scored.texts[n] for n in order], "--explain", "--threads=5")
    assert shuffled == [scored.results[n] for n in order]


def test_explaining_changes_nothing_else(scored):
    plain = scored.score(scored.texts[::-1], "--threads=2")[::-1]
    for result, explained in zip(plain, scored.results, strict=True):
        assert result.items() <= explained.items()


@pytest.mark.parametrize("scored", ["shipped"], indirect=True)
def test_how_a_text_is_escaped_changes_nothing(scored):
    rows = (json.dumps({"text": text}, ensure_ascii=False) + "\r\n" for text in scored.texts)
    Path("rows.jsonl").write_bytes("".join(rows).encode())
    assert without_id(detect("rows.jsonl", "--explain", *scored.options)) == scored.results
