"""The files of tests/models stand for every model that users have saved, so neither they nor
their figures ever change. tests/models/make.py adds one for a new method or format."""

import json
import re
from pathlib import Path

import pytest

import kept_models
from support import run


@pytest.fixture(autouse=True)
def _with_their_parts(monkeypatch):
    monkeypatch.setenv("HF_HUB_CACHE", str(kept_models.fill_hub_cache(Path("hub").resolve())))


@pytest.mark.parametrize("record", kept_models.RECORDS)
def test_it_scores_as_it_always_has(record):
    recorded, found = json.loads(record.read_text()), kept_models.figures(record)
    # Sums may change their order, and matrix products depend on the processor.
    tolerance = 1e-3 if kept_models.has_pretrained_parts(record) else 1e-10
    if "int8" in record.name:  # So much that a verdict may turn.
        tolerance = 0.1
        recorded = {k: v for k, v in recorded.items() if not re.search("verdict|spans", k)}
        found = {name: found[name] for name in recorded}
    assert found == pytest.approx(recorded, abs=tolerance, rel=0)


def test_every_method_has_one():
    refusal = run("train", "--method=?", "--output=m.hld", "-", status=2).err
    methods = re.search("one of (.*);", refusal)[1].split(", ")
    names = [case.id for case in kept_models.RECORDS]
    assert [m for m in methods if not any(name.startswith(f"{m}-") for name in names)] == []
