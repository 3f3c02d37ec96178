"""What each level adds: `fast` trained again without it, and with it alone."""

from statistics import mean

import corpus
import detectrl
from harness import LEVELS, WORK, hld, hld_rows, print_table, training_file


def measure(name: str, levels: list[str]) -> list[str]:
    option = "--levels=" + ",".join(levels)
    for domain in detectrl.DOMAINS:
        detectrl.train(domain, option)
    cross_domain = mean(detectrl.auroc(*pair) for pair in detectrl.CROSS_DOMAIN)

    model = WORK / "ablation.hld"
    hld("train", "--quiet", option, "--weight-field=weight", "--output", model, training_file())
    (unseen,) = hld_rows("eval", "--model", model, corpus.DATA / "unseen")
    shares = [100 * unseen[key]["value"] for key in ("auroc", "caught_at_1", "caught_at_0.1")]
    return [name, f"{cross_domain:.2f}", f"{shares[0]:.2f}", f"{shares[1]:.1f}", f"{shares[2]:.1f}"]


def main() -> None:
    choices = {"All four": LEVELS}
    choices |= {f"Without {level}": [x for x in LEVELS if x != level] for level in LEVELS}
    choices |= {f"Only {level}": [level] for level in LEVELS}
    header = ["Levels", "DetectRL cross-domain AUROC", "Unseen AUROC", "Caught at 1%", "At 0.1%"]
    print_table("Ablation", header, [measure(*choice) for choice in choices.items()])


if __name__ == "__main__":
    main()
