"""Selects and cleans the training corpora for the shipped Chinese model.

hld itself passes over white space, list marks and the width of punctuation. What is left to remove
is how a text opens and ends.
"""

import random
import re
import zlib
from collections import Counter

import corpus
from corpus import Row

FEWEST_CHARACTERS = 60

# Each is the only one of its genre with both classes. A fit without it scores all of its texts near
# 0, and hides how high the finished model scores some of its people. So it is held out by halves.
HALVED = {"c-red-essay", "c-red-paper", "hc3-chinese-baike"}

IDEOGRAPH = re.compile("[\u4e00-\u9fff]")
LAST_SENTENCE_END = re.compile(".*[\u3002\uff01\uff1f!?][\"'\u201d\u2019\uff09)]*", re.DOTALL)
PREAMBLE = re.compile(r"\A\W*(?:好的|当然|以下是|下面是).{0,60}?[:\uff1a]\s*")
TITLE_MARK = re.compile(r"\A\W*(?:标题|题目|摘要|引言)\W*[:\uff1a]\W*")


def clean(text: str) -> str:
    """Without a chat preamble, or whatever follows the last whole sentence."""
    whole_sentences = LAST_SENTENCE_END.match(TITLE_MARK.sub("", PREAMBLE.sub("", text)))
    return whole_sentences[0] if whole_sentences else ""


def prepare() -> list[Row]:
    """A `corpus` is one genre of a data set. Polished texts are mostly a person's words."""
    kept = []
    for row in corpus.rows("chinese/train"):
        row["text"] = clean(row["text"])
        row["source"] += "-" + row["domain"].partition("-")[0]
        if row["edit"] != "polish" and len(IDEOGRAPH.findall(row["text"])) >= FEWEST_CHARACTERS:
            kept.append(row)
    sizes = Counter((row["source"], row["label"]) for row in kept)
    for row in kept:
        row["weight"] = corpus.weight_in(sizes[row["source"], row["label"]])
        row["corpus"] = row["source"]
        if row["source"] in HALVED:
            row["source"] += f"-{zlib.adler32(row['group'].encode()) % 2}"
    random.Random(0).shuffle(kept)
    return kept


if __name__ == "__main__":
    corpus.run_recipe(prepare, __doc__)
