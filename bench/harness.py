"""What the benchmarks share: running hld, training fastText, and printing tables."""

import json
import os
import re
import subprocess
from collections.abc import Iterable, Sequence
from pathlib import Path

import corpus
from corpus import Row

HLD = Path(os.environ.get("HLD", corpus.ROOT / "build" / "hld"))
WORK = Path(os.environ.get("HLD_BENCH_WORK", corpus.ROOT / "build" / "bench"))
LEVELS = ["word", "pos", "dep", "semantic"]

Argument = str | Path


def hld(*args: Argument) -> str:
    """Runs the command and returns its output."""
    return subprocess.run([HLD, *args], check=True, stdout=subprocess.PIPE, text=True).stdout


def hld_rows(command: str, *args: Argument) -> list[Row]:
    output = hld(command, "--quiet", "--format=jsonl", *args)
    return [json.loads(line) for line in output.split("\n")[:-1]]


def detect(texts: Iterable[str], *args: Argument) -> list[Row]:
    corpus.write(WORK / "texts.jsonl", ({"text": text} for text in texts))
    return hld_rows("detect", *args, WORK / "texts.jsonl")


def is_flagged(result: Row) -> bool:
    return result["verdict"] in {"machine", "mixed"}


def training_file() -> Path:
    """The rows that the shipped model was fitted on, which `make bench` has the recipe write."""
    return Path(os.environ.get("HLD_TRAINING", corpus.ROOT / "build" / "recipe" / "train.jsonl"))


def training_rows() -> list[Row]:
    with training_file().open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def for_fasttext(text: str) -> str:
    """Lower case, with punctuation set apart: the preparation that fastText's tutorial advises."""
    return " ".join(re.findall(r"\w+|[^\w\s]", text.lower()))


def fasttext_model() -> Path:
    """fastText with word bigrams, trained on the same rows as the shipped model."""
    model = WORK / "fasttext.bin"
    if not model.exists() or model.stat().st_mtime < training_file().stat().st_mtime:
        lines = (f"__label__{row['label']} {for_fasttext(row['text'])}" for row in training_rows())
        corpus.write_lines(WORK / "fasttext-train.txt", lines)
        files = ["-input", str(WORK / "fasttext-train.txt"), "-output", str(WORK / "fasttext")]
        settings = ["-wordNgrams", "2", "-epoch", "10", "-lr", "0.5", "-thread", "2"]
        subprocess.run(["fasttext", "supervised", *files, *settings, "-verbose", "0"], check=True)
    return model


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """In Markdown, as the docs hold it."""
    print(f"\n{title}\n")
    for row in [header, ["---"] * len(header), *rows]:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)


def percent(estimate: Row | None, decimals: int = 1) -> str:
    """One of `hld eval`'s figures with its interval."""
    if estimate is None:
        return "-"
    value, low, high = (f"{100 * estimate[key]:.{decimals}f}" for key in ("value", "low", "high"))
    return f"{value} ({low}-{high})"
