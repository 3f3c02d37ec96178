"""The encoder against sentence-transformers and transformers, and the index against FAISS."""

import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from transformers import BertConfig, BertForMaskedLM, BertModel

import hld_oracle as oracle
import hld_parity as parity
from support import ESSAY, licence

WORDS = (ESSAY + licence("GPL-3")).split()
ODD = ["", "a", "[SEP]", "Caf\xe9 na\xefve 中文 \U0001f600", "x" * 120]
PHRASES = [*ODD, *(" ".join(WORDS[i : i + n]) for n in (2, 4, 40, 150) for i in range(0, 400, n))]


@pytest.fixture(scope="module")
def reference():
    vectors = oracle.sentence_transformer(str(parity.minilm()))(PHRASES)
    return lambda _: vectors


def test_fp32_is_sentence_transformers(reference):
    assert parity.cosines(PHRASES, reference, parity.minilm(), "fp32").min() > 0.99999


@pytest.mark.parametrize("instructions", ["ALL", "AVX512_CORE", "AVX2", "SSE41"])
def test_int8_is_near_on_processors_old_and_new(reference, instructions, monkeypatch):
    monkeypatch.setenv("DNNL_MAX_CPU_ISA", instructions)
    cosines = parity.cosines(PHRASES, reference, parity.minilm(), "int8")
    assert cosines.mean() > 0.995
    assert cosines.min() > 0.97


def test_an_int8_embedding_is_the_same_in_any_batch():
    embed = parity.our_encoder(parity.minilm(), "int8")
    assert np.array_equal(embed(PHRASES), embed(PHRASES[::-1])[::-1])


@pytest.mark.parametrize(
    ("kind", "width", "heads"), [(BertModel, 7, 1), (BertModel, 48, 16), (BertForMaskedLM, 40, 5)]
)
def test_other_shapes_of_bert(kind, width, heads):
    torch.manual_seed(0)
    sizes = {"hidden_size": width, "num_attention_heads": heads, "intermediate_size": 3 * width + 1}
    model = kind(BertConfig(num_hidden_layers=2, **sizes))
    for values in model.parameters():
        torch.nn.init.normal_(values, std=0.4)
    model.save_pretrained("bert")
    for name in ("tokenizer.json", "tokenizer_config.json"):
        shutil.copy(parity.minilm() / name, "bert")
    cosines = parity.cosines(PHRASES, oracle.sentence_transformer("bert"), Path("bert"), "fp32")
    assert cosines.min() > 0.99999


def test_the_index_finds_about_as_many_neighbours_as_faiss():
    contexts = (" ".join(WORDS[i : i + 4]).lower() for i in range(len(WORDS) - 4))
    vectors = parity.our_encoder(parity.minilm(), "int8")(list(dict.fromkeys(contexts)))
    ours, theirs = parity.recalls(vectors[:4000], vectors[4000:]).mean(1)
    assert ours > theirs - 0.01 > 0.5
