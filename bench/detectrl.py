"""The HLD paper's five settings on DetectRL, with `fast` trained on each set by default options."""

import time
from pathlib import Path
from statistics import mean

import corpus
from harness import WORK, hld, hld_rows, print_table

DOMAINS = ["arxiv", "xsum", "writing", "review"]
LLMS = ["gpt35", "claude", "palm2", "llama2"]
ATTACKS = ["direct", "paraphrase", "perturbation", "mixing"]
CROSS_DOMAIN = [(a, b) for a in DOMAINS for b in DOMAINS if a != b]

# Each setting's pairs of training and test set, and the paper's mean AUROC.
SETTINGS = {
    "In domain": ([(name, name) for name in DOMAINS], 99.60),
    "Per LLM": ([(name, name) for name in LLMS], 99.12),
    "Cross-domain": (CROSS_DOMAIN, 90.33),
    "Cross-LLM": ([(a, b) for a in LLMS for b in LLMS if a != b], 95.40),
    "Attacks": ([("direct", name) for name in ATTACKS], 97.85),
}


def model_of(training_set: str) -> Path:
    return WORK / f"detectrl-{training_set}.hld"


def train(training_set: str, *options: str) -> float:
    """Returns the seconds taken."""
    WORK.mkdir(parents=True, exist_ok=True)
    data = corpus.DATA / "detectrl" / "train" / f"{training_set}.jsonl.zst"
    start = time.perf_counter()
    hld("train", "--quiet", *options, "--output", model_of(training_set), data)
    return time.perf_counter() - start


def auroc(training_set: str, test_set: str) -> float:
    data = corpus.DATA / "detectrl" / "test" / f"{test_set}.jsonl.zst"
    value: float = hld_rows("eval", "--model", model_of(training_set), data)[0]["auroc"]["value"]
    return 100 * value


def main() -> None:
    slowest = max(train(name) for name in [*DOMAINS, *LLMS, "direct"])
    rows = []
    for setting, (pairs, published) in SETTINGS.items():
        scores = [auroc(*pair) for pair in pairs]
        error_left = (100 - mean(scores)) / (100 - published)
        extremes = f"{min(scores):.2f}-{max(scores):.2f}"
        rows.append(
            [setting, f"{published:.2f}", f"{mean(scores):.2f}", extremes, f"{error_left:.2f}"]
        )
    header = [
        "Setting",
        "Published HLD",
        "fast",
        "fast, worst-best pair",
        "Error / published error",
    ]
    print_table("Mean AUROC on DetectRL", header, rows)
    print(f"\nSlowest training: {slowest:.1f} s")


if __name__ == "__main__":
    main()
