"""The shipped deep model and its cascade on corpora that they never saw, beside the fast one.

The encoder's results are kept in the annotation cache, so an interrupted run resumes.
"""

import sys
from collections.abc import Callable
from functools import cache

import corpus
import passages
from corpus import Row
from harness import LEVELS, detect, hld_rows, percent, print_table
from unseen import UNSEEN, print_edited, print_short, print_verdicts, ranking

MODELS = {
    "fast": [],
    "deep": ["--deep", "--cache-size=4"],
    "cascade": ["--cascade", "--cache-size=4"],
}
TWO_CLASS = ["adadetectgpt", "flair-reviews", "segmentation"]
RANKING = ["AUROC", "Caught at 1%", "At 0.1%"]
SEARCHED_DOCUMENTS = 400
LONG_DOCUMENTS = {3000: 1200, 10_000: 100}


@cache
def unseen_rows() -> list[Row]:
    return list(corpus.rows("unseen"))


def print_scores() -> None:
    keys = {"auroc": 2, "caught_at_1": 1, "caught_at_0.1": 1}
    keys |= {"machine_flagged": 1, "human_flagged": 2, "not_assessed": 1}
    lines = {
        name: hld_rows("eval", "--by=source", *options, UNSEEN) for name, options in MODELS.items()
    }
    print_table(
        "All the unseen corpora",
        ["Model", *RANKING, "Machine texts flagged", "Human texts flagged", "Not assessed"],
        [
            [own[0]["model"], *(percent(own[0][key], places) for key, places in keys.items())]
            for own in lines.values()
        ],
    )
    print_verdicts("Corpus, deep", lines["deep"])
    print_verdicts("Corpus, cascade", lines["cascade"])


def print_parts() -> None:
    """Each is the sum of some levels of the deep model's own results, which `eval` does not give.

    After `print_scores`, the encoder's come from the cache.
    """
    results = detect((row["text"] for row in unseen_rows()), *MODELS["deep"])
    parts = {"All five levels": [*LEVELS, "encoder"], "The fast levels": LEVELS}
    parts |= {"The encoder": ["encoder"]}
    table = []
    for source in ["all", *TWO_CLASS]:
        pairs = zip(unseen_rows(), results, strict=True)
        chosen = [(row, found) for row, found in pairs if source in ("all", row["source"])]
        for name, levels in parts.items():
            scores = [sum(found["levels"][level] for level in levels) for _, found in chosen]
            table.append([source, name, *ranking([row for row, _ in chosen], scores)])
    print_table("What each part adds", ["Corpus", "Part", *RANKING], table)


def print_passages() -> None:
    rows = unseen_rows()
    print_table(
        f"{passages.PASSAGE_WORDS} machine words in {passages.HOST_WORDS:,} human ones",
        ["Model", "Documents", "Found", "Share of the marked text that is the machine's"],
        [
            [name, *passages.measure_search(rows, SEARCHED_DOCUMENTS, *options)]
            for name, options in MODELS.items()
        ],
    )
    print_table(
        "Wholly human documents",
        ["Model", "Words", "Documents", "Flagged", "Percent"],
        [
            [name, *line]
            for name, options in MODELS.items()
            for line in passages.measure_false_flags(rows, LONG_DOCUMENTS, *options)
        ],
    )


SECTIONS: dict[str, Callable[[], None]] = {
    "scores": print_scores,
    "parts": print_parts,
    "passages": print_passages,
    "edited": lambda: print_edited("--deep"),
    "short": lambda: print_short("--deep"),
}

if __name__ == "__main__":
    for section in sys.argv[1:] or SECTIONS:
        SECTIONS[section]()
