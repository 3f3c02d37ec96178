"""Timers for sides that take turns. Each one's best round counts, since other work may share the
processor."""

import time
from collections.abc import Callable
from functools import partial

from corpus import Row
from harness import HLD
from hld_speed import CORES, saved, timed

Timer = Callable[[], float]


def best_of(timers: dict[str, Timer], rounds: int = 2) -> dict[str, float]:
    times = [{name: timer() for name, timer in timers.items()} for _ in range(rounds)]
    return {name: min(one[name] for one in times) for name in timers}


def seconds(work: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def detect_timers(
    name: str, rows: list[Row], peaks: dict[str, float], *options: str
) -> dict[str, Timer]:
    """For the start alone, and for the start and the rows. They note the peak megabytes."""

    def detect(given: list[Row]) -> float:
        done = timed(
            HLD, "detect", "--quiet", f"--threads={CORES}", *options, saved("timed", given)
        )
        peaks[name] = max(peaks.get(name, 0), done.megabytes)
        return done.seconds

    return {f"{name} start": partial(detect, [{"text": "Hello."}]), name: partial(detect, rows)}
