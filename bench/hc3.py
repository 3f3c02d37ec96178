"""The MHFD paper's sample of HC3, and models trained on it.

What is finished is not run again: after a change to hld itself, delete build/bench/mhfd.
"""

import hashlib
import json
import random
from collections import defaultdict
from functools import cache
from pathlib import Path

import corpus
from corpus import Row
from harness import WORK, hld, hld_rows
from torch_models import BERT, DISTILGPT2, GPT2, ROBERTA, pulled
from trials import SYNTAX

FOLDER = WORK / "mhfd"
FIELDS = ["medicine", "open_qa", "wiki_csai"]
PAIRS_IN_FIELD = 196  # The paper has 392 texts in each.
LEAST_WORDS = 20
TESTED_SHARE = 0.2
CACHE = "--cache-size=8"

# Tuning all twelve layers would take six times as long.
FROZEN_LAYERS = 10
TUNED = {
    "MHFD": ["--method=mhfd", f"--encoder={ROBERTA}", f"--freeze={FROZEN_LAYERS}"],
    "RoBERTa alone": ["--method=encoder", f"--encoder={ROBERTA}", f"--freeze={FROZEN_LAYERS}"],
    "BERT detector": ["--method=encoder", f"--encoder={BERT}", f"--freeze={FROZEN_LAYERS}"],
}


@cache
def pairs() -> dict[str, list[list[Row]]]:
    """For each field, questions with one human answer and one of ChatGPT's."""
    answers: dict[tuple[str, str], dict[str, Row]] = defaultdict(dict)
    for row in corpus.read(corpus.DATA / "train" / "hc3.jsonl.zst"):
        if len(row["text"].split()) >= LEAST_WORDS:
            answers[row["domain"], row["group"]].setdefault(row["label"], row)
    whole = [
        (key[0], list(found.values())) for key, found in sorted(answers.items()) if len(found) == 2
    ]
    return {
        field: random.Random(0).sample([pair for of, pair in whole if of == field], PAIRS_IN_FIELD)
        for field in FIELDS
    }


def split(tested_field: str = "") -> tuple[list[Row], list[Row]]:
    """Training and test rows: a fifth of each field's questions, or else all of one field."""
    sides: tuple[list[Row], list[Row]] = ([], [])
    for field, of_field in pairs().items():
        for number, pair in enumerate(of_field):
            tested = (
                field == tested_field if tested_field else number < TESTED_SHARE * len(of_field)
            )
            sides[tested].extend(pair)
    return sides


def saved(name: str, rows: list[Row]) -> Path:
    corpus.write(FOLDER / f"{name}.jsonl", rows)
    return FOLDER / f"{name}.jsonl"


@cache
def pull_parts() -> None:
    for name in (ROBERTA, BERT, GPT2, DISTILGPT2):
        pulled(name)


def digest(*things: object) -> str:
    return hashlib.sha256(json.dumps(things).encode()).hexdigest()[:12]


def trained(options: list[str], rows: list[Row]) -> Path:
    model = FOLDER / f"{digest(options, rows)}.hld"
    if not model.exists():
        pull_parts()
        texts = saved("training", rows)
        hld("train", *options, f"--syntax={SYNTAX}", CACHE, "--output", model, texts)
    return model


def results(model: Path, rows: list[Row]) -> list[Row]:
    """Each row with its score, levels and attention."""
    kept = model.with_suffix(f".{digest(model.stat().st_mtime, rows)}.json")
    if not kept.exists():
        found = hld_rows("detect", "--explain", CACHE, "--model", model, saved("tested", rows))
        wanted = [{key: one.get(key) for key in ("score", "levels", "attention")} for one in found]
        corpus.write_lines(kept, [json.dumps(wanted)])
    return [row | result for row, result in zip(rows, json.loads(kept.read_text()), strict=True)]
