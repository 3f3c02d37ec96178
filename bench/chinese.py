"""The shipped Chinese model: accuracy, false flags, layout, other scripts and speed."""

import json
import random
import re
import subprocess
import sys
import time
import unicodedata
import zlib
from collections.abc import Callable
from functools import cache
from itertools import pairwise
from pathlib import Path

import icu
import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import roc_auc_score
from sklearn.svm import LinearSVC

import corpus
from corpus import Row
from harness import HLD, WORK, detect, hld, hld_rows, is_flagged, percent, print_table

TRAINING = corpus.ROOT / "build" / "recipe" / "zh.jsonl"
ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
FITTING = ["--quiet", "--language=zh", "--weight-field=weight"]
PUBLISHED_TEXTS, PUBLISHED_LENGTH = 1200, 250
SPEED_BYTES, ROUNDS = 40_000_000, 5

NARROW = str.maketrans("\u3002\u201c\u201d", '.""')
CHANGES: dict[str, Callable[[str], str]] = {
    "Joined into one line": lambda text: re.sub(r"\s*[\r\n]\s*", "", text),
    "A line for each sentence": lambda text: text.replace("\u3002", "\u3002\r\n\u3000\u3000"),
    "Spaces between characters": lambda text: re.sub("([\u4e00-\u9fff])", r" \1 ", text),
    "Half-width punctuation": lambda text: unicodedata.normalize("NFKC", text).translate(NARROW),
    "Cut off in the last sentence": lambda text: text.rstrip()[:-6],
}


@cache
def training_rows() -> list[Row]:
    with TRAINING.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


@cache
def m4() -> list[Row]:
    return list(corpus.rows("chinese/test"))


def saved(name: str, rows: list[Row]) -> Path:
    corpus.write(WORK / f"zh-{name}.jsonl", rows)
    return WORK / f"zh-{name}.jsonl"


def equal_lengths(rows: list[Row]) -> list[Row]:
    """Both texts of a pair, without white space, cut to the shorter one's length."""
    bare = [row | {"text": "".join(row["text"].split())} for row in rows]
    least: dict[str, int] = {}
    for row in bare:
        least[row["group"]] = min(least.get(row["group"], sys.maxsize), len(row["text"]))
    return [row | {"text": row["text"][: least[row["group"]]]} for row in bare]


def print_m4(name: str, *options: str | Path) -> None:
    table = []
    for kind, rows in {"As given": m4(), "Cut to equal lengths": equal_lengths(m4())}.items():
        (found,) = hld_rows("eval", *options, saved("m4", rows))
        shares = (
            percent(found[key]) for key in ("machine_flagged", "human_flagged", "not_assessed")
        )
        table.append([name, kind, percent(found["auroc"], 2), *shares])
    header = ["Model", "Texts", "AUROC", "Machine flagged", "Human flagged", "Not assessed"]
    print_table("M4, 150 pairs", header, table)


def print_published() -> None:
    """The paper's method, on as many texts as two cores embed in a few minutes."""
    rows = random.Random(0).sample(training_rows(), PUBLISHED_TEXTS)
    rows = [row | {"text": row["text"][:PUBLISHED_LENGTH]} for row in rows]
    hld("pull", "--quiet", ENCODER)
    parts = ["--language=zh", "--tagger=zh-fast", f"--encoder={ENCODER}", "--stride=4"]
    model = WORK / "zh-published.hld"
    hld("train", "--method=hld", *parts, "--output", model, saved("published", rows))
    print_m4(
        f"--method hld, on {PUBLISHED_TEXTS:,} texts cut to {PUBLISHED_LENGTH}", "--model", model
    )


def print_held_out() -> None:
    """A quarter of the groups, and in turn each third of C-ReD's generators, are left out."""
    rows = training_rows()
    held = [row for row in rows if zlib.crc32(row["group"].encode()) % 4 == 0]
    groups = {row["group"] for row in held}
    generators = sorted({r["generator"] for r in rows if r["corpus"] == "c-red-paper"} - {"human"})
    paired = [row for row in held if row["corpus"] in ("c-red-essay", "c-red-paper")]
    model, table = WORK / "zh-held-out.hld", []
    for left_out in (generators[first::3] for first in range(3)):
        kept = [r for r in rows if r["group"] not in groups and r["generator"] not in left_out]
        hld("train", *FITTING, "--output", model, saved("kept", kept))
        tested = [row for row in paired if row["generator"] in ("human", *left_out)]
        (found,) = hld_rows("eval", "--model", model, saved("tested", tested))
        humans = [row for row in held if row["label"] == "human"]
        (people,) = hld_rows("eval", "--model", model, saved("humans", humans))
        figures = percent(found["auroc"], 2), percent(found["caught_at_1"])
        flags = percent(found["machine_flagged"]), percent(people["human_flagged"], 2)
        counts = f"{found['human']} + {found['machine']}"
        table.append([", ".join(left_out), counts, *figures, *flags, people["human"]])
    header = ["Generators left out", "Texts", "AUROC", "Caught at 1%", "Machine flagged"]
    print_table("C-ReD", [*header, "Held-out human texts flagged", "Of"], table)


def print_new_genres() -> None:
    """What to expect of writing unlike any that the model was fitted to."""
    model, table = WORK / "zh-genre.hld", []
    for genre in ("c-red-essay", "c-red-paper", "c-red-news", "c-red-qa", "hc3-chinese-baike"):
        sides = [[r for r in training_rows() if (r["corpus"] == genre) == own] for own in (0, 1)]
        hld("train", *FITTING, "--output", model, saved("kept", sides[0]))
        (found,) = hld_rows("eval", "--model", model, saved("tested", sides[1]))
        flags = percent(found["human_flagged"], 2), percent(found["machine_flagged"])
        table.append([genre, found["human"], percent(found["auroc"]), *flags])
    header = ["Left out", "Human texts", "AUROC", "Human flagged", "Machine flagged"]
    print_table("A whole genre left out", header, table)


def print_tokens() -> None:
    """A linear classifier on either kind of token, tested on each genre that it did not see."""
    breaker = icu.BreakIterator.createWordInstance(icu.Locale("zh"))

    def words(text: str) -> list[str]:
        breaker.setText(text)
        return [text[start:end] for start, end in pairwise([0, *breaker])]

    rows = training_rows()[::3]
    texts = [unicodedata.normalize("NFKC", "".join(row["text"].split())) for row in rows]
    labels = np.array([row["label"] == "machine" for row in rows])
    genres, table = ["c-red-essay", "c-red-paper", "hc3-chinese-baike"], []
    for name, split, longest in [("Characters, to 3", list, 3), ("ICU's words, to 2", words, 2)]:
        settings = {"ngram_range": (1, longest), "min_df": 2, "binary": True, "token_pattern": None}
        found = TfidfVectorizer(tokenizer=split, **settings).fit_transform(texts)
        areas = []
        for out in (np.array([row["corpus"] == genre for row in rows]) for genre in genres):
            svm = LinearSVC(class_weight="balanced", random_state=0).fit(found[~out], labels[~out])
            areas.append(roc_auc_score(labels[out], svm.decision_function(found[out])))
        table.append([name, *(f"{100 * area:.1f}" for area in areas)])
    print_table("AUROC by the kind of token", ["Runs of", *genres], table)


def print_changes() -> None:
    raw = list(corpus.rows("chinese/train"))
    texts = [row["text"] for row in m4() + random.Random(0).sample(raw, 3000)]
    before, table = detect(texts), []
    for name, change in CHANGES.items():
        pairs = list(zip(before, detect(map(change, texts)), strict=True))
        verdicts = sum(is_flagged(a) != is_flagged(b) for a, b in pairs) / len(pairs)
        scores = sum(a["score"] != b["score"] for a, b in pairs) / len(pairs)
        shift = sum(b["score"] - a["score"] for a, b in pairs) / len(pairs)
        table.append([name, f"{100 * verdicts:.2f}", f"{100 * scores:.2f}", f"{shift:+.3f}"])
    header = ["Change", "Flags changed", "Scores changed", "Mean shift"]
    print_table(f"Layout, on {len(texts):,} texts", header, table)

    assessed = [text for text, found in zip(texts, before, strict=True) if not found["reason"]]
    lines = "\n".join(" ".join(text.split()) for text in assessed)
    converted = subprocess.run(
        ["uconv", "-x", "Hans-Hant"], input=lines, check=True, capture_output=True, text=True
    )
    declined = sum(bool(found["reason"]) for found in detect(converted.stdout.split("\n")))
    row = [len(assessed), f"{100 * declined / len(assessed):.1f}"]
    print_table("The same in traditional characters", ["Texts", "Declined"], [row])


def megabytes_a_second(name: str, texts: list[str]) -> Callable[[], float]:
    size = sum(len(text.encode()) for text in texts)
    repeats = SPEED_BYTES // size + 1
    path = saved(name, [{"text": text} for text in texts] * repeats)

    def run() -> float:
        start = time.perf_counter()
        command: list[str | Path] = [
            HLD,
            "detect",
            "--quiet",
            "--threads=1",
            "--format=jsonl",
            path,
        ]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        return size * repeats / (time.perf_counter() - start) / 1e6

    return run


def print_speed() -> None:
    """The sides take turns, and each one's best round counts."""
    folders = {"English": "unseen", "Chinese": "chinese/train"}
    timers = [
        megabytes_a_second(n, [r["text"] for r in corpus.rows(f)]) for n, f in folders.items()
    ]
    english, chinese = map(
        max, zip(*([run() for run in timers] for _ in range(ROUNDS)), strict=True)
    )
    row = [f"{english:.1f}", f"{chinese:.1f}", f"{chinese / english:.2f}"]
    print_table("Megabytes of text a second, on one thread", [*folders, "Ratio"], [row])


SECTIONS: dict[str, Callable[[], None]] = {
    "m4": lambda: print_m4("zh-fast"),
    "held-out": print_held_out,
    "genres": print_new_genres,
    "tokens": print_tokens,
    "changes": print_changes,
    "speed": print_speed,
    "published": print_published,
}

if __name__ == "__main__":
    for section in sys.argv[1:] or SECTIONS:
        SECTIONS[section]()
