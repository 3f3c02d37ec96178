"""The recipes and the shipped model against the real spaCy and MiniLM."""

import sys
from pathlib import Path

import numpy as np
import spacy
from spacy.tokens import Doc

import distil_vectors
import label_syntax
from support import ESSAY, licence, made_up_rows, run, run_json, write_rows

SPACY_MODEL = str(Path(sys.prefix, "en_core_web_sm"))
TEXT = " ".join((ESSAY + licence("GPL-3")[:12000]).split())


def test_the_shipped_tagger_agrees_with_spacy():
    rows = [
        line.split("\t") for line in run("annotate", stdin=TEXT).out.splitlines() if "\t" in line
    ]
    nlp = spacy.load(SPACY_MODEL)
    doc = nlp(Doc(nlp.vocab, [row[1] for row in rows], [row[9] == "_" for row in rows]))
    assert np.mean([row[4] == token.tag_ for row, token in zip(rows, doc, strict=True)]) > 0.93
    assert np.mean([row[7] == token.dep_ for row, token in zip(rows, doc, strict=True)]) > 0.82


def test_tokens_are_spacys():
    ours = run_json("detect", "--explain", stdin=ESSAY)[0]["tokens"]
    assert ours == [token.text for token in spacy.blank("en")(ESSAY) if not token.is_space]


def test_both_teachers_give_parts_that_hld_trains_with():
    Path("bank.conllu").write_text("\n".join(label_syntax.conllu([TEXT], SPACY_MODEL)))
    words = ["the", "dog", "puppy", "theorem", "delve", "kitchen"]
    vectors = distil_vectors.embed(words, "sentence-transformers/all-MiniLM-L6-v2")
    assert vectors[1] @ vectors[2] > 0.7 > 0.4 > vectors[1] @ vectors[3]
    lines = (" ".join([w, *map(str, v)]) for w, v in zip(words, vectors, strict=True))
    Path("words.vec").write_text("\n".join(lines))

    write_rows("rows.jsonl", made_up_rows(60))
    run("train", "--tagger=bank.conllu", "--vectors=words.vec", "--output=m.hld", "rows.jsonl")
    assert "\tthe\t_\t_\tDT\t_\t_\tdet\t" in run("annotate", "--model=m.hld", stdin=ESSAY).out
