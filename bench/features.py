"""Every feature through the command, C, Python and HTTP, on one thread, beside its fastest peer."""

import argparse
import logging
import re

from cases import FOLDER, INTERFACES, cells, measure
from format_cases import format_cases, to_text, to_verdicts
from harness import print_table
from method_cases import method_cases


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "pattern", nargs="?", default="", help="only the rows whose 'title: feature' it matches"
    )
    parser.add_argument(
        "--texts", default="unseen", help="the folder of the data; tune speed on another than this"
    )
    arguments = parser.parse_args()
    FOLDER.mkdir(parents=True, exist_ok=True)
    logging.getLogger("hld").setLevel(logging.ERROR)
    folder = arguments.texts
    tables = [
        ("Methods", method_cases(folder), INTERFACES),
        (
            "From a file to its verdicts",
            format_cases(folder, to_verdicts),
            ["Command", "C", "HTTP"],
        ),
        ("Reading alone", format_cases(folder, to_text), ["C"]),
    ]
    for title, cases, interfaces in tables:
        chosen = [c for c in cases if re.search(arguments.pattern, f"{title}: {c.feature}")]
        rows = (
            [case.feature, size, *cells(times, interfaces)]
            for case in chosen
            for size, times in measure(case).items()
        )
        if chosen:
            print_table(title, ["Feature", "Input", *interfaces, "Fastest peer"], rows)


if __name__ == "__main__":
    main()
