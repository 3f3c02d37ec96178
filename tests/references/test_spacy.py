"""The spaCy runtime against spaCy itself, stage by stage. HLD_SYNTAX names another pipeline."""

import io
import os
import random
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
import spacy
from spacy.training import Example

from support import DATA, ESSAY, HLD, licence, needs_data, read_corpus, run

FOLDER = Path(os.environ.get("HLD_SYNTAX", Path(sys.prefix, "en_core_web_sm"))).resolve()
ATTRIBUTES = ["ORTH", "LOWER", "NORM", "PREFIX", "SUFFIX", "SHAPE", "SPACY", "IS_SPACE"]

# Model-written.
AWKWARD = [
    "",
    " ",
    "Go",
    "\n\n  Indented,\tand two  spaces. \r\nA last one ",
    "I can't, y'all've said (e.g., at 5p.m.), won\u2019t go :) or :-)) fine:))...",
    "See https://example.org/a-b?c=d#e, me@example.org, or 10.0.0.1:80/x-y.",
    "US$5, \u00a33.50, 12km/h, 20\u00b0C. 1-2+3 well--no\u2014yes\u2026 " + "." * 300,
    "X _ number ID FLAG20 FLAG7 DEPRECATED276 DEPRECATED277 root PERSON",
    "\u039f\u0394\u039f\u03a3 \u03a3 \u0130stanbul \u01c5",
    "x\u00b2 \u2167 \u4e2d\u6587\u3002\U0001f600",
    "no\u00a0break\u2003em\x1cfile\x85next\u200bzero\x00nul " + "long" * 30,
    "What did you say he was talking about? A man came in who wore a hat.",
]


@dataclass
class Stages:
    spans: list
    heads: list
    starts: list
    tags: list
    parts_of_speech: list
    labels: list
    ids: list
    embeddings: np.ndarray
    vectors: np.ndarray


def width_of(nlp):
    return nlp.get_pipe("tok2vec").model.get_dim("nO")


def ours(folder, texts, width):
    given = b"".join(text.encode() + b"\xff" for text in texts)
    probe = [HLD.parent / "tests" / "probe_spacy", folder]
    output = io.BytesIO(subprocess.run(probe, input=given, stdout=-1, check=True).stdout)
    for _ in texts:
        rows = [output.readline().decode().split(" ") for _ in range(int(output.readline()))]
        floats = np.frombuffer(output.read(8 * len(rows) * width), np.float32)
        yield Stages(
            [(int(row[0]), int(row[1])) for row in rows],
            *([int(row[column]) for row in rows] for column in (2, 3)),
            *([row[column] for row in rows] for column in (4, 5, 6)),
            [[int(field) for field in row[7:]] for row in rows],
            *floats.reshape(2, len(rows), width),
        )


def theirs(nlp, texts):
    embed = nlp.get_pipe("tok2vec").model.get_ref("embed")
    for doc in nlp.pipe(texts, batch_size=32):
        offsets = np.cumsum([0, *(len(c.encode()) for c in doc.text)]).tolist()
        nothing = np.zeros((0, width_of(nlp)))
        yield Stages(
            [(offsets[token.idx], offsets[token.idx + len(token)]) for token in doc],
            [token.head.i for token in doc],
            [int(token.is_sent_start) for token in doc],
            *([getattr(token, name) for token in doc] for name in ("tag_", "pos_", "dep_")),
            doc.to_array(ATTRIBUTES).tolist(),
            embed.predict([doc])[0] if doc else nothing,
            doc.tensor if doc else nothing,
        )


def compare(nlp, folder, texts, least_agreement=0.999):
    pairs = list(zip(ours(folder, texts, width_of(nlp)), theirs(nlp, texts), strict=True))
    for text, (mine, reference) in zip(texts, pairs, strict=True):
        assert mine.spans == reference.spans, text
        assert mine.ids == reference.ids, text
        np.testing.assert_allclose(mine.embeddings, reference.embeddings, atol=1e-4)
        np.testing.assert_allclose(mine.vectors, reference.vectors, atol=1e-3)
    for stage in ("tags", "parts_of_speech", "labels", "heads", "starts"):
        same = np.concatenate([np.equal(getattr(a, stage), getattr(b, stage)) for a, b in pairs])
        assert same.mean() >= least_agreement, stage


@pytest.fixture(scope="module")
def nlp():
    return spacy.load(FOLDER, exclude=["ner", "lemmatizer"])


def test_awkward_texts(nlp):
    compare(nlp, FOLDER, AWKWARD, least_agreement=1)


def test_long_texts(nlp):
    far_apart = "The list, " + "(a cat of a friend in a town), and " * 700 + "is long."
    compare(nlp, FOLDER, [ESSAY, licence("GPL-3"), far_apart])


def test_random_runs_of_special_cases_and_symbols(nlp):
    rng = random.Random(0)
    cases = sorted(nlp.tokenizer.rules)
    symbols = [*"()[]:;.,-'\"/=<>_*$%+@ \n\u2019\u2026", "a", "B", "8", "km", "www.", ".com", " "]
    texts = [
        "".join(rng.choice(cases if rng.random() < 0.3 else symbols) for _ in range(40))
        for _ in range(500)
    ]
    compare(nlp, FOLDER, texts)


@needs_data
def test_every_corpus(nlp):
    rng = random.Random(0)
    corpora = sorted((DATA / "train").glob("*.jsonl.zst"))
    texts = [row["text"] for path in corpora for row in rng.sample(read_corpus(path), 4)]
    compare(nlp, FOLDER, texts)


def small_pipeline(window):
    """Random weights, and other sizes and attributes than the published pipelines have."""
    embed = {"width": 20, "attrs": ["LOWER", "SHAPE", "ORTH"], "rows": [300, 70, 11]}
    encode = {"width": 20, "depth": 3, "window_size": window, "maxout_pieces": 2}
    listener = {"@architectures": "spacy.Tok2VecListener.v1", "width": 20}
    encoder = {
        "@architectures": "spacy.Tok2Vec.v2",
        "embed": {"@architectures": "spacy.MultiHashEmbed.v2", "include_static_vectors": False}
        | embed,
        "encode": {"@architectures": "spacy.MaxoutWindowEncoder.v2"} | encode,
    }
    tagger = {"@architectures": "spacy.Tagger.v2", "tok2vec": listener}
    parser = {"@architectures": "spacy.TransitionBasedParser.v2", "tok2vec": listener}
    parser |= {"state_type": "parser", "extra_state_tokens": False, "use_upper": True}
    parser |= {"hidden_width": 24, "maxout_pieces": 3}
    made = spacy.blank("de")
    made.add_pipe("tok2vec", config={"model": encoder})
    made.add_pipe("tagger", config={"model": tagger})
    made.add_pipe("morphologizer", config={"model": tagger})
    made.add_pipe("parser", config={"model": parser, "min_action_freq": 1})
    return made


@pytest.mark.parametrize("window", [1, 2])
def test_a_pipeline_of_other_sizes(nlp, window):
    spacy.util.fix_random_seed(window)
    made = small_pipeline(window)
    made.initialize(lambda: [Example(made.make_doc(ESSAY), nlp(ESSAY))])
    rng = np.random.default_rng(window)
    for _, component in made.pipeline:
        for node in component.model.walk():
            for name in filter(node.has_param, node.param_names):
                noise = rng.normal(0, 0.3, node.get_param(name).shape).astype(np.float32)
                node.set_param(name, node.get_param(name) + noise)
    made.to_disk("made")
    compare(spacy.load("made"), "made", [*AWKWARD, ESSAY, licence("Apache-2.0")])


@pytest.mark.parametrize(("precision", "least_agreement"), [("fp32", 1), ("int8", 0.97)])
def test_the_command_prints_spacys_trees(nlp, precision, least_agreement):
    text = " ".join(ESSAY.split())
    output = run("annotate", "--syntax", FOLDER, "--precision", precision, stdin=text).out
    lines = [line.split("\t") for line in output.splitlines() if "\t" in line]
    expected = []
    for token in nlp(text):
        head = 0 if token.head == token else token.head.i - token.sent.start + 1
        expected.append([token.text, token.pos_, token.tag_, str(head), token.dep_])
    same = np.equal([[line[column] for column in (1, 3, 4, 6, 7)] for line in lines], expected)
    assert same.mean(axis=0).min() >= least_agreement
