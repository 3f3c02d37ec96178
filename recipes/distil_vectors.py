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

ENGLISH_WORD = re.compile(r"[a-z]+")
ANY_WORD = re.compile(r"[^\W\d_]+")
MARKS = [*".,;:!?()\"'-", "--"]
CLITICS = ["'s", "n't", "'re", "'ve", "'ll", "'d", "'m"]
MIN_CORPORA = 3
BATCH = 512

# What a kind of vocabulary takes for a word, and what it starts with. Simplified Chinese is the
# characters of GB 2312, so that a model does not know traditional ones, and declines them.
SIMPLIFIED = "".join(c for c in map(chr, range(0x4E00, 0xA000)) if c.encode("gb2312", "ignore"))
KINDS = {
    "english": (ENGLISH_WORD, MARKS + CLITICS),
    "words": (ANY_WORD, MARKS),
    "simplified": (re.compile(f"[{SIMPLIFIED}]"), [*MARKS, "\u3001"]),
}


def vocabulary(texts: list[list[str]], kind: str, size: int) -> list[str]:
    """The commonest words. Summing roots of counts keeps one corpus's topics from dominating."""
    pattern, always = KINDS[kind]
    weight: dict[str, float] = {}
    corpora: Counter[str] = Counter()
    for own in texts:
        counts = Counter(word for text in own for word in pattern.findall(text.lower()))
        corpora.update(counts.keys())
        for word, count in counts.items():
            weight[word] = weight.get(word, 0.0) + count**0.5
    fewest = min(MIN_CORPORA, len(texts))
    common = sorted((w for w in weight if corpora[w] >= fewest), key=lambda w: (-weight[w], w))
    return (always + common)[:size]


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
    parser.add_argument("--texts", type=Path, help="JSON lines; by default, the English corpora")
    parser.add_argument("--kind", choices=KINDS, default="english", help="of vocabulary")
    args = parser.parse_args()

    words = vocabulary(corpus.texts_by_corpus(args.texts), args.kind, args.words)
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
