"""Labels a sample of the training corpora with spaCy, as CoNLL-U for `hld train --tagger`."""

import argparse
import random
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path

import spacy

import corpus

# hld drops or straightens these before it tags, so the teacher should not see them either.
PLAIN_MARKS = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"") | {ord("\u2014"): "--"}
MARKUP = re.compile(r"^\s*(?:[-+>\u2022]|\d{1,2}[.)])\s|[*#`|]+", re.MULTILINE)
IDEOGRAPH = re.compile("[\u4e00-\u9fff]")
WIDE_MARKS = {ord(mark): ord(mark) + 0xFEE0 for mark in ",;:!?()"}
MAX_WORDS_PER_TEXT = 400


def opening(text: str) -> tuple[str, int]:
    """Its first words, and their number. In Chinese, a word is about two characters."""
    text = unicodedata.normalize("NFKC", text).translate(PLAIN_MARKS)
    words = MARKUP.sub("", text).split()[:MAX_WORDS_PER_TEXT]
    if 2 * len(IDEOGRAPH.findall(text)) < len(text):
        return " ".join(words), len(words)
    # NFKC has narrowed the marks, and the teacher learnt from wide ones.
    text = "".join(words)[: 2 * MAX_WORDS_PER_TEXT].translate(WIDE_MARKS)
    return text, len(text) // 2


def sample(corpora: list[list[str]], words_per_corpus: int) -> list[str]:
    """The same number of words from each corpus, in a fixed random order."""
    rng = random.Random(0)
    texts = []
    for own in corpora:
        rng.shuffle(own)
        room = words_per_corpus
        for text, length in map(opening, own):
            texts.append(text)
            room -= length
            if room <= 0:
                break
    rng.shuffle(texts)
    return texts


def conllu(texts: list[str], model: str) -> Iterator[str]:
    """The lines of a CoNLL-U file, one document for each text."""
    nlp = spacy.load(model, exclude=["ner", "lemmatizer"])
    for doc in nlp.pipe(texts, batch_size=32):
        yield "# newdoc"
        for sentence in doc.sents:
            for token in sentence:
                number = token.i - sentence.start + 1
                head = 0 if token.head == token else token.head.i - sentence.start + 1
                tags = f"{token.pos_}\t{token.tag_}"
                yield f"{number}\t{token.text}\t_\t{tags}\t_\t{head}\t{token.dep_}\t_\t_"
            yield ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("--model", default="en_core_web_sm", help="a spaCy model's name or folder")
    parser.add_argument("--words-per-corpus", type=int, default=80_000)
    parser.add_argument("--texts", type=Path, help="JSON lines; by default, the English corpora")
    args = parser.parse_args()
    texts = sample(corpus.texts_by_corpus(args.texts), args.words_per_corpus)
    corpus.write_lines(args.output, conllu(texts, args.model))


if __name__ == "__main__":
    main()
