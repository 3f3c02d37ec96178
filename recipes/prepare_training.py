"""Selects and cleans the training corpora for the shipped English model.

What gives a label away without being authorship is removed from both classes, and each row gets a
`source` to hold out by and a `weight`.
"""

import random
import re
from collections import Counter

import corpus
from corpus import Row

# Corpora that share originals, prompts or authors are held out together.
FAMILIES = {
    "biscope-yelp": "l2r",
    "fastdetectgpt": "evobench",
    "imbd": "evobench",
    "reviews-f1000": "papers-f1000",
    "summaries-squality": "fiction-scifi",
    "slopscore-open": "slopscore",
    "onyx-research": "deepresearch-bench",
    "openstax-humanities": "openstax-business",
    "wikipedia": "wikipedia-dump",
    "biscope-arxiv": "l2r",
}

# A text counts as a machine's only if it keeps at most this share of the original's trigrams.
MOST_WORDING_KEPT = 0.2
FEWEST_WORDS = 40

WORD = re.compile(r"[a-z]+")
PREAMBLE = re.compile(
    r"\A\W*(?:sure|certainly|of course|okay|absolutely|here(?:'s|\u2019s| is| are)|below is)\b"
    r"[^\n]{0,250}?(?::|[.!]\s*\n)\s*",
    re.IGNORECASE,
)
TITLE_MARK = re.compile(r"\A\W*(?:title|abstract|subject|review|essay)\W*:\W*", re.IGNORECASE)
LAST_SENTENCE_END = re.compile(r".*[.!?][\"'\u201d\u2019)*]*(?=\s|\Z)", re.DOTALL)
SPELLED_BREAK = re.compile(r"<br\s*/?>|(?:\\r)?\\n")
PLACEHOLDER = re.compile(r"@([A-Z]+)\d+")
STAND_INS = {"NUM": "12", "PERCENT": "40%", "MONEY": "$20", "TIME": "5:30", "DATE": "Monday"}


def trigrams(text: str) -> set[tuple[str, ...]]:
    words = WORD.findall(text.lower())
    return set(zip(words, words[1:], words[2:], strict=False))


def is_usable(row: Row, originals: dict[str, str]) -> bool:
    """False for a machine row that is mostly a person's words."""
    if row["label"] == "human":
        return True
    if row["edit"] == "polish":
        return False
    own = trigrams(row["text"])
    kept = len(own & trigrams(originals.get(row["group"], "")))
    return kept <= MOST_WORDING_KEPT * len(own)


def clean(text: str) -> str:
    """Without a chat preamble, a cut-off last sentence, or the marks of anonymisation."""
    text = TITLE_MARK.sub("", PREAMBLE.sub("", SPELLED_BREAK.sub("\n", text)))
    text = PLACEHOLDER.sub(lambda found: STAND_INS.get(found[1], found[1].title()), text)
    whole_sentences = LAST_SENTENCE_END.match(text)
    if whole_sentences and whole_sentences.end() > len(text) / 2:
        return whole_sentences[0]
    return text


def prepare() -> list[Row]:
    rows = list(corpus.rows("train"))
    originals = {row["group"]: row["text"] for row in rows if row["label"] == "human"}
    kept = []
    for row in rows:
        if is_usable(row, originals):
            row["text"] = clean(row["text"])
            if len(row["text"].split()) >= FEWEST_WORDS:
                kept.append(row)

    # Paraphrases of another corpus's texts go where those texts are.
    homes = {row["group"]: row["source"] for row in kept if row["source"] != "biscope-para"}
    sizes = Counter((row["source"], row["label"]) for row in kept)
    for row in kept:
        row["corpus"] = home = row["source"]
        if home == "biscope-para":
            home = homes.get(row["group"], home)
        row["source"] = FAMILIES.get(home, home)
        row["weight"] = corpus.weight_in(sizes[row["corpus"], row["label"]])
    random.Random(0).shuffle(kept)
    return kept


if __name__ == "__main__":
    corpus.run_recipe(prepare, __doc__)
