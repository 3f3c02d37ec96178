"""The Python package beside the command and fastText's binding; and its memory."""

import resource
import statistics
import subprocess
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import fasttext

import corpus
import hld
from harness import HLD, WORK, fasttext_model, for_fasttext, print_table

RUNS = 7
BATCH = 1000


def processor_seconds(work: Callable[[], object]) -> float:
    """Of this process, and of the children that it waits for."""

    def used() -> float:
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.process_time() + children.ru_utime + children.ru_stime

    start = used()
    work()
    return used() - start


def in_batches(function: Callable[[list[str]], object], texts: list[str]) -> None:
    for start in range(0, len(texts), BATCH):
        function(texts[start : start + BATCH])


def compare_batches(texts: list[str]) -> None:
    """Runs take turns, so that a busy machine slows all alike. fastText's texts come prepared."""
    detector, peer = hld.Detector(), fasttext.load_model(str(fasttext_model()))
    corpus.write(WORK / "binding.jsonl", ({"text": text} for text in texts))
    command = [HLD, "detect", "--quiet", "--format=jsonl", "--threads=1", WORK / "binding.jsonl"]
    ways: dict[str, Callable[[], object]] = {
        "`hld detect`": partial(subprocess.run, command, check=True, stdout=subprocess.DEVNULL),
        "fastText's `predict`": partial(in_batches, peer.predict, list(map(for_fasttext, texts))),
        "`score`": partial(in_batches, detector.score, texts),
        "`detect_many`": partial(in_batches, detector.detect_many, texts),
    }
    runs = [[processor_seconds(work) for work in ways.values()] for _ in range(RUNS)]
    rates = [len(texts) / statistics.median(times) for times in zip(*runs, strict=True)]
    words = sum(len(text.split()) for text in texts) / len(texts)
    print_table(
        f"One thread, batches of {BATCH:,} texts of {words:.0f} words",
        ["Call", "Texts a second", "Against the command", "Against fastText"],
        [
            [name, f"{rate:,.0f}", f"{rate / rates[0]:.0%}", f"{rate / rates[1]:.2f}x"]
            for name, rate in zip(ways, rates, strict=True)
        ],
    )


def resident_megabytes(texts: list[str], marks: list[int]) -> list[float]:
    """After each count of documents. Every one is a new string, as from a reader."""
    detector, sizes = hld.Detector(), []
    for done in range(0, marks[-1], BATCH):
        rows = range(done, done + BATCH)
        detector.detect_many([f"{texts[row % len(texts)]} {row}" for row in rows])
        if done + BATCH in marks:
            pages = int(Path("/proc/self/statm").read_text().split()[1])
            sizes.append(pages * resource.getpagesize() / 1e6)
    return sizes


def main() -> None:
    WORK.mkdir(parents=True, exist_ok=True)
    texts = [row["text"] for row in corpus.rows("detectrl/test")]
    compare_batches(texts)
    marks = [10_000, 100_000, 1_000_000]
    with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
        sizes = fresh.submit(resident_megabytes, texts[::5], marks).result()
    for mark, size in zip(marks, sizes, strict=True):
        print(f"Resident after {mark:,} documents: {size:.1f} MB")


if __name__ == "__main__":
    main()
