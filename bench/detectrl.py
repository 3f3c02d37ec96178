"""The HLD paper's five settings on DetectRL, with `fast` trained on each set by default options."""

import time
from statistics import mean

import paper
from harness import WORK, hld, print_table
from trials import measure


def seconds_to_train(name: str) -> float:
    start = time.perf_counter()
    hld("train", "--quiet", "--output", WORK / "timed.hld", paper.training_set(name))
    return time.perf_counter() - start


def main() -> None:
    rows = []
    for setting, pairs in paper.SETTINGS.items():
        scores = [measure("fast", pair) for pair in pairs]
        published = mean(paper.AUROC[pair] for pair in pairs)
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
    slowest = max(map(seconds_to_train, [*paper.DOMAINS, *paper.LLMS, "direct"]))
    print(f"\nSlowest training: {slowest:.1f} s")


if __name__ == "__main__":
    main()
