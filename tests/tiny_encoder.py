"""A BERT with random weights, small enough to test with, and its forward pass written plainly."""

import json
import math
import re
import string
import struct
from pathlib import Path

import numpy as np

from support import COMMON, OWN_WORDS

CHARACTERS = string.ascii_lowercase + string.digits + string.punctuation
WORDS = [*COMMON.split(), *" ".join(OWN_WORDS.values()).split()]
PIECES = ["[UNK]", "[CLS]", "[SEP]", *WORDS, *CHARACTERS, *(f"##{c}" for c in CHARACTERS)]
IDS = {piece: number for number, piece in enumerate(dict.fromkeys(PIECES))}
WIDTH, INNER, HEADS, LAYERS, POSITIONS = 36, 50, 3, 2, 40

CONFIG = {
    "model_type": "bert",
    "vocab_size": len(IDS),
    "max_position_embeddings": POSITIONS,
    "type_vocab_size": 2,
    "hidden_size": WIDTH,
    "intermediate_size": INNER,
    "num_attention_heads": HEADS,
    "num_hidden_layers": LAYERS,
    "layer_norm_eps": 0.01,
}
TOKENIZER = {
    "normalizer": {"type": "BertNormalizer"},
    "pre_tokenizer": {"type": "BertPreTokenizer"},
    "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 1], "sep": ["[SEP]", 2]},
    "model": {
        "type": "WordPiece",
        "unk_token": "[UNK]",
        "continuing_subword_prefix": "##",
        "max_input_chars_per_word": 100,
        "vocab": IDS,
    },
}


def tensors(seed=0):
    rng = np.random.default_rng(seed)
    tables = {"word": len(IDS), "position": POSITIONS, "token_type": 2}
    found = {
        f"embeddings.{name}_embeddings.weight": rng.normal(
            0, 1 if name == "word" else 0.3, (n, WIDTH)
        )
        for name, n in tables.items()
    }
    modules = {"embeddings.LayerNorm": (WIDTH,)}
    for layer in (f"encoder.layer.{number}" for number in range(LAYERS)):
        for name in ("self.query", "self.key", "self.value", "output.dense"):
            modules[f"{layer}.attention.{name}"] = (WIDTH, WIDTH)
        modules[f"{layer}.intermediate.dense"] = (INNER, WIDTH)
        modules[f"{layer}.output.dense"] = (WIDTH, INNER)
        modules[f"{layer}.attention.output.LayerNorm"] = (WIDTH,)
        modules[f"{layer}.output.LayerNorm"] = (WIDTH,)
    for name, shape in modules.items():
        found[f"{name}.weight"] = rng.normal(int(len(shape) == 1), 0.15, shape)
        found[f"{name}.bias"] = rng.normal(0, 0.1, shape[0])
    return {name: values.astype("<f4") for name, values in found.items()}


def write(folder, weights=None, **settings):
    return write_folder(folder, weights or tensors(), CONFIG | settings, TOKENIZER)


def write_folder(folder, weights, config, tokenizer):
    header, body = {}, b""
    for name, values in weights.items():
        extent = [len(body), len(body) + values.nbytes]
        header[name] = {"dtype": "F32", "shape": values.shape, "data_offsets": extent}
        body += values.tobytes()
    table = json.dumps(header).encode()
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "model.safetensors").write_bytes(struct.pack("<Q", len(table)) + table + body)
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    return folder


def embed(phrase, weights):
    """Of a phrase whose words are all whole pieces."""

    def linear(x, name):
        return x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def normalise(x, name):
        spread = np.sqrt(x.var(1, keepdims=True) + CONFIG["layer_norm_eps"])
        standard = (x - x.mean(1, keepdims=True)) / spread
        return standard * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    ids = [IDS[piece] for piece in ["[CLS]", *re.findall(r"\w+|\S", phrase.lower()), "[SEP]"]]
    rows = {"word": ids, "position": range(len(ids)), "token_type": 0}
    x = sum(weights[f"embeddings.{name}_embeddings.weight"][at] for name, at in rows.items())
    x = normalise(x.astype(float), "embeddings")
    for layer in (f"encoder.layer.{number}" for number in range(LAYERS)):
        query, key, value = (
            linear(x, f"{layer}.attention.self.{name}").reshape(len(ids), HEADS, -1)
            for name in ("query", "key", "value")
        )
        attention = np.exp(np.einsum("ihd,jhd->ihj", query, key) / math.sqrt(WIDTH / HEADS))
        mixed = np.einsum("ihj,jhd->ihd", attention / attention.sum(2, keepdims=True), value)
        update = linear(mixed.reshape(x.shape), f"{layer}.attention.output.dense")
        x = normalise(x + update, f"{layer}.attention.output")
        inner = linear(x, f"{layer}.intermediate.dense")
        inner *= (1 + np.vectorize(math.erf)(inner / math.sqrt(2))) / 2
        x = normalise(x + linear(inner, f"{layer}.output.dense"), f"{layer}.output")
    return x.sum(0) / np.linalg.norm(x.sum(0))
