"""What a language model's statistics would add to the shipped deep model.

They could only help where it is unsure, and are too slow to find for all the rest. Two logistic
regressions, with and without them, are fitted on training sources that neither of its parts saw.
"""

import random
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import corpus
from corpus import Row
from harness import WORK, detect, hld, print_table, training_rows

LM = "distilbert/distilgpt2"
STATISTICS = ["log-probability", "entropy", "lrr"]
TEXTS_OF_A_CLASS, UNSURE_SCORE = 300, 2.5


def unsure(rows: list[Row], fast_model: str | Path) -> list[Row]:
    """As many of each class, with the fast model's score."""
    found = detect((row["text"] for row in rows), "--model", fast_model)
    scored = [row | {"fast": result["score"]} for row, result in zip(rows, found, strict=True)]
    random.Random(0).shuffle(scored)
    scored = [row for row in scored if abs(row["fast"] - 1) < UNSURE_SCORE]
    classes = ([row for row in scored if row["label"] == label] for label in ("human", "machine"))
    return [row for own in classes for row in own[:TEXTS_OF_A_CLASS]]


def features(rows: list[Row]) -> NDArray[np.float64]:
    """The fast score, the encoder's, and then the statistics."""
    models = {"encoder": "en-deep"} | {name: str(WORK / f"{name}.hld") for name in STATISTICS}
    columns = [[row["fast"] for row in rows]]
    for level, model in models.items():
        found = detect(
            (row["text"] for row in rows), "--model", model, "--explain", "--cache-size=4"
        )
        columns.append([result["features"][level] for result in found])
    return np.array(columns).T


def main() -> None:
    rows, held_out = training_rows(), corpus.held_out_of_deep()
    corpus.write(WORK / "seen.jsonl", (row for row in rows if row["source"] not in held_out))
    fast = WORK / "seen.hld"
    hld("train", "--quiet", "--weight-field=weight", "--output", fast, WORK / "seen.jsonl")
    fitted = unsure([row for row in rows if row["source"] in held_out], fast)
    tested = unsure(list(corpus.rows("unseen")), "en-fast")

    hld("pull", "--quiet", LM)
    corpus.write(WORK / "few.jsonl", fitted[:25] + fitted[-25:])
    for name in STATISTICS:
        options = [f"--method={name}", f"--lm={LM}", f"--output={WORK / name}.hld"]
        hld("train", "--quiet", *options, WORK / "few.jsonl")
    sets = [(features(own), [r["label"] == "machine" for r in own]) for own in (fitted, tested)]
    table = []
    for name, count in {"fast": 1, "and the encoder": 2, f"and {LM}": 2 + len(STATISTICS)}.items():
        line = make_pipeline(StandardScaler(), LogisticRegression())
        line.fit(sets[0][0][:, :count], sets[0][1])
        areas = (roc_auc_score(y, line.decision_function(x[:, :count])) for x, y in sets)
        table.append([name, *(f"{100 * area:.1f}" for area in areas)])
    header = ["Parts", f"The {len(fitted)} texts fitted on", f"{len(tested)} unseen texts"]
    print_table("AUROC among texts that fast is unsure of", header, table)


if __name__ == "__main__":
    main()
