"""The fastest known ways to do what `fast` does, without hld."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import fasttext
import numpy as np
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.metrics import roc_auc_score
from sklearn.svm import LinearSVC

import corpus
from cases import FOLDER, shuffled
from harness import fasttext_model, for_fasttext, prepared_for_fasttext, rows_in
from timers import Timer, in_process, texts_in

RESAMPLES = 200  # The fewest that `hld eval` draws.
WINDOW_WORDS, WINDOW_STRIDE = 200, 100


@cache
def classifier(language: str = "en") -> Any:
    return fasttext.load_model(str(fasttext_model(language)))


def prepared(path: Path) -> list[str]:
    return list(map(for_fasttext, texts_in(path)))


def scoring(language: str = "en") -> Timer:
    """fastText's texts are lower-cased and split beforehand."""
    return in_process(classifier(language).predict, prepared)


def scoring_windows() -> Timer:
    """The whole text and half-overlapping windows, which is how a classifier finds a passage."""

    def with_windows(path: Path) -> list[str]:
        texts = prepared(path)
        return texts + [
            " ".join(words[first : first + WINDOW_WORDS])
            for words in map(str.split, texts)
            for first in range(0, len(words) - WINDOW_STRIDE, WINDOW_STRIDE)
        ]

    return in_process(classifier().predict, with_windows)


def explaining() -> Timer:
    """Each word's and bigram's part in a linear model's score, not laid back on the text."""
    rows, vectoriser = shuffled("detectrl/train")[:1000], HashingVectorizer(ngram_range=(1, 2))
    features = vectoriser.transform([row["text"] for row in rows])
    weights = LinearSVC().fit(features, [row["label"] for row in rows]).coef_[0]

    def explain(texts: Sequence[str]) -> object:
        found = vectoriser.transform(texts)
        return found.data * weights[found.indices]

    return in_process(explain, texts_in)


def evaluating() -> Timer:
    """AUROC alone, with its bootstrap interval."""

    def evaluate(given: tuple[list[str], Any]) -> object:
        texts, is_machine = given
        labels, chances = classifier().predict(texts)
        scores = np.where(np.ravel(labels) == "__label__machine", 1, -1) * np.ravel(chances)
        draws = np.random.default_rng(0).integers(len(texts), size=(RESAMPLES, len(texts)))
        return np.quantile([roc_auc_score(is_machine[d], scores[d]) for d in draws], [0.025, 0.975])

    def labelled(path: Path) -> tuple[list[str], Any]:
        return prepared(path), np.array([row["label"] == "machine" for row in rows_in(path)])

    return in_process(evaluate, labelled)


def training() -> dict[str, Timer]:
    """Each fits once and saves nothing. hld fits each level once for each fold, and calibrates."""

    def lines(path: Path) -> str:
        corpus.write_lines(FOLDER / "fasttext.txt", prepared_for_fasttext(rows_in(path)))
        return str(FOLDER / "fasttext.txt")

    def fit_svm(rows: Sequence[corpus.Row]) -> object:
        features = HashingVectorizer(ngram_range=(1, 2)).transform(row["text"] for row in rows)
        return LinearSVC().fit(features, [row["label"] for row in rows])

    return {
        "fastText": in_process(
            lambda path: fasttext.train_supervised(path, wordNgrams=2, thread=1, verbose=0), lines
        ),
        "scikit-learn": in_process(fit_svm, rows_in),
    }
