"""How far int8 arithmetic moves `--method hld`'s AUROC, beside how far another seed does."""

from harness import print_table
from trials import measure

PAIR = ("arxiv", "arxiv")
SETTINGS = {"fp32": ["--precision=fp32"], "int8": [], "int8, another seed": ["--seed=1"]}


def main() -> None:
    figures = [f"{measure('hld', PAIR, 'auroc', *options):.2f}" for options in SETTINGS.values()]
    print_table("AUROC on arxiv", list(SETTINGS), [figures])


if __name__ == "__main__":
    main()
