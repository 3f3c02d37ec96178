"""The smallest pretrained parts that run, with random weights."""

import json
from pathlib import Path
from unittest import mock

import msgpack
import numpy as np

import tiny_encoder
import tiny_lm

WIDTH = 4
SIZES = {"hidden_size": WIDTH, "intermediate_size": 3, "num_attention_heads": 2}
SIZES |= {"num_hidden_layers": 1, "max_position_embeddings": 16}


def encoder_tensors(n_ids=None):
    ids = range(n_ids or len(tiny_encoder.IDS))
    with mock.patch.multiple(tiny_encoder, WIDTH=WIDTH, INNER=3, LAYERS=1, POSITIONS=16, IDS=ids):
        return tiny_encoder.tensors()


def write_encoder(folder):
    return tiny_encoder.write(folder, encoder_tensors(), **SIZES)


def write_lm(folder):
    config = tiny_lm.CONFIG | {"n_embd": 2, "n_positions": 64}
    with mock.patch.multiple(tiny_lm, WIDTH=2, POSITIONS=64, CONFIG=config):
        return tiny_lm.write(folder)


def network(rng, *layers):
    """Each layer is its name, its settings and the shapes of its tensors."""

    def tensor(shape):
        values = rng.normal(0, 1, shape).astype("<f4")
        return {"type": "<f4", "shape": shape, "data": values.tobytes()}

    return {
        "nodes": [{"name": name} for name, _, _ in layers],
        "attrs": [{k: msgpack.packb(v) for k, v in settings.items()} for _, settings, _ in layers],
        "params": [{k: tensor(v) for k, v in shapes.items()} for _, _, shapes in layers],
    }


def linear(n_out, n_in=WIDTH, name="linear"):
    return name, {}, {"W": (n_out, n_in), "b": (n_out,)}


def maxout(n_in):
    product = {"W": (WIDTH, 2, n_in), "b": (WIDTH, 2)}
    return ("maxout", {}, product), ("layernorm", {}, {"G": (WIDTH,), "b": (WIDTH,)})


def tok2vec(rng, reach):
    columns = ["NORM", "PREFIX", "SUFFIX", "SHAPE", "SPACY", "IS_SPACE"][reach - 1 :: reach]
    return network(
        rng,
        ("extract_features>>list2ragged", {"pad": reach}, {}),
        ("extract_features", {"columns": columns}, {}),
        *[("hashembed", {"column": i, "seed": i}, {"E": (3, WIDTH)}) for i in range(len(columns))],
        *maxout(len(columns) * WIDTH),
        ("expand_window", {"window_size": reach}, {}),
        *maxout((2 * reach + 1) * WIDTH),
    )


SPACY_TOKENISER = {
    "prefix_search": r"^\(|^\"|^\u00bf",
    "suffix_search": r"\)$|\"$|\.\.+$|[.,:%]$|'s\Z",
    "infix_finditer": r"(?<=[a-z])-(?=[a-z])|\.\.+|/",
    "token_match": r"^\d+\.\d$",
    "url_match": r"(?u)^\w+\.org\S*$",
    "exceptions": {
        "Don't": [{65: "Do", 67: "do"}, {65: "n't", 67: "not"}],
        "e.g.": [{"ORTH": "e.g."}],
        ":)": [{65: ":)"}],
    },
}
RULES = [
    {"patterns": [[{"TAG": "NN"}]], "attrs": {"POS": "NOUN"}, "index": 0},
    {"patterns": [[{"IS_SPACE": True}]], "attrs": {"TAG": "_SP", "DEP": "dep"}, "index": 0},
    {
        "patterns": [[{"LOWER": {"IN": ["of", "it"]}}, {"DEP": {"NOT_IN": ["obj"]}}]],
        "attrs": {"POS": "X", "LEMMA": "x"},
        "index": -1,
    },
]
MOVES = [{"": 9}, {"": 8}, {"nsubj": 5, "det||obj": 2}, {"obj": 4, "det||nsubj": 4}, {"ROOT": 1}]


def write_pipeline(folder, seed=0, reach=1):
    rng = np.random.default_rng(seed)
    hidden = {"W": (8, 3, 2, 2), "b": (3, 2), "pad": (1, 8, 3, 2)}
    names = ["tok2vec", "tagger", "morphologizer", "parser", "attribute_ruler", "ner"]
    as_json = {
        "meta.json": {"pipeline": names},
        "tagger/cfg": {"labels": ["NN", "VB", "."]},
        "morphologizer/cfg": {"labels_morph": {"a": "", "b": ""}, "labels_pos": {"a": 92}},
        "parser/cfg": {"beam_width": 1},
    }
    packed = {
        "tokenizer": SPACY_TOKENISER,
        "vocab/lookups.bin": {"lexeme_norm": {7: "a", 2**63: "b"}},
        "tok2vec/model": tok2vec(rng, reach),
        "tagger/model": network(rng, linear(3, name="softmax")),
        "morphologizer/model": network(rng, linear(2, name="softmax")),
        "parser/moves": {"moves": json.dumps(dict(enumerate(MOVES)))},
        "parser/model": network(
            rng, ("precomputable_affine", {}, hidden), linear(sum(map(len, MOVES)), 3), linear(2)
        ),
        "attribute_ruler/patterns": RULES,
    }
    files = {name: json.dumps(value).encode() for name, value in as_json.items()}
    for name, contents in (files | {k: msgpack.packb(v) for k, v in packed.items()}).items():
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, name).write_bytes(contents)
    return Path(folder)
