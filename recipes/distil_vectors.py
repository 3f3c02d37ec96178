"""Distils a sentence encoder into static word vectors for `hld train --vectors`.

Each common word of the training corpora is embedded alone, and the embeddings are centred and
projected on their principal components. The output is word2vec's text format, commonest word first.
"""

import argparse
import re
from collections import Counter
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import AutoModel, AutoTokenizer

import corpus

WORD = re.compile(r"[a-z]+")
ALWAYS = [*".,;:!?()\"'-", "--", "'s", "n't", "'re", "'ve", "'ll", "'d", "'m"]
MIN_CORPORA = 3
BATCH = 512


def vocabulary(size: int) -> list[str]:
    """The commonest words. Summing roots of counts keeps one corpus's topics from dominating."""
    weight: dict[str, float] = {}
    corpora: Counter[str] = Counter()
    for path in corpus.files("train"):
        counts = Counter(w for row in corpus.read(path) for w in WORD.findall(row["text"].lower()))
        corpora.update(counts.keys())
        for word, count in counts.items():
            weight[word] = weight.get(word, 0.0) + count**0.5
    common = sorted((w for w in weight if corpora[w] >= MIN_CORPORA), key=lambda w: (-weight[w], w))
    return (ALWAYS + common)[:size]


def embed(words: list[str], encoder: str) -> NDArray[np.float32]:
    """Mean-pooled unit embeddings, as sentence-transformers makes them. [words, hidden]"""
    tokeniser = AutoTokenizer.from_pretrained(encoder)
    model = AutoModel.from_pretrained(encoder).eval()
    batches = []
    with torch.inference_mode():
        for start in range(0, len(words), BATCH):
            batch = tokeniser(words[start : start + BATCH], padding=True, return_tensors="pt")
            pooled = (model(**batch).last_hidden_state * batch["attention_mask"][..., None]).sum(1)
            batches.append(torch.nn.functional.normalize(pooled).numpy())
    return np.concatenate(batches)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("--encoder", default="sentence-transformers/all-MiniLM-L6-v2")
    parser.add_argument("--words", type=int, default=40_000)
    parser.add_argument("--dimensions", type=int, default=64)
    args = parser.parse_args()

    words = vocabulary(args.words)
    embeddings = embed(words, args.encoder)
    embeddings -= embeddings.mean(axis=0)
    components = np.linalg.svd(embeddings, full_matrices=False).Vh[: args.dimensions]
    vectors = embeddings @ components.T
    lines = [f"{len(words)} {args.dimensions}"]
    for word, vector in zip(words, vectors, strict=True):
        lines.append(" ".join([word, *(f"{x:.5f}" for x in vector)]))
    corpus.write_lines(args.output, lines)


if __name__ == "__main__":
    main()
