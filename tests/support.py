"""What the command's tests share."""

import json
import os
import random
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
HLD = Path(os.environ.get("HLD", ROOT / "build" / "hld")).resolve()
DATA = Path(os.environ.get("HLD_DATA", ROOT.parent / "shared" / "data")).resolve()
LEVELS = ["word", "pos", "dep", "semantic"]

needs_data = pytest.mark.skipif(
    not DATA.is_dir(), reason="needs the corpora; set HLD_DATA to their folder"
)
SYNTAX = Path(os.environ.get("HLD_SYNTAX", ROOT / "build/teachers/en_core_web_sm")).resolve()
needs_syntax = pytest.mark.skipif(
    not SYNTAX.is_dir(), reason="needs spaCy's model; run scripts/need-spacy-model build/teachers"
)

# Model-written.
ESSAY = (ROOT / "examples" / "essay.txt").read_text(encoding="utf-8")


def licence(name):
    """People's writing that every Debian system has."""
    return Path("/usr/share/common-licenses", name).read_text(encoding="utf-8")


def run(*args, stdin=b"", status=0, env=None):
    """Runs hld and checks its exit status. A sanitizer's report has a status of its own."""
    sanitizers = {"ASAN_OPTIONS": "exitcode=99", "UBSAN_OPTIONS": "exitcode=99"}
    done = subprocess.run(
        [HLD, *map(os.fspath, args)],
        input=stdin.encode() if isinstance(stdin, str) else stdin,
        capture_output=True,
        env=os.environ | sanitizers | (env or {}),
        timeout=600,
        check=False,
    )
    done.out, done.err = done.stdout.decode(), done.stderr.decode()
    assert done.returncode in (status if isinstance(status, tuple) else [status]), done.err
    return done


def run_json(command, *args, **kwargs):
    output = run(command, "--format", "jsonl", *args, **kwargs).out
    return [json.loads(line) for line in output.split("\n")[:-1]]


def detect(*args, **kwargs):
    return run_json("detect", *args, **kwargs)


def as_lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def write_rows(path, rows):
    Path(path).write_text(as_lines(rows))


def score_texts(texts, *args, **kwargs):
    return detect(*args, stdin=as_lines({"text": text} for text in texts), **kwargs)


def without_id(results):
    return [{key: value for key, value in result.items() if key != "id"} for result in results]


def read_corpus(path):
    lines = subprocess.run(["zstd", "-dcq", path], check=True, capture_output=True).stdout
    return [json.loads(line) for line in lines.splitlines()]


COMMON = "the of and to a in is that it for was with as on be at by this had not are but from they"
OWN_WORDS = {
    "human": "gonna stuff pretty awful mum kitchen bus rain shouted weird lunch guess",
    "machine": "delve tapestry crucial foster landscape pivotal realm vibrant robust embark",
}


def made_up_rows(count, seed=0, lean=0.85):
    """Random sentences. A share `lean` of a text's content words come from its own class."""
    rng = random.Random(seed)
    rows = []
    for number in range(count):
        label, other = [("human", "machine"), ("machine", "human")][number % 2]

        def word(label=label, other=other):
            if rng.random() < 0.7:
                return rng.choice(COMMON.split())
            return rng.choice(OWN_WORDS[label if rng.random() < lean else other].split())

        sentences = [
            " ".join(word() for _ in range(rng.randint(8, 16))).capitalize() + "."
            for _ in range(rng.randint(8, 20))
        ]
        rows.append({"text": " ".join(sentences), "label": label})
    return rows
