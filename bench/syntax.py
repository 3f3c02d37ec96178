"""hld annotate --syntax against spaCy on 1,000 varied texts: agreement, and speed on one core.

Its argument is the number of rounds, of which the fastest counts.
"""

import os
import random
import re
import resource
import sys
import time
from pathlib import Path
from typing import Any, NamedTuple

# Before NumPy starts its threads.
os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import spacy
from thinc.api import use_ops

import corpus
import harness
from trials import SYNTAX

TEXTS = 1000
ROUNDS = int(sys.argv[1]) if sys.argv[1:] else 3
BATCH_SIZE = 32  # spaCy is faster so than with its own 256.
ESCAPE = re.compile(r"\\x([0-9a-f]{2})|\\u([0-9a-f]{4})")

Span = tuple[int, int]


class Word(NamedTuple):
    tag: str
    part_of_speech: str
    label: str
    head: Span
    starts_sentence: bool


def varied_texts() -> list[str]:
    """As many from each corpus."""
    rng = random.Random(0)
    corpora = corpus.files("train") + corpus.files("detectrl/train")
    rows = [row for path in corpora for row in rng.sample(corpus.read(path), 20)]
    return [row["text"] for row in rng.sample(rows, TEXTS)]


def spacy_words(doc: Any) -> dict[Span, Word]:
    """Without white space, as in CoNLL-U: what hangs from it goes to the word above."""
    words = {}
    for sentence in doc.sents:
        tokens = [token for token in sentence if not token.is_space]
        heads = [next((a for a in t.ancestors if not a.is_space), None) for t in tokens]
        root = tokens[heads.index(None)] if tokens else None
        for token, found in zip(tokens, heads, strict=True):
            head: Any = root if found is None else found
            label = "ROOT" if token == root else token.dep_
            head_span = (head.idx, head.idx + len(head))
            word = Word(token.tag_, token.pos_, label, head_span, token == tokens[0])
            words[token.idx, token.idx + len(token)] = word
    return words


def hld_words(conllu: str, text: str) -> dict[Span, Word]:
    words, end = {}, 0
    for sentence in conllu.split("\n\n"):
        lines = [line.split("\t") for line in sentence.split("\n") if "\t" in line]
        spans = []
        for line in lines:
            while text[end].isspace():
                end += 1
            form = line[1]
            if not text.startswith(form, end):
                form = ESCAPE.sub(lambda code: chr(int(code[1] or code[2], 16)), form)
            spans.append((end, end + len(form)))
            end += len(form)
        for span, line in zip(spans, lines, strict=True):
            head = spans[int(line[6]) - 1] if line[6] != "0" else span
            words[span] = Word(line[4], line[3].strip("_"), line[7], head, line[0] == "1")
    return words


def agreement(conllu: str, texts: list[str], expected: list[dict[Span, Word]]) -> list[str]:
    """The share of spaCy's words that hld has too, then has with the same value of each field."""
    same = [0] * (1 + len(Word._fields))
    for output, text, theirs in zip(conllu.split("# newdoc ")[1:], texts, expected, strict=True):
        ours = hld_words(output, text)
        for span in ours.keys() & theirs.keys():
            same[0] += 1
            for field, (a, b) in enumerate(zip(ours[span], theirs[span], strict=True), 1):
                same[field] += a == b
    return [f"{100 * count / sum(map(len, expected)):.3f}%" for count in same]


def annotate(path: Path, precision: str) -> tuple[str, float]:
    """The output, and the processor's seconds."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    flags = ["--quiet", "--threads=1", f"--syntax={SYNTAX}", f"--precision={precision}"]
    output = harness.hld("annotate", *flags, path)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return output, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def run_spacy(texts: list[str], use_blis: bool) -> tuple[list[Any], float, float]:
    """The documents, and the processor's seconds for them and for loading."""
    with use_ops("numpy", use_blis=use_blis):
        start = time.process_time()
        nlp = spacy.load(SYNTAX, exclude=["ner", "lemmatizer", "senter"])
        loaded = time.process_time()
        docs = list(nlp.pipe(texts, batch_size=BATCH_SIZE))
        return docs, time.process_time() - loaded, loaded - start


def main() -> None:
    texts = varied_texts()
    everything, one_word = harness.WORK / "syntax.jsonl", harness.WORK / "syntax-start.jsonl"
    corpus.write(everything, ({"text": text} for text in texts))
    corpus.write(one_word, [{"text": "Hello"}])
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})

    # spaCy's own BLIS runs unoptimised on processors that it does not know; NumPy's is then faster.
    use_blis = min([True, False], key=lambda blis: run_spacy(texts[:BATCH_SIZE], blis)[1])
    baseline = f"spaCy {spacy.about.__version__}, {'BLIS' if use_blis else 'OpenBLAS'}"

    # Each round starts both with empty caches. Neither's start-up counts towards its speed.
    times: dict[str, list[tuple[float, float]]] = {"spaCy": [], "fp32": [], "int8": []}
    outputs = {}
    for _ in range(ROUNDS):
        docs, seconds, start_up = run_spacy(texts, use_blis)
        times["spaCy"].append((seconds, start_up))
        for precision in ("fp32", "int8"):
            start_up = annotate(one_word, precision)[1]
            outputs[precision], seconds = annotate(everything, precision)
            times[precision].append((seconds - start_up, start_up))

    expected, tokens = list(map(spacy_words, docs)), sum(map(len, docs))
    rows = []
    for name, rounds in times.items():
        seconds, start_up = map(min, zip(*rounds, strict=True))
        shares = agreement(outputs[name], texts, expected) if name in outputs else [""] * 6
        speed = f"{tokens / seconds:,.0f}", f"{min(times['spaCy'])[0] / seconds:.1f}"
        label = f"hld, {name}" if name in outputs else baseline
        rows.append([label, *shares, *speed, f"{1000 * start_up:.0f} ms"])
    stages = ["Tokens", "XPOS", "UPOS", "Labels", "Heads", "Sentence starts"]
    header = ["", *stages, "Tokens a second", "Times spaCy", "Loading"]
    harness.print_table(f"{len(texts):,} texts, {tokens:,} tokens", header, rows)


if __name__ == "__main__":
    main()
