"""What each level adds: `fast` trained again without it, and with it alone."""

from pathlib import Path
from statistics import mean

import corpus
import paper
from harness import LEVELS, print_table, training_file
from trials import Trial, measure, saved


def row(name: str, levels: list[str], unseen: Path) -> list[str]:
    option = "--levels=" + ",".join(levels)
    pairs = paper.SETTINGS["Cross-domain"]
    cross_domain = mean(measure("fast", pair, "auroc", option) for pair in pairs)
    trial = Trial("fast", training_file(), (option, "--weight-field=weight"))
    shares = [trial.figure(unseen, key) for key in ("auroc", "caught_at_1", "caught_at_0.1")]
    return [name, f"{cross_domain:.2f}", f"{shares[0]:.2f}", f"{shares[1]:.1f}", f"{shares[2]:.1f}"]


def main() -> None:
    choices = {"All four": LEVELS}
    choices |= {f"Without {level}": [x for x in LEVELS if x != level] for level in LEVELS}
    choices |= {f"Only {level}": [level] for level in LEVELS}
    header = ["Levels", "DetectRL cross-domain AUROC", "Unseen AUROC", "Caught at 1%", "At 0.1%"]
    unseen = saved(corpus.rows("unseen"))
    print_table("Ablation", header, [row(*choice, unseen) for choice in choices.items()])


if __name__ == "__main__":
    main()
