"""The HLD paper's Tables 1 to 4 and 8 to 10, beside `--method hld` and `--method fast`."""

from statistics import mean

import paper
from harness import LEVELS, print_table
from paper import Pair
from trials import measure

METHODS = ["hld", "fast"]


def print_figures(title: str, header: list[str], rows: dict[str, list[float]]) -> None:
    rows["Mean"] = [mean(column) for column in zip(*rows.values(), strict=True)]
    table = [[name, *(f"{figure:.2f}" for figure in row)] for name, row in rows.items()]
    print_table(title, header, table)


def print_setting(title: str, pairs: list[Pair]) -> None:
    header = ["Trained, tested", "Paper AUROC", *METHODS]
    if pairs[0] in paper.F1:
        header += ["Paper F1", *METHODS, *(f"{method}, at --fpr 0.01" for method in METHODS)]
    rows = {}
    for pair in pairs:
        row = [paper.AUROC[pair], *(measure(method, pair) for method in METHODS)]
        if pair in paper.F1:
            row.append(paper.F1[pair])
            row += [measure(method, pair, name) for name in ("best_f1", "f1") for method in METHODS]
        rows[", ".join(dict.fromkeys(pair))] = row
    print_figures(title, header, rows)


def print_ablation() -> None:
    table = []
    for left_out, published in paper.ABLATION.items():
        kept = ",".join(level for level in LEVELS if level != left_out)
        options = [f"--levels={kept}"] if left_out in LEVELS else []
        table.append([left_out, "paper", *(f"{auroc:.2f} / {f1:.2f}" for auroc, f1 in published)])
        for method in METHODS:
            cells = [
                " / ".join(
                    f"{measure(method, ('arxiv', domain), name, *options):.2f}"
                    for name in ("auroc", "best_f1")
                )
                for domain in paper.DOMAINS
            ]
            table.append(["", method, *cells])
    print_table("Table 4: AUROC / F1", ["Level left out", "", *paper.DOMAINS], table)


def main() -> None:
    titles = {
        "In domain": "Tables 1 and 8: domains",
        "Per LLM": "Tables 1 and 8: LLMs",
        "Cross-domain": "Tables 2 and 9: across domains",
        "Cross-LLM": "Tables 2 and 10: across LLMs",
        "Attacks": "Table 3: attacks",
    }
    for setting, title in titles.items():
        print_setting(title, paper.SETTINGS[setting])
    print_ablation()


if __name__ == "__main__":
    main()
