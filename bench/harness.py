"""What the benchmarks share: running hld, training fastText, and printing tables."""

import json
import os
import re
import subprocess
from collections.abc import Iterable, Sequence
from itertools import chain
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


def training_file(language: str = "en") -> Path:
    """The rows that a shipped model was fitted on, which `make bench` has its recipe write."""
    english = Path(os.environ.get("HLD_TRAINING", corpus.ROOT / "build" / "recipe" / "train.jsonl"))
    return english if language == "en" else english.with_stem(language)


def rows_in(path: Path) -> list[Row]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def training_rows() -> list[Row]:
    return rows_in(training_file())


def for_fasttext(text: str) -> str:
    """Lower case, with punctuation and each ideograph set apart, as fastText's tutorial advises."""
    return " ".join(re.findall(r"[^\W\u4e00-\u9fff]+|\S", text.lower()))


def prepared_for_fasttext(rows: Iterable[Row]) -> Iterable[str]:
    return (f"__label__{row['label']} {for_fasttext(row['text'])}" for row in rows)


def fasttext_model(language: str = "en") -> Path:
    """fastText with word bigrams, trained on the same rows as the shipped model."""
    model, source = WORK / f"fasttext-{language}.bin", training_file(language)
    if not model.exists() or model.stat().st_mtime < source.stat().st_mtime:
        lines = WORK / "fasttext-train.txt"
        corpus.write_lines(lines, prepared_for_fasttext(rows_in(source)))
        files = ["-input", str(lines), "-output", str(model.with_suffix(""))]
        settings = ["-wordNgrams", "2", "-epoch", "10", "-lr", "0.5", "-thread", "2"]
        subprocess.run(["fasttext", "supervised", *files, *settings, "-verbose", "0"], check=True)
    return model


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """In Markdown, as the docs hold it."""
    print(f"\n{title}\n")
    for row in chain([header, ["---"] * len(header)], rows):
        print("| " + " | ".join(map(str, row)) + " |", flush=True)


def percent(estimate: Row | None, decimals: int = 1) -> str:
    """One of `hld eval`'s figures with its interval."""
    if estimate is None:
        return "-"
    value, low, high = (f"{100 * estimate[key]:.{decimals}f}" for key in ("value", "low", "high"))
    return f"{value} ({low}-{high})"
