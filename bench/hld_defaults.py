"""Chooses what the HLD paper leaves open, on training corpora that DetectRL has no part in.

Each setting is tried on its level alone, within each corpus and from each corpus to the others.
"""

import random
from pathlib import Path
from statistics import mean

import corpus
from harness import print_table
from prepare_training import clean, is_usable
from trials import Trial, discard_models, saved

CORPORA = ["hc3", "imbd", "l2r"]
GROUPS_FITTED, GROUPS_TESTED = 600, 250
MOST_WORDS = 200

SMOOTHINGS = [""] + [f"--smoothing={value}" for value in (1, 0.1, 0.01, 0.001, 0.0001, 0.00001)]
SETTINGS = {
    "word": SMOOTHINGS,
    "pos": [f"--tags={tags} {option}" for tags in ("universal", "penn") for option in SMOOTHINGS],
    "dep": SMOOTHINGS,
    "semantic": [
        f"--kernel={kernel} --context-temperature={context} --target-temperature={target}"
        for kernel in ("softmax", "unnormalised", "joint")
        for context, target in ((0.1, 0.1), (0.1, 1), (1, 0.1), (0.02, 0.1))
    ],
}


def split(name: str) -> tuple[Path, Path]:
    """A human and a machine text from each of some groups to fit, and of others to test."""
    rows = corpus.read(corpus.DATA / "train" / f"{name}.jsonl.zst")
    random.Random(0).shuffle(rows)
    originals = {row["group"]: row["text"] for row in rows if row["label"] == "human"}
    groups: dict[str, dict[str, corpus.Row]] = {}
    for row in rows:
        if is_usable(row, originals):
            text = clean(" ".join(row["text"].split(" ")[:MOST_WORDS]))
            groups.setdefault(row["group"], {})[row["label"]] = row | {"text": text}
    paired = [row for group in groups.values() if len(group) == 2 for row in group.values()]
    tested = 2 * GROUPS_TESTED
    return saved(paired[tested:][: 2 * GROUPS_FITTED]), saved(paired[:tested])


def main() -> None:
    splits = [split(name) for name in CORPORA]
    for level, settings in SETTINGS.items():
        table = []
        for setting in settings:
            options = (f"--levels={level}", "--trials=1", *setting.split())
            figures: dict[bool, list[float]] = {True: [], False: []}
            for fitted, own in splits:
                for _, test in splits:
                    figures[test == own].append(Trial("hld", fitted, options).figure(test))
            discard_models()
            table.append(
                [setting or "default", f"{mean(figures[True]):.1f}", f"{mean(figures[False]):.1f}"]
            )
        print_table(f"Mean AUROC of {level} alone", ["Setting", "Within", "Across"], table)


if __name__ == "__main__":
    main()
