"""The small models of tests/models, the parts that they need, and what is recorded of them."""

import json
import lzma
import re
from pathlib import Path

import pytest

import tiny_encoder
import tiny_lm
from support import ROOT, SYNTAX, needs_syntax, run_json, score_texts

FOLDER = ROOT / "tests" / "models"
TEXTS = json.loads((FOLDER / "texts.json").read_text(encoding="utf-8"))
COMMIT = "0" * 40
RECORDED = ["model", "verdict", "words", "score", "levels", "features", "spans"]


def _case(record):
    marks = [needs_syntax] if record.name.startswith(("hld-spacy", "mhfd")) else []
    return pytest.param(record, marks=marks, id=record.stem)


RECORDS = [_case(record) for record in sorted(FOLDER.glob("*-format-*.json"))]


def fill_hub_cache(cache):
    """The models name their parts as on the hub, since a folder's path would be one machine's."""

    def snapshot(name):
        folder = cache / f"models--{name.replace('/', '--')}"
        for inner in ("refs", "snapshots"):
            (folder / inner).mkdir(parents=True)
        (folder / "refs" / "main").write_text(COMMIT)
        return folder / "snapshots" / COMMIT

    tiny_encoder.write(snapshot("tiny/encoder"))
    tiny_lm.write(snapshot("tiny/lm"))
    tiny_lm.write(snapshot("tiny/observer"), seed=1)
    snapshot("spacy/en_core_web_sm").symlink_to(SYNTAX)
    return cache


def model_of(record, scratch):
    """The model that a record is named after, unpacked if it is compressed."""
    model, packed = record.with_suffix(".hld"), record.with_suffix(".hld.xz")
    if packed.exists():
        model = scratch / model.name
        model.write_bytes(lzma.decompress(packed.read_bytes()))
    return model


def figures(record):
    """Each text's result, under one flat name for each figure."""
    model = model_of(record, Path())
    (info,) = run_json("info", model)
    found = {}
    for way in ["whole", "cascade"] if info["method"] == "deep" else ["whole"]:
        options = [f"--model={model}", "--explain", "--fpr=0.05"] + ["--cascade"] * (way != "whole")
        for name, result in zip(TEXTS, score_texts(TEXTS.values(), *options), strict=True):
            kept = {field: result[field] for field in RECORDED if field in result}
            found |= flattened(kept, f"{way} {name}")
    return found


def flattened(value, name):
    if not isinstance(value, dict | list):
        return {name: value}
    members = value.items() if isinstance(value, dict) else enumerate(value)
    return {k: v for key, inner in members for k, v in flattened(inner, f"{name} {key}").items()}


def has_pretrained_parts(record):
    return not re.match("fast-(english|chinese)", record.name)
