"""HLD on the paper's Python stack: the oracle and the speed baseline of `hld train --method hld`.

It follows the paper and docs/hld-method.md, and shares no code with the library. Cleaning a text
and finding its sentences are no part of the paper, so a text arrives as a list of sentences.

    hld_oracle.py train MODEL SETTINGS.json LIBRARY.jsonl CLASSIFIER.jsonl
    hld_oracle.py detect MODEL ROWS.jsonl

Rows have `sentences`, and for training a `label`.
"""

import json
import math
import pickle
import sys
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import faiss
import numpy as np
import spacy
import xgboost
from numpy.typing import NDArray
from sentence_transformers import SentenceTransformer
from thinc.api import NumpyOps, set_current_ops
from tokenizers import Tokenizer

Floats = NDArray[Any]
Row = dict[str, Any]
Sentences = Sequence[str]
Embed = Callable[[list[str]], Floats]

CLASSES = ("human", "machine")
TARGET_WORDS = 2
TEXTS_A_BATCH = 32
PHRASES_A_BATCH = 128

# The middle of Table 13. The search is left out: it does not bear on the features.
TREES = {
    "n_estimators": 800,
    "learning_rate": 0.012,
    "max_depth": 7,
    "min_child_weight": 0.9,
    "subsample": 0.8,
    "colsample_bytree": 0.8,
}


@dataclass(frozen=True)
class Settings:
    """Named as the options of `hld train`. The two parts are folders."""

    encoder: str
    syntax: str
    order: int
    smoothing: dict[str, float]  # By level.
    tags: str
    context_words: int
    stride: int
    context_temperature: float
    target_temperature: float
    kernel: str
    neighbours: int
    probes: int
    lists: int  # Or 0 for four times the root of the number of contexts.


@dataclass
class Annotated:
    """Eq. 1: a text at each level."""

    sequences: dict[str, Sequence[Hashable]]
    keys: list[tuple[int, ...]]  # Each window's context, as the encoder reads it.
    contexts: Floats  # [windows, width]
    targets: Floats  # [windows, width]


def windows(sentences: Sentences, settings: Settings) -> list[tuple[str, str]]:
    """Pairs of context and target."""
    words: list[str] = []
    starts: list[int] = []
    for sentence in sentences:
        first = len(words)
        words += sentence.split()
        starts += range(first, len(words), settings.stride)
    return [
        (" ".join(words[i - settings.context_words : i]), " ".join(words[i : i + TARGET_WORDS]))
        for i in starts
        if settings.context_words <= i <= len(words) - TARGET_WORDS
    ]


def sentence_transformer(folder: str, convert: Callable[[Any], Any] = lambda same: same) -> Embed:
    model = convert(SentenceTransformer(folder, device="cpu"))

    def embed(phrases: list[str]) -> Floats:
        vectors = model.encode(phrases, batch_size=PHRASES_A_BATCH, normalize_embeddings=True)
        return np.asarray(vectors)

    return embed


class Annotator:
    """The paper's Table 12."""

    def __init__(self, settings: Settings, embed: Embed | None = None) -> None:
        self.settings = settings
        self.embed = embed or sentence_transformer(settings.encoder)
        self.tokenizer = Tokenizer.from_file(f"{settings.encoder}/tokenizer.json")
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()
        set_current_ops(NumpyOps(use_blis=False))  # BLIS is slower on some recent processors.
        self.nlp = spacy.load(settings.syntax, exclude=["ner", "lemmatizer", "senter"])

    def count_labels(self, attribute: str, learned: Iterable[str] = ()) -> int:
        """Those that the network or the rules can give, and one for none."""
        rules = self.nlp.get_pipe("attribute_ruler").patterns
        return len({"", *learned, *(rule["attrs"].get(attribute, "") for rule in rules)})

    def vocabulary_sizes(self) -> dict[str, int]:
        penn = self.count_labels("TAG", self.nlp.get_pipe("tagger").labels)
        return {
            "word": self.tokenizer.get_vocab_size(),
            "pos": penn if self.settings.tags == "penn" else self.count_labels("POS"),
            "dep": self.count_labels("DEP", self.nlp.get_pipe("parser").labels),
        }

    def pieces(self, texts: list[str]) -> list[tuple[int, ...]]:
        encoded = self.tokenizer.encode_batch(texts, add_special_tokens=False)
        return [tuple(encoding.ids) for encoding in encoded]

    def __call__(self, texts: Iterable[Sentences]) -> Iterator[Annotated]:
        rest = iter(texts)
        while batch := list(islice(rest, TEXTS_A_BATCH)):
            yield from self.annotate_batch(batch)

    def annotate_batch(self, batch: list[Sentences]) -> Iterator[Annotated]:
        texts = [" ".join(sentences) for sentences in batch]
        pairs = [windows(sentences, self.settings) for sentences in batch]
        phrases = list(dict.fromkeys(phrase for text in pairs for pair in text for phrase in pair))
        vectors, row = self.embed(phrases), {phrase: i for i, phrase in enumerate(phrases)}
        penn = self.settings.tags == "penn"
        for pieces, doc, text in zip(self.pieces(texts), self.nlp.pipe(texts), pairs, strict=True):
            yield Annotated(
                sequences={
                    "word": pieces,
                    "pos": [token.tag_ if penn else token.pos_ for token in doc],
                    "dep": [token.dep_ for token in doc],
                },
                keys=self.pieces([context for context, _ in text]),
                contexts=vectors[[row[context] for context, _ in text]],
                targets=vectors[[row[target] for _, target in text]],
            )


class Ngrams:
    """One class's counts at one level."""

    def __init__(self, texts: Iterable[Annotated], level: str, size: int, settings: Settings):
        self.size, self.order, self.smoothing = size, settings.order, settings.smoothing[level]
        self.counts: Counter[tuple[Hashable, ...]] = Counter()
        for symbols in (tuple(text.sequences[level]) for text in texts):
            self.counts[()] += len(symbols)
            for n in range(1, self.order + 2):
                self.counts.update(symbols[i : i + n] for i in range(len(symbols) - n + 1))

    def probability(self, ngram: tuple[Hashable, ...]) -> float:
        """Eq. 4, of the last symbol after the others."""
        while ngram[:-1] not in self.counts:
            ngram = ngram[1:]
        total = self.counts[ngram[:-1]] + self.smoothing * self.size
        return (self.counts[ngram] + self.smoothing) / total

    def mean_log_probability(self, sequence: Sequence[Hashable]) -> float:
        symbols = tuple(sequence)
        ngrams = (symbols[max(0, i - self.order) : i + 1] for i in range(len(symbols)))
        return sum(math.log(self.probability(ngram)) for ngram in ngrams) / max(1, len(symbols))


def inverted_file(vectors: Floats, lists: int, seed: int = 0) -> Any:
    width = vectors.shape[1]
    index = faiss.IndexIVFFlat(faiss.IndexFlatIP(width), width, lists, faiss.METRIC_INNER_PRODUCT)
    index.cp.spherical, index.cp.min_points_per_centroid, index.cp.seed = True, 1, seed
    index.train(vectors)
    index.add(vectors)
    return index


class Datastore:
    """One class's distinct contexts, each with the mean of its targets."""

    def __init__(self, texts: Sequence[Annotated], settings: Settings) -> None:
        row: dict[tuple[int, ...], int] = {}
        rows = [row.setdefault(key, len(row)) for text in texts for key in text.keys]
        contexts = np.zeros((len(row), texts[0].contexts.shape[1]), np.float32)
        contexts[rows] = np.concatenate([text.contexts for text in texts])
        self.targets = np.zeros_like(contexts)
        np.add.at(self.targets, rows, np.concatenate([text.targets for text in texts]))
        faiss.normalize_L2(self.targets)
        self.index = inverted_file(contexts, settings.lists or int(4 * math.sqrt(len(row))))
        self.index.nprobe, self.neighbours = settings.probes, settings.neighbours

    def similarities(self, text: Annotated) -> Floats:
        """Cosines with the nearest contexts, and with their targets: [2, windows, neighbours]"""
        of_contexts, rows = self.index.search(text.contexts, self.neighbours)
        of_targets = np.einsum("wd,wmd->wm", text.targets, self.targets[rows])
        return np.where(rows >= 0, np.array([of_contexts, of_targets], np.float64), -np.inf)


def semantic_ratio(similarities: Floats, settings: Settings) -> float:
    """Eq. 5 and 6. similarities: [class, context or target, windows, neighbours]"""
    weights = np.exp((similarities[:, 0] - 1) / settings.context_temperature)
    targets = np.exp((similarities[:, 1] - 1) / settings.target_temperature)
    among = (0, 2) if settings.kernel == "joint" else 2
    weights /= weights.sum(among, keepdims=True)
    if settings.kernel != "unnormalised":
        targets /= targets.sum(among, keepdims=True)
    human, machine = np.log((weights * targets).sum(2))
    return float(np.mean(machine - human)) if len(human) else 0.0


class Library:
    """Algorithm 1's databases: at each level, the human one and then the machine one."""

    def __init__(self, texts: Sequence[Annotated], labels: Sequence[str], annotator: Annotator):
        self.settings = settings = annotator.settings
        classes = [[t for t, its in zip(texts, labels, strict=True) if its == c] for c in CLASSES]
        self.ngrams = {
            level: [Ngrams(of, level, size, settings) for of in classes]
            for level, size in annotator.vocabulary_sizes().items()
        }
        self.stores = [Datastore(of, settings) for of in classes]

    def features(self, text: Annotated) -> list[float]:
        """Word, pos, dep and semantic: each the mean of log(P machine / P human)."""
        counted = [
            machine.mean_log_probability(text.sequences[level])
            - human.mean_log_probability(text.sequences[level])
            for level, (human, machine) in self.ngrams.items()
        ]
        similarities = np.array([store.similarities(text) for store in self.stores])
        return [*counted, semantic_ratio(similarities, self.settings)]


def read_rows(path: str) -> list[Row]:
    with Path(path).open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def fit(model: Path, annotate: Annotator, library_rows: list[Row], rows: list[Row]) -> None:
    texts = list(annotate(row["sentences"] for row in library_rows))
    library = Library(texts, [row["label"] for row in library_rows], annotate)
    features = [library.features(text) for text in annotate(row["sentences"] for row in rows)]
    trees = xgboost.XGBClassifier(**TREES)
    trees.fit(np.array(features), [CLASSES.index(row["label"]) for row in rows])
    with model.open("wb") as out:
        pickle.dump((library, trees), out, pickle.HIGHEST_PROTOCOL)


def train(model: str, settings: str, library: str, classifier: str) -> None:
    annotate = Annotator(Settings(**json.loads(Path(settings).read_text())))
    fit(Path(model), annotate, read_rows(library), read_rows(classifier))


def detect(model: str, path: str) -> None:
    with Path(model).open("rb") as saved:
        library, trees = pickle.load(saved)
    annotate = Annotator(library.settings)
    features = [library.features(t) for t in annotate(row["sentences"] for row in read_rows(path))]
    scores = trees.predict(np.array(features), output_margin=True)
    for ratios, score in zip(features, scores, strict=True):
        print(json.dumps({"score": float(score), "features": ratios}))


if __name__ == "__main__":
    commands: dict[str, Callable[..., None]] = {"train": train, "detect": detect}
    commands[sys.argv[1]](*sys.argv[2:])
