"""How far int8 arithmetic moves `--method hld`'s AUROC, beside how far another seed does."""

import paper
from harness import print_table
from trials import measure

PAIRS = [("arxiv", "arxiv"), ("arxiv", "review")]
SETTINGS = {"fp32": ["--precision=fp32"], "int8": [], "int8, another seed": ["--seed=1"]}


def main() -> None:
    table = [
        [", ".join(pair), *(f"{measure('hld', pair, 'auroc', *o):.2f}" for o in SETTINGS.values())]
        for pair in PAIRS
    ]
    print_table("AUROC", ["Trained, tested", *SETTINGS], table)


if __name__ == "__main__":
    main()
