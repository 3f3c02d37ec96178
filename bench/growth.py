"""Time and memory at ten times the text length, rows and training set; and for awkward texts."""

import subprocess
from collections.abc import Callable, Sequence
from itertools import cycle, islice
from pathlib import Path

import corpus
from documents import joined_to
from harness import HLD, WORK, Argument, print_table, training_rows

FOLDER = WORK / "growth"
RUNS = 3


def cost(arguments: Sequence[Argument], path: Path) -> tuple[float, float]:
    """The least processor seconds and peak megabytes of a few runs on one thread."""
    report = FOLDER / "time"
    timer: list[Argument] = ["/usr/bin/time", "-f", "%U %S %M", "-o", report]
    runs = []
    for _ in range(RUNS):
        command = [*timer, HLD, *arguments, "--quiet", "--threads=1", path]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        user, system, kilobytes = map(float, report.read_text().split())
        runs.append((user + system, kilobytes / 1000))
    return min(runs)


def growth(
    job: str, arguments: Sequence[Argument], count: int, unit: str, save: Callable[[int], Path]
) -> list[str]:
    small, large = (cost(arguments, save(n)) for n in (count, 10 * count))
    seconds = f"{small[0]:.2f} to {large[0]:.2f}"
    megabytes = f"{small[1]:.0f} to {large[1]:.0f}"
    return [job, f"{count:,} {unit}", seconds, f"{large[0] / small[0]:.1f}x", megabytes]


def saved_text(text: str) -> Path:
    corpus.write_lines(FOLDER / "text.txt", [text])
    return FOLDER / "text.txt"


def saved_rows(rows: Sequence[corpus.Row], count: int) -> Path:
    """Each starts with its number, so that none is left out as a repeat."""
    numbered = enumerate(islice(cycle(rows), count))
    path = FOLDER / "rows.jsonl"
    corpus.write(
        path, ({"text": f"{n} {row['text']}", "label": row["label"]} for n, row in numbered)
    )
    return path


def main() -> None:
    rows = list(corpus.rows("unseen"))
    texts, training = [row["text"] for row in rows], training_rows()

    def text(words: int) -> Path:
        return saved_text(joined_to(words, texts))

    def scored(count: int) -> Path:
        return saved_rows(rows, count)

    def fitted(count: int) -> Path:
        return saved_rows(training[:: len(training) // count], count)

    detect, model = ["detect", "--format=jsonl"], f"--output={FOLDER / 'model.hld'}"
    jobs = [
        ("`detect`", detect, 500_000, "words in one text", text),
        ("`detect --explain`", [*detect, "--explain"], 500_000, "words in one text", text),
        ("`detect --report`", ["detect", "--format=html"], 500_000, "words in one text", text),
        ("`detect`", detect, 10_000, "rows", scored),
        ("`detect --report`", ["detect", "--format=html"], 1000, "rows", scored),
        ("`eval`", ["eval"], 10_000, "rows", scored),
        ("`train`", ["train", model], 3000, "texts", fitted),
    ]
    header = ["Job", "Input, then ten times that", "Seconds", "Time", "Peak MB"]
    print_table("Growth", header, (growth(*job) for job in jobs))

    awkward = {
        "100 MB of prose": joined_to(17_000_000, texts)
        .encode()[:100_000_000]
        .decode(errors="ignore"),
        "10 MB without a space": "".join(joined_to(2_500_000, texts).split())[:10_000_000],
        "One word a million times": "again " * 1_000_000,
    }
    costs = ((name, cost(detect, saved_text(text))) for name, text in awkward.items())
    table = ([name, f"{seconds:.2f}", f"{megabytes:.0f}"] for name, (seconds, megabytes) in costs)
    print_table("One awkward text", ["Text", "Seconds", "Peak MB"], table)


if __name__ == "__main__":
    main()
