"""Texts a second beside fastText, the time for one short file, and peak memory."""

import json
import statistics
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path

import corpus
from harness import HLD, WORK, Argument, fasttext_model, for_fasttext, hld, print_table

RUNS = 7
LEAST_BYTES = 60_000_000
TEXT_SETS = {"DetectRL test sets": "detectrl/test", "unseen corpora": "unseen"}


def seconds(command: Sequence[Argument]) -> float:
    """Wall time from start to exit, with the results written to a file."""
    with (WORK / "output").open("w") as output:
        start = time.perf_counter()
        subprocess.run(command, check=True, stdout=output)
        return time.perf_counter() - start


def detect_command(threads: int, path: Path) -> list[Argument]:
    return [HLD, "detect", "--quiet", "--format=jsonl", f"--threads={threads}", path]


def compare(name: str, folder: str) -> list[str]:
    """Runs take turns, so that a busy machine slows all alike. hld's time includes its start."""
    texts = [row["text"] for row in corpus.rows(folder)]
    texts *= LEAST_BYTES // sum(map(len, texts)) + 1
    rows, lines, nothing = WORK / "speed.jsonl", WORK / "speed.txt", WORK / "nothing.txt"
    corpus.write(rows, ({"id": number, "text": text} for number, text in enumerate(texts)))
    corpus.write_lines(lines, map(for_fasttext, texts))
    corpus.write_lines(nothing, [])
    predict: list[Argument] = ["fasttext", "predict-prob", fasttext_model()]
    commands = [[*predict, nothing], [*predict, lines], *(detect_command(n, rows) for n in (1, 2))]
    runs = [[seconds(command) for command in commands] for _ in range(RUNS)]
    loading, peer, one, two = (statistics.median(times) for times in zip(*runs, strict=True))
    peer -= loading
    words = sum(len(text.split()) for text in texts) / len(texts)
    rates = [f"{len(texts) / taken:,.0f}" for taken in (peer, one, two)]
    return [name, f"{words:.0f}", *rates, f"{peer / one:.2f}x", f"{one / two:.2f}x"]


def compare_kernels() -> None:
    """On the rows that `compare` left. The sets that this processor lacks are refused."""
    runs = {
        name: ["env", f"HLD_KERNELS={name}", *detect_command(1, WORK / "speed.jsonl")]
        for name in ("avx512", "avx2", "plain")
        if subprocess.run(["env", f"HLD_KERNELS={name}", HLD, "info"], capture_output=True).stdout
    }
    times = [list(map(seconds, runs.values())) for _ in range(3)]
    medians = [statistics.median(each) for each in zip(*times, strict=True)]
    ratios = [f"{taken / medians[0]:.2f}" for taken in medians]
    print_table("Time with each set of kernels", list(runs), [ratios])


def peak_megabytes(n_rows: int) -> float:
    """Of two threads, over rows that come through a pipe."""
    lines = [json.dumps(row).encode() + b"\n" for row in corpus.rows("unseen")]
    report = WORK / "memory"
    command = ["/usr/bin/time", "-f", "%M", "-o", report, *detect_command(2, Path("-"))]
    with subprocess.Popen(
        list(map(str, command)), stdin=subprocess.PIPE, stdout=subprocess.DEVNULL
    ) as job:
        assert job.stdin
        job.stdin.writelines(lines[number % len(lines)] for number in range(n_rows))
    return int(report.read_text()) / 1000


def main() -> None:
    WORK.mkdir(parents=True, exist_ok=True)
    print("Kernels:", json.loads(hld("info", "--format=jsonl"))["kernels"])
    header = ["Texts", "Words", "fastText", "hld, 1 thread", "hld, 2 threads"]
    print_table(
        "Texts a second",
        [*header, "1 thread / fastText", "2 threads / 1"],
        [compare(name, folder) for name, folder in TEXT_SETS.items()],
    )
    compare_kernels()
    short = [seconds([HLD, "detect", corpus.ROOT / "examples" / "essay.txt"]) for _ in range(50)]
    print(f"\nOne short file: median {1000 * statistics.median(short):.1f} ms")
    for n_rows in (10_000, 1_000_000):
        print(f"Peak memory over {n_rows:,} rows: {peak_megabytes(n_rows):.0f} MB")


if __name__ == "__main__":
    main()
