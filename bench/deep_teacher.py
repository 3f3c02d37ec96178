"""Whether the deep model's encoder can teach `fast`, judged on training sources that neither saw.

The teacher is the encoder alone, since the model's other levels have seen every source. It
grades texts of sources that it learnt from, as any teacher of the shipped model would.
"""

import math
import random
from collections.abc import Callable

import corpus
from corpus import Row
from harness import WORK, detect, hld, hld_rows, percent, print_table, training_rows

HELD_OUT = corpus.held_out_of_deep()
TAUGHT_TEXTS, LONGEST = 10_000, 250

# From a row's label, and the teacher's probability of that label: new labels, and their weights.
Lesson = Callable[[str, float], tuple[str, float]]
OTHER = {"human": "machine", "machine": "human"}
LESSONS: dict[str, Lesson] = {
    "None": lambda label, _: (label, 1),
    "Rows count as far as it agrees": lambda label, agrees: (label, agrees),
    "Rows that it finds hard count more": lambda label, agrees: (label, 1 + 4 * (1 - agrees)),
    "Its labels, by its confidence": lambda label, agrees: (
        label if agrees > 1 / 2 else OTHER[label],
        abs(2 * agrees - 1),
    ),
}


def agreements(rows: list[Row]) -> list[float]:
    found = detect((row["text"] for row in rows), "--deep", "--explain", "--cache-size=4")
    signs = (1 if row["label"] == "machine" else -1 for row in rows)
    pairs = zip(signs, found, strict=True)
    return [1 / (1 + math.exp(-sign * result["features"]["encoder"])) for sign, result in pairs]


def main() -> None:
    rows = training_rows()
    corpus.write(WORK / "left-out.jsonl", (row for row in rows if row["source"] in HELD_OUT))
    sample = random.Random(0).sample([r for r in rows if r["source"] not in HELD_OUT], TAUGHT_TEXTS)
    sample = [row | {"text": " ".join(row["text"].split()[:LONGEST])} for row in sample]
    pairs = list(zip(sample, agreements(sample), strict=True))
    student, table = WORK / "student.hld", []
    for name, lesson in LESSONS.items():
        taught = ((row, *lesson(row["label"], agrees)) for row, agrees in pairs)
        corpus.write(
            WORK / "taught.jsonl",
            (r | {"label": label, "weight": r["weight"] * (w + 0.01)} for r, label, w in taught),
        )
        hld("train", "--quiet", "--weight-field=weight", "--output", student, WORK / "taught.jsonl")
        (found,) = hld_rows("eval", "--model", student, WORK / "left-out.jsonl")
        table.append([name, percent(found["auroc"], 2), percent(found["caught_at_1"])])
    print_table(
        f"fast, fitted to {TAUGHT_TEXTS:,} texts", ["Lesson", "AUROC", "Caught at 1%"], table
    )


if __name__ == "__main__":
    main()
