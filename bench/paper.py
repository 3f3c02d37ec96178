"""DetectRL's sets, and the figures that the HLD paper prints for its own method."""

from pathlib import Path

import corpus

DOMAINS = ["arxiv", "xsum", "writing", "review"]
LLMS = ["gpt35", "claude", "palm2", "llama2"]
ATTACKS = ["direct", "paraphrase", "perturbation", "mixing"]

Pair = tuple[str, str]  # A training set and a test set.


def others(names: list[str]) -> list[Pair]:
    return [(a, b) for a in names for b in names if a != b]


SETTINGS = {
    "In domain": [(name, name) for name in DOMAINS],
    "Per LLM": [(name, name) for name in LLMS],
    "Cross-domain": others(DOMAINS),
    "Cross-LLM": others(LLMS),
    "Attacks": [("direct", name) for name in ATTACKS],
}


def by_pair(settings: dict[str, str]) -> dict[Pair, float]:
    return {
        pair: float(figure)
        for setting, figures in settings.items()
        for pair, figure in zip(SETTINGS[setting], figures.split(), strict=True)
    }


# Tables 1, 9, 10 and 3.
AUROC = by_pair(
    {
        "In domain": "99.45 99.41 99.68 99.84",
        "Per LLM": "99.74 99.48 97.87 99.38",
        "Cross-domain": "88.89 79.40 91.54 90.34 86.86 89.92 87.94 93.82 95.79 89.42 93.65 96.42",
        "Cross-LLM": "90.42 89.31 97.65 98.86 90.80 95.77 99.61 93.64 98.60 99.71 94.78 95.66",
        "Attacks": "98.91 97.04 98.77 96.69",
    }
)

# Tables 8 and 3.
F1 = by_pair(
    {
        "In domain": "97.31 97.29 98.11 98.70",
        "Per LLM": "98.40 97.01 93.06 97.09",
        "Attacks": "96.39 93.05 95.80 91.89",
    }
)

# Table 4, by the level left out: AUROC and F1 on each domain, trained on arxiv.
ABLATION = {
    "none": [(99.45, 97.31), (88.89, 81.47), (79.40, 71.90), (91.54, 83.90)],
    "word": [(98.89, 95.80), (87.57, 79.61), (77.80, 69.34), (84.43, 79.68)],
    "pos": [(99.15, 96.63), (85.45, 78.91), (75.21, 72.99), (88.10, 81.41)],
    "dep": [(99.19, 96.89), (87.16, 80.87), (75.58, 68.30), (90.05, 81.49)],
    "semantic": [(99.10, 96.41), (88.29, 80.98), (76.24, 68.11), (87.31, 80.26)],
}


def training_set(name: str) -> Path:
    return corpus.DATA / "detectrl" / "train" / f"{name}.jsonl.zst"


def test_set(name: str) -> Path:
    return corpus.DATA / "detectrl" / "test" / f"{name}.jsonl.zst"
