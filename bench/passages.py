"""Long human documents with and without a machine's passage, and the boundaries of mixed texts."""

import random
import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from statistics import median

import corpus
from corpus import Row
from harness import Argument, detect, is_flagged, print_table

Texts = tuple[str, ...]

HOST_WORDS = 3000
PASSAGE_WORDS = 300
TRIALS = 2000
LENGTHS = {3000: 2000, 10_000: 1000, 30_000: 500}


def by_source(rows: Iterable[Row], label: str) -> dict[str, Texts]:
    """Each source's texts, with those of one group side by side."""
    texts = defaultdict(list)
    for row in sorted(rows, key=lambda row: row["group"]):
        if row["label"] == label:
            texts[row["source"]].append(row["text"])
    return {source: tuple(own) for source, own in texts.items()}


@cache
def word_count(texts: Texts) -> int:
    return sum(len(text.split()) for text in texts)


def joined(rng: random.Random, sources: dict[str, Texts], words: int) -> list[str]:
    """Consecutive texts of one source that reach `words`. Documents overlap one another."""
    large = [texts for texts in sources.values() if word_count(texts) >= words]
    (texts,) = rng.choices(large, [len(texts) for texts in large])
    parts: list[str] = []
    start = rng.randrange(len(texts))
    while words > 0:
        parts.append(texts[(start + len(parts)) % len(texts)])
        words -= len(parts[-1].split())
    return parts


def first_words(text: str, count: int) -> str:
    return text[: list(re.finditer(r"\S+", text))[count - 1].end()]


def covered(result: Row, start: int, end: int) -> float:
    overlaps = (min(end, span["end"]) - max(start, span["start"]) for span in result["spans"])
    return float(sum(max(0, overlap) for overlap in overlaps) / (end - start))


def measure_search(rows: list[Row], trials: int, *options: Argument) -> list[object]:
    """A passage counts as found when the spans cover at least half of it."""
    rng = random.Random(0)
    humans = by_source(rows, "human")
    machines = [
        r["text"]
        for r in rows
        if r["label"] == "machine" and len(r["text"].split()) >= PASSAGE_WORDS
    ]
    texts, places = [], []
    for _ in range(trials):
        parts = joined(rng, humans, HOST_WORDS)
        cut = rng.randint(0, len(parts))
        before = "".join(part + "\n\n" for part in parts[:cut])
        passage = first_words(rng.choice(machines), PASSAGE_WORDS)
        texts.append(before + passage + "".join("\n\n" + part for part in parts[cut:]))
        places.append((len(before), len(before) + len(passage)))
    results = detect(texts, *options)
    found = [
        (r, *place) for r, place in zip(results, places, strict=True) if covered(r, *place) >= 0.5
    ]
    marked = sum(span["end"] - span["start"] for r, _, _ in found for span in r["spans"])
    right = sum(covered(r, start, end) * (end - start) for r, start, end in found)
    return [trials, f"{100 * len(found) / trials:.1f}", f"{100 * right / max(marked, 1):.1f}"]


def measure_false_flags(
    rows: list[Row], lengths: dict[int, int], *options: Argument
) -> list[list[object]]:
    rng = random.Random(1)
    humans = by_source(rows, "human")
    table: list[list[object]] = []
    for words, count in lengths.items():
        results = detect(("\n\n".join(joined(rng, humans, words)) for _ in range(count)), *options)
        flagged = sum(map(is_flagged, results))
        table.append([f"{words:,}", count, flagged, f"{100 * flagged / count:.2f}"])
    return table


def measure_boundaries(name: str, rows: list[Row], *options: Argument) -> list[object]:
    """The words between where the machine's part starts and where the first span does."""
    errors, verdicts = [], []
    for row, result in zip(rows, detect((row["text"] for row in rows), *options), strict=True):
        verdicts.append(result["verdict"])
        if result["spans"]:
            truth = min(start for start, _, label in row["spans"] if label == "machine")
            low, high = sorted([truth, result["spans"][0]["start"]])
            errors.append(len(row["text"][low:high].split()))
    shares = [f"{100 * verdicts.count(v) / len(rows):.1f}" for v in ("mixed", "machine")]
    return [name, len(rows), *shares, f"{median(errors):.0f}" if errors else "-"]


def main() -> None:
    rows = list(corpus.rows("unseen"))
    print_table(
        f"{PASSAGE_WORDS} machine words in {HOST_WORDS:,} human ones",
        ["Documents", "Found", "Share of the marked text that is the machine's"],
        [measure_search(rows, TRIALS)],
    )
    header = ["Words", "Documents", "Flagged", "Percent"]
    print_table("Wholly human documents", header, measure_false_flags(rows, LENGTHS))
    print_table(
        "A human opening and a machine's continuation",
        ["Corpus", "Texts", "mixed", "machine", "Median boundary error of those flagged, in words"],
        [measure_boundaries(p.name.split(".")[0], corpus.read(p)) for p in corpus.files("mixed")],
    )


if __name__ == "__main__":
    main()
