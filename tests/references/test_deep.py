"""The shipped deep model, with its encoder from the hub, and the same encoder on PyTorch."""

import numpy as np
import pytest

import hld_parity as parity
from deep_oracle import Reader
from serving import serving
from support import (
    DATA,
    ESSAY,
    ROOT,
    detect,
    licence,
    needs_data,
    read_corpus,
    run,
    score_texts,
)

MODEL = ROOT / "models" / "en-deep.hld"
pytestmark = pytest.mark.usefixtures("_with_pulled_models")


def test_first_use_fetches_the_encoder_and_later_use_needs_no_network(tmp_path):
    own_cache = {"HF_HUB_CACHE": str(tmp_path / "hub")}
    first = run("detect", "--deep", "--format=jsonl", stdin=ESSAY, env=own_cache)
    assert "fetched once" in first.err
    offline = own_cache | {"HF_HUB_OFFLINE": "1"}
    later = run("detect", "--deep", "--format=jsonl", stdin=ESSAY, env=offline)
    assert "fetched" not in later.err
    assert later.out == first.out


@pytest.mark.parametrize("option", ["--deep", "--cascade"])
def test_it_flags_a_models_essay_and_no_licence(option):
    texts = [ESSAY, licence("GPL-3"), licence("Apache-2.0")]
    verdicts = [result["verdict"] for result in score_texts(texts, option)]
    assert verdicts == ["machine", "no-evidence", "no-evidence"]


@needs_data
def test_it_finds_a_models_passage_in_a_long_document():
    rows = read_corpus(DATA / "train" / "british-fiction.jsonl.zst")
    before, after = ("\n\n".join(row["text"] for row in part) for part in (rows[:4], rows[4:8]))
    (result,) = score_texts([f"{before}\n\n{ESSAY}\n\n{after}"], "--deep")
    (span,) = result["spans"]
    assert result["verdict"] == "mixed"
    assert abs(span["start"] - len(before)) < 400


def test_the_server_gives_the_commands_result():
    (expected,) = detect("--deep", stdin=ESSAY)
    with serving("--deep") as server:
        names = [model["id"].split("@")[0] for model in server.call("/v1/models").json["models"]]
        assert names == ["en-deep", "en-fast"]
        assert server.call("/v1/detect", {"text": ESSAY}).json | {"id": "-"} == expected | {
            "id": "-"
        }


@needs_data
def test_the_encoder_agrees_with_pytorch():
    texts = [row["text"] for row in parity.varied_rows(40)] + [" ".join(ESSAY.split())]
    reader = Reader(MODEL)
    ours = [result["features"]["encoder"] for result in score_texts(texts, "--deep", "--explain")]
    errors = np.abs(np.subtract(ours, [reader.log_odds(text) for text in texts]))
    assert np.std(ours) > 1
    assert errors.mean() < 0.1
    assert errors.max() < 0.4
