"""Adds to this folder each model of RECIPES that it lacks, and records what that model scores.

Run it as `PYTHONPATH=tests python3 tests/models/make.py` when a method or a format is new. What is
here already never changes: it stands for the models that users have saved. All texts are
model-written or random.
"""

import json
import lzma
import os
import random
import re
import tempfile
from pathlib import Path

import numpy as np

import kept_models
from cli.test_model_file import build, read_sections
from support import made_up_rows, run, write_rows

FORMAT = 1
SLOTS = 2048
MOST_BYTES = 150_000
WINDOWS = ["--order=2", "--trials=1", "--library-size=250", "--context-words=4", "--seed=3"]
TUNING = ["--freeze=1", "--epochs=1", "--batch=4", "--learning-rate=1e-3"]
TAGGER = "--tagger=en.conllu"
ENCODER, LM, OBSERVER = (f"--{part}=tiny/{part}" for part in ("encoder", "lm", "observer"))
SYNTAX, EXACT = "--syntax=spacy/en_core_web_sm", "--precision=fp32"
RECIPES = {
    "fast-english": [TAGGER],
    "fast-chinese": ["--tagger=zh.conllu"],
    "deep": ["--method=deep", TAGGER, ENCODER, LM, *TUNING, "--subwords=3000", EXACT],
    "deep-int8": ["--method=deep", TAGGER, ENCODER, *TUNING, "--subwords=3000"],
    "hld": ["--method=hld", TAGGER, ENCODER, *WINDOWS, EXACT],
    "hld-spacy": ["--method=hld", SYNTAX, ENCODER, *WINDOWS, "--levels=pos,dep", EXACT],
    "mhfd": ["--method=mhfd", SYNTAX, ENCODER, LM, *TUNING, "--adapter=8", EXACT],
    "encoder": ["--method=encoder", ENCODER, *TUNING, EXACT],
    "binoculars": ["--method=binoculars", LM, OBSERVER, EXACT],
} | {
    method: [f"--method={method}", LM, EXACT]
    for method in ("log-probability", "log-rank", "entropy", "gltr", "lrr", "fast-detectgpt")
}


def prepare(language, rows, text):
    """The rows to train on, and a treebank and word vectors of their own that stay small."""
    write_rows(f"{language}.jsonl", rows)
    treebank = run("annotate", f"--model={language}-fast", stdin=text[: len(text) // 2]).out
    Path(f"{language}.conllu").write_text(treebank, encoding="utf-8")
    unit = r"\w" if language == "zh" else r"[^\W\d_]+"
    words = dict.fromkeys(re.findall(unit, (rows[0]["text"] + rows[1]["text"] + text).lower()))
    rng = random.Random(0)
    lines = (f"{word} {rng.gauss():.3f} {rng.gauss():.3f}\n" for word in words)
    Path(f"{language}.vec").write_text("".join(lines), encoding="utf-8")


def in_characters(rows, text):
    alphabet = sorted(set(re.findall(r"\w", text)))

    def spell(found):
        return "".join(random.Random(found[0].lower()).choices(alphabet, k=2))

    return [row | {"text": re.sub(r"\w+", spell, row["text"])} for row in rows]


def shrunk(data):
    """With fewer slots for n-grams, and a fusion head that is coarse enough to compress."""
    sections = read_sections(data)
    for name, (kind, items) in sections.items():
        if sections.get(name.replace(".weights", ".kind")) == (1, b"ngrams\0") and kind == 2:
            sums = np.frombuffer(items, "i1").reshape(-1, SLOTS).sum(0)
            sections[name] = (kind, sums.clip(-127, 127).astype("i1").tobytes())
        if name == "fusion.parameters" and len(items) > MOST_BYTES:
            sections[name] = (kind, (np.round(np.frombuffer(items, "<f4") * 24) / 24).tobytes())
    return build(sections)


def main():
    os.environ["HF_HUB_CACHE"] = os.fspath(kept_models.fill_hub_cache(Path("hub").resolve()))
    rows, texts = made_up_rows(120, lean=0.8), kept_models.TEXTS
    prepare("en", rows, texts["english"])
    prepare("zh", in_characters(rows, texts["chinese"]), texts["chinese"])
    for name, options in RECIPES.items():
        record = kept_models.FOLDER / f"{name}-format-{FORMAT}.json"
        if record.exists():
            continue
        language = "zh" if "chinese" in name else "en"
        own = [f"--language={language}", f"--vectors={language}.vec", f"{language}.jsonl"]
        run("train", *options, *own, "--cache-size=0", "--output=m.hld")
        data = shrunk(Path("m.hld").read_bytes())
        if len(data) > MOST_BYTES:
            record.with_suffix(".hld.xz").write_bytes(lzma.compress(data))
        else:
            record.with_suffix(".hld").write_bytes(data)
        record.write_text(json.dumps(kept_models.figures(record), indent=1) + "\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        main()
