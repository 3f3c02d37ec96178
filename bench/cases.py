"""A feature at two sizes of input, and the running of its timers in turn."""

import random
import statistics
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import corpus
from corpus import Row
from harness import WORK
from timers import Timer

FOLDER = WORK / "features"
INTERFACES = ["Command", "C", "Python", "HTTP"]
LEAST_WORDS = 60
DEEP_SUBWORDS = 12_000  # What both sides tune the deep encoder on.


@dataclass
class Case:
    """Timers that are not named after an interface are peers.

    Each size has one input for each round. The very first only warms the timers up, unless
    the case starts cold.
    """

    feature: str
    sizes: Callable[[], dict[str, list[Path]]]
    timers: Callable[[ExitStack], dict[str, Timer]]
    cold: bool = False


@cache
def shuffled(folder: str) -> list[Row]:
    rows = [
        {"id": number, "text": row["text"], "label": row["label"]}
        for number, row in enumerate(corpus.rows(folder))
        if len(row["text"]) > 5 * LEAST_WORDS
    ]
    random.Random(0).shuffle(rows)
    return rows


def saved(name: str, rows: Sequence[Row]) -> Path:
    corpus.write(FOLDER / f"{name}.jsonl", rows)
    return FOLDER / f"{name}.jsonl"


def batches(rows: Sequence[Row], *counts_and_rounds: tuple[int, int]) -> dict[str, list[Path]]:
    """No text comes twice, so that no cache of whole phrases can help."""
    sizes, first = {}, 0
    for count, rounds in counts_and_rounds:
        starts = range(first, first + count * rounds, count)
        first += count * rounds
        assert first <= len(rows)
        name = f"{count:,} texts" if count > 1 else "1 text"
        sizes[name] = [saved(f"rows-{start}", rows[start : start + count]) for start in starts]
    return sizes


def rounded(number: float) -> str:
    """To two significant digits."""
    return f"{float(f'{number:.2g}'):g}"


def duration(seconds: float) -> str:
    value, unit = (seconds, "s") if seconds >= 0.995 else (1000 * seconds, "ms")
    return f"{rounded(value)} {unit}"


def cells(times: dict[str, float], interfaces: Sequence[str]) -> list[str]:
    """Each interface's time, and the fastest peer's divided by it; then that peer."""
    peers = {name: time for name, time in times.items() if name not in INTERFACES}
    peer = min(peers, key=peers.__getitem__, default=None)

    def cell(name: str) -> str:
        if name not in times:
            return "-"
        ratio = f" ({rounded(times[peer] / times[name])}x)" if peer else ""
        return duration(times[name]) + ratio

    return [*map(cell, interfaces), f"{peer}: {duration(times[peer])}" if peer else "none"]


def measure(case: Case) -> dict[str, dict[str, float]]:
    """Each timer's median at each size. They take turns, so that a busy machine slows all alike."""
    medians: dict[str, dict[str, float]] = {}
    with ExitStack() as running:
        sizes, timers = case.sizes(), case.timers(running)
        for size, inputs in sizes.items():
            rounds = [{name: timer(path) for name, timer in timers.items()} for path in inputs]
            rounds = rounds if case.cold or medians else rounds[1:]
            medians[size] = {name: statistics.median(r[name] for r in rounds) for name in timers}
    return medians
