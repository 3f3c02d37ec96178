"""The MHFD paper's Tables 1 to 4 and its robustness test. An interrupted run resumes.

As in the paper, a text counts as a machine's where its probability is over a half, whatever its
length. That is not hld's verdict, which has a far stricter threshold.
"""

import math
import random
from collections.abc import Callable
from statistics import mean

import corpus
import hc3
import paper
from corpus import Row
from harness import print_table
from torch_models import ROBERTA

ZERO_SHOT = [
    "log-probability",
    "log-rank",
    "entropy",
    "gltr",
    "lrr",
    "fast-detectgpt",
    "binoculars",
]
PUBLISHED = {"MHFD": 90.3, "BERT detector": 89.84, "gltr": 89.12}
PUBLISHED |= {"log-probability": 87.64, "log-rank": 88.96, "entropy": 68.52}
GROUPS = ["semantic", "syntactic", "statistical"]
FROZEN = ["--method=mhfd", f"--encoder={ROBERTA}", "--freeze=12"]
ABLATIONS = {
    "Semantic only": ["--levels=semantic"],
    "Syntactic only": ["--levels=syntactic"],
    "Statistical only": ["--levels=statistical"],
    "Semantic + syntactic": ["--levels=semantic,syntactic"],
    "Semantic + statistical": ["--levels=semantic,statistical"],
    "Syntactic + statistical": ["--levels=syntactic,statistical"],
    "All, averaged": ["--fusion=mean"],
    "All, with attention and gates": [],
    "The same, with --keep-lengths": ["--keep-lengths"],
}
ATTACKED_TEXTS = 160
EVERY = 6  # Binoculars fits its line to every sixth pair, since it shares no cached results.


def is_right(row: Row) -> bool:
    return bool((row["score"] > 0) == (row["label"] == "machine"))


def accuracy(rows: list[Row]) -> float:
    return 100 * mean(map(is_right, rows))


def with_interval(rows: list[Row]) -> str:
    """Wilson's, at 95%."""
    n, share, z = len(rows), accuracy(rows) / 100, 1.96
    reach = z * math.sqrt(share * (1 - share) / n + (z / (2 * n)) ** 2)
    low, high = ((share + z * z / (2 * n) + side) / (1 + z * z / n) for side in (-reach, reach))
    return f"{100 * share:.1f} ({100 * low:.1f}-{100 * high:.1f})"


def auroc(rows: list[Row]) -> float:
    humans = [row["score"] for row in rows if row["label"] == "human"]
    machines = [row["score"] for row in rows if row["label"] == "machine"]
    return 100 * mean(float((m > h) + (m == h) / 2) for m in machines for h in humans)


def by_word_count(training: list[Row], tested: list[Row]) -> list[Row]:
    """Calls a text a machine's over the length that is right most often in training."""

    def scored(rows: list[Row], limit: float) -> list[Row]:
        return [row | {"score": len(row["text"].split()) - limit} for row in rows]

    best = max(range(hc3.LEAST_WORDS, 300), key=lambda limit: accuracy(scored(training, limit)))
    return scored(tested, best)


def outcome(options: list[str], field: str = "") -> list[Row]:
    training, tested = hc3.split(field)
    if "--method=binoculars" in options:
        training = [row for number, row in enumerate(training) if number // 2 % EVERY == 0]
    return hc3.results(hc3.trained(options, training), tested)


def in_domain() -> None:
    found = {name: outcome(options) for name, options in hc3.TUNED.items()}
    found |= {name: outcome([f"--method={name}"]) for name in ZERO_SHOT}
    found["Word count"] = by_word_count(*hc3.split())
    table = []
    for name, rows in found.items():
        flagged = [row for row in rows if row["score"] > 0]
        machines = [row for row in rows if row["label"] == "machine"]
        figures = [f"{figure:.1f}" for figure in (accuracy(flagged), accuracy(machines))]
        table.append(
            [name, with_interval(rows), *figures, f"{auroc(rows):.2f}", PUBLISHED.get(name, "")]
        )
    print_table(
        f"Table 1: trained on {len(hc3.split()[0])} texts, of which the tuned models hold out a "
        f"fifth and Binoculars takes a sixth, and tested on {len(hc3.split()[1])}. MHFD has "
        f"{ROBERTA}; in all three encoders, the lowest {hc3.FROZEN_LAYERS} layers are frozen",
        ["", "Accuracy", "Precision", "Recall", "AUROC", "Published accuracy"],
        table,
    )


def across_fields() -> None:
    methods: dict[str, Callable[[str], list[Row]]] = {
        "MHFD": lambda field: outcome(hc3.TUNED["MHFD"], field),
        "log-probability": lambda field: outcome(["--method=log-probability"], field),
        "gltr": lambda field: outcome(["--method=gltr"], field),
        "Word count": lambda field: by_word_count(*hc3.split(field)),
    }
    table = []
    for name, method in methods.items():
        each = [method(field) for field in hc3.FIELDS]
        figures = [f"{accuracy(rows):.1f}" for rows in each]
        pooled = with_interval([row for rows in each for row in rows])
        table.append([name, *figures, pooled, f"{mean(map(auroc, each)):.2f}"])
    header = ["", *hc3.FIELDS, "Mean", "Mean AUROC"]
    print_table("Table 2: accuracy on one field, trained on the other two", header, table)


def ablation() -> None:
    table = []
    for name, options in ABLATIONS.items():
        within, *across = (outcome(FROZEN + options, field) for field in ["", *hc3.FIELDS])
        pooled = with_interval([row for rows in across for row in rows])
        table.append([name, with_interval(within), pooled, f"{mean(map(auroc, across)):.2f}"])
    header = ["", "In domain", "Across fields", "AUROC across fields"]
    print_table("Table 3: accuracy with the encoder frozen", header, table)


def attacked(name: str, attack: str) -> list[Row]:
    rows, rng = corpus.read(paper.test_set(attack)), random.Random(0)
    classes = ([row for row in rows if row["label"] == label] for label in ("human", "machine"))
    sample = [row for of_class in classes for row in rng.sample(of_class, ATTACKED_TEXTS // 2)]
    return hc3.results(hc3.trained(hc3.TUNED[name], hc3.split()[0]), sample)


def robustness() -> None:
    table = []
    for name in hc3.TUNED:
        each = [attacked(name, attack) for attack in paper.ATTACKS]
        table.append([name, *(f"{accuracy(rows):.1f} / {auroc(rows):.1f}" for rows in each)])
    title = (
        f"Accuracy / AUROC of the models of Table 1 on {ATTACKED_TEXTS} texts of each DetectRL set"
    )
    print_table(title, ["", *paper.ATTACKS], table)


def importances() -> None:
    def shares(row: Row) -> list[float]:
        sizes = [abs(row["levels"][group]) for group in GROUPS]
        return [size / sum(sizes) for size in sizes] + [row["attention"][group] for group in GROUPS]

    rows = outcome(hc3.TUNED["MHFD"]) + attacked("MHFD", "direct")
    table = []
    for domain in [*dict.fromkeys(row["domain"] for row in rows), "all"]:
        each = [shares(row) for row in rows if domain in {row["domain"], "all"}]
        means = [f"{100 * mean(column):.0f}" for column in zip(*each, strict=True)]
        table.append([domain, len(each), " / ".join(means[:3]), " / ".join(means[3:])])
    title = "Table 4: each group's share in %, as semantic / syntactic / statistical"
    print_table(title, ["", "Texts", "Of the Shapley values", "Of attention"], table)


if __name__ == "__main__":
    for experiment in (in_domain, across_fields, robustness, importances, ablation):
        experiment()
