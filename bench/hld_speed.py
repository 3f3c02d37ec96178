"""`--method hld` beside the paper's Python stack, on the same two cores and DetectRL's texts.

Neither side has a disk cache when it is timed. The Python stack is given the texts already cleaned
and split into sentences, and neither side searches for the trees' settings.

    hld_speed.py [SCORED_TEXTS [LIBRARY_TEXTS]]
"""

import json
import os
import random
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

import corpus
import hld_oracle as oracle
import paper
from corpus import Row
from harness import HLD, WORK, Argument, print_table
from hld_parity import cleaned, halves, minilm, our_encoder, settings_of, train
from trials import SYNTAX

CORES = 2
SCORED_TEXTS = 200
LIBRARY_TEXTS = 1800  # As the paper's.
PAPER_MILLISECONDS = 52
ORACLE = [sys.executable, oracle.__file__]
FOLDER = WORK / "hld-speed"


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


def timed(*command: Argument) -> Run:
    report = WORK / "time"
    timer: list[Argument] = ["/usr/bin/time", "-f", "%e %U %S %M", "-o", report]
    threads = {name: str(CORES) for name in ("OMP_NUM_THREADS", "RAYON_NUM_THREADS")}
    quiet = {"HF_HUB_DISABLE_PROGRESS_BARS": "1"}
    environment = os.environ | threads | quiet
    subprocess.run([*timer, *command], check=True, stdout=subprocess.DEVNULL, env=environment)
    seconds, user, system, kilobytes = map(float, report.read_text().split())
    return Run(seconds, user + system, kilobytes / 1000)


def saved(name: str, rows: Sequence[Row]) -> Path:
    corpus.write(FOLDER / f"{name}.jsonl", rows)
    return FOLDER / f"{name}.jsonl"


def sample(paths: Sequence[Path], count: int) -> list[Row]:
    """Human and machine texts in turn."""
    rows = [row for path in paths for row in corpus.read(path)]
    random.Random(0).shuffle(rows)
    classes = (cleaned([row for row in rows if row["label"] == c][:count]) for c in oracle.CLASSES)
    return [row for pair in zip(*classes, strict=False) for row in pair][:count]


def print_runs(title: str, columns: dict[str, tuple[float, float]]) -> None:
    """Each column has the Python stack's figure and then ours."""
    theirs, ours = zip(*columns.values(), strict=True)
    table = [
        ["Python stack", *(f"{figure:,.1f}" for figure in theirs)],
        ["hld", *(f"{figure:,.1f}" for figure in ours)],
        ["Python / hld", *(f"{a / b:.1f}x" for a, b in columns.values())],
    ]
    print_table(title, ["", *columns], table)


def compare_training(rows: Sequence[Row]) -> None:
    model, settings = FOLDER / "small.hld", FOLDER / "settings.json"
    parts = [f"--syntax={SYNTAX}", f"--encoder={minilm()}"]
    options = ["--quiet", "--method=hld", "--trials=1", "--cache-size=0", f"--threads={CORES}"]
    ours = timed(HLD, "train", *options, *parts, "--output", model, saved("small", rows))
    settings.write_text(json.dumps(asdict(settings_of(model, lists=0))))
    files = map(saved, ["library", "classifier"], halves(model, rows))
    theirs = timed(*ORACLE, "train", FOLDER / "small.pickle", settings, *files)
    columns = zip(
        ["Seconds", "CPU seconds", "Peak MB"], zip(theirs, ours, strict=True), strict=True
    )
    print_runs(f"Training on {len(rows):,} texts", dict(columns))


def build_models(rows: Sequence[Row]) -> tuple[Path, Path]:
    """With the same library. This is not timed, so our encoder fills both datastores."""
    theirs, ours = FOLDER / "full.pickle", FOLDER / "full.hld"
    train(ours, rows)
    annotate = oracle.Annotator(settings_of(ours, lists=0), our_encoder(minilm(), "int8"))
    library, others = halves(ours, rows)
    oracle.fit(theirs, annotate, library, others[:SCORED_TEXTS])
    return theirs, ours


def compare_scoring(training: Sequence[Row], rows: Sequence[Row]) -> None:
    """A run on one text gives the time to start, which the time for a text leaves out."""
    theirs, ours = build_models(training)
    options = ["--quiet", "--format=jsonl", f"--threads={CORES}"]
    commands: list[list[Argument]] = [
        [*ORACLE, "detect", theirs],
        [HLD, "detect", *options, "--model", ours],
    ]
    figures = []
    for command in commands:
        timed(*command, saved("one", rows[:1]))  # Brings the files into memory.
        one, whole = timed(*command, saved("one", rows[:1])), timed(*command, saved("all", rows))
        each = [1000 * (b - a) / (len(rows) - 1) for a, b in zip(one[:2], whole[:2], strict=True)]
        figures.append([*each, one.seconds, whole.seconds, whole.megabytes])
    names = ["ms a text", "CPU ms a text", "Seconds for one text", "Seconds for all", "Peak MB"]
    words = sum(len(row["text"].split()) for row in rows) / len(rows)
    print_runs(
        f"Scoring {len(rows):,} texts of {words:.0f} words with a library of "
        f"{len(halves(ours, training)[0]):,}; the paper takes {PAPER_MILLISECONDS} ms on an A800",
        dict(zip(names, zip(*figures, strict=True), strict=True)),
    )


def main(n_scored: int = SCORED_TEXTS, n_library: int = LIBRARY_TEXTS) -> None:
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:CORES])
    training = sample([paper.training_set(name) for name in paper.DOMAINS], 2 * n_library)
    scored = sample([paper.test_set(name) for name in paper.DOMAINS], n_scored)
    compare_scoring(training, scored)
    compare_training(training[:n_scored])


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
