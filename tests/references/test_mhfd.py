"""MHFD and the zero-shot statistics against the same on PyTorch and spaCy."""

import re
import struct
from itertools import permutations
from pathlib import Path

import numpy as np
import pytest
import torch
import transformers as hf
import xxhash

import hld_parity as parity
import torch_models as reference
from mhfd_oracle import Oracle
from model_file import sections
from probes import ENCODER
from support import SYNTAX, as_lines, needs_data, run, score_texts

pytestmark = [needs_data, pytest.mark.usefixtures("_with_pulled_models")]


@pytest.fixture(scope="module")
def rows():
    """To train on; and to compare on, where the oracle's plain idea of a word is hld's."""
    found = parity.varied_rows(200)
    by_class = [[row for row in found if row["label"] == label] for label in ("human", "machine")]
    plain = [row for row in found if re.fullmatch(r"([A-Za-z]+[,.]? )+", row["text"] + " ")]
    assert len(plain) >= 3
    return [row for of_class in by_class for row in of_class[:20]], plain[:4]


def train(rows, *options):
    fixed = ["--precision=fp32", f"--syntax={SYNTAX}", "--output=m.hld", "-"]
    run("train", *options, *fixed, stdin=as_lines(rows))


def explained(rows):
    return score_texts([row["text"] for row in rows], "--explain", "--model=m.hld")


def leave_out_the_vocabulary(model):
    """The oracle lacks the two features that depend on it."""
    data, scales = bytearray(model.read_bytes()), sections(model)["fusion.scales"]
    start = data.index(scales.tobytes()) + scales[:-5].nbytes
    data[start : start + 8] = bytes(8)
    struct.pack_into("<Q", data, 24, xxhash.xxh3_64_intdigest(data[32:]))
    model.write_bytes(data)


def shapley_values(oracle, features):
    def value(present):
        given = {g: x if g in present else oracle.references[g] for g, x in features.items()}
        return oracle.fuse(given)[0]

    orders = list(permutations(features))
    return {
        g: np.mean([value(o[: o.index(g) + 1]) - value(o[: o.index(g)]) for o in orders])
        for g in features
    }


@pytest.mark.parametrize(
    "options",
    [["--method=mhfd", f"--lm={reference.DISTILGPT2}", "--freeze=4"], ["--method=encoder"]],
)
def test_scores_attention_and_shapley_values(rows, options):
    for name in (ENCODER, reference.DISTILGPT2):
        reference.pulled(name)
    train(rows[0], f"--encoder={ENCODER}", "--epochs=2", "--learning-rate=1e-4", *options)
    if "--method=mhfd" in options:
        leave_out_the_vocabulary(Path("m.hld"))
    oracle = Oracle(Path("m.hld"))
    for row, result in zip(rows[1], explained(rows[1]), strict=True):
        features = oracle.features(row["sentences"])
        score, attention = oracle.fuse(features)
        assert result["score"] == pytest.approx(score, abs=2e-3)
        assert list(result["attention"].values()) == pytest.approx(attention, abs=1e-4)
        assert result["features"] == pytest.approx(shapley_values(oracle, features), abs=2e-3)


@pytest.mark.parametrize("method", ["fast-detectgpt", "binoculars"])
def test_zero_shot_statistics(rows, method):
    model, observer = (
        hf.AutoModelForCausalLM.from_pretrained(reference.pulled(name))
        for name in (reference.GPT2, reference.DISTILGPT2)
    )
    subwords = hf.AutoTokenizer.from_pretrained(reference.pulled(reference.GPT2))
    train([row | {"text": row["text"][:60]} for row in rows[0]], f"--method={method}")
    for row, result in zip(rows[1], explained(rows[1]), strict=True):
        with torch.no_grad():
            ids = [subwords.eos_token_id, *subwords(row["text"]).input_ids]
            sums = {
                k: float(v.sum()) for k, v in reference.predictions(model, ids, observer).items()
            }
        expected = {
            "fast-detectgpt": (sums["log_probability"] + sums["entropy"]) / sums["variance"] ** 0.5,
            "binoculars": -sums["log_probability"] / sums["cross_entropy"],
        }
        assert result["features"][method] == pytest.approx(expected[method], abs=1e-3)
