"""`hld train`, on a made-up language and on DetectRL."""

import json
import random
from pathlib import Path

import pytest

from support import (
    DATA,
    LEVELS,
    as_lines,
    detect,
    made_up_rows,
    needs_data,
    run,
    run_json,
    write_rows,
)

TEST_ROWS = as_lines(made_up_rows(200, seed=9))


def auroc(model):
    return run_json("eval", "--model", model, "-", stdin=TEST_ROWS)[0]["auroc"]["value"]


def info(model):
    return run_json("info", model)[0]


def test_every_level_learns(small_model):
    assert auroc(small_model) > 0.999
    results = detect("--model", small_model, stdin=TEST_ROWS)
    for level in LEVELS:
        human, machine = (sum(r["levels"][level] for r in results[n::2]) for n in (0, 1))
        assert machine > 0 > human, level


def test_the_tagger_and_vectors_come_from_the_shipped_model(small_model):
    assert info(small_model)["language"] == "en"
    assert run("annotate", "--model", small_model, stdin=TEST_ROWS).out == (
        run("annotate", stdin=TEST_ROWS).out
    )


def test_the_same_data_gives_the_same_file(small_model):
    """At any thread count, with any kernels, and from DetectRL's own layout and labels."""
    rows = [row | {"label": row["label"].replace("machine", "llm")} for row in made_up_rows(400)]
    Path("rows.json").write_text(json.dumps(rows + rows[:50], indent=4))
    done = run("train", "--threads=3", "--output=m.hld", "rows.json", env={"HLD_KERNELS": "plain"})
    assert "50 repeats" in done.err
    assert Path("m.hld").read_bytes() == small_model.read_bytes()


def test_a_model_that_would_flag_almost_nothing_says_so():
    write_rows("alike.jsonl", made_up_rows(200, lean=0.5))
    assert "under a tenth" in run("train", "--output=m.hld", "alike.jsonl").err


def test_labels_from_folders_and_chosen_levels():
    for number, row in enumerate(made_up_rows(60)):
        Path("data", row["label"].title()).mkdir(parents=True, exist_ok=True)
        Path("data", row["label"].title(), f"{number}.txt").write_text(row["text"])
    done = run("train", "--levels=dep,word", "--name=mine", "--output=m.hld", "data")
    assert "extrapolation" in done.err
    assert "under a tenth" not in done.err
    assert (info("m.hld")["levels"], info("m.hld")["id"][:5]) == ("word dep", "mine@")
    assert auroc("m.hld") > 0.99


def test_numbers_as_labels_must_be_explained():
    write_rows("r.jsonl", [r | {"label": float(r["label"] == "human")} for r in made_up_rows(60)])
    assert 'line 1: unknown label "1.0"' in run("train", "--output=m.hld", "r.jsonl", status=2).err
    run("train", "--output=m.hld", "--human-label=1", "--machine-label=0", "r.jsonl")
    assert auroc("m.hld") > 0.99


@pytest.mark.parametrize(
    ("rows", "reason"),
    [
        (made_up_rows(100)[::2], "only one class"),
        (made_up_rows(30), "too few texts: 15 human and 15 machine"),
        (made_up_rows(10) * 10, "too few texts: 5 human and 5 machine"),
        ([], "too few texts"),
        ([row | {"group": "g"} for row in made_up_rows(60)], "too few groups"),
    ],
)
def test_useless_data_is_refused_and_the_old_model_kept(rows, reason, small_model):
    write_rows("rows.jsonl", rows)
    Path("m.hld").write_bytes(small_model.read_bytes())
    assert reason in run("train", "--output=m.hld", "rows.jsonl", status=1).err
    assert Path("m.hld").read_bytes() == small_model.read_bytes()


def test_weights_decide_between_conflicting_rows():
    flipped = {"human": "machine", "machine": "human"}
    rows = [row | {"w": 100} for row in made_up_rows(60)]
    rows += [row | {"w": 1, "label": flipped[row["label"]]} for row in made_up_rows(180, seed=5)]
    write_rows("rows.jsonl", rows)
    run("train", "--weight-field=w", "--output=m.hld", "rows.jsonl")
    assert auroc("m.hld") > 0.9


def test_sources_are_held_out_whole():
    """Each source has words of its own and one label, so nothing carries over to another."""
    rng = random.Random(0)
    rows = []
    for source in range(30):
        words = ["".join(rng.choices("abcdefgh", k=6)) for _ in range(20)]
        label = ["human", "machine"][source % 2]
        rows += [
            {"text": " ".join(rng.choices(words, k=60)), "label": label, "source": source}
            for _ in range(10)
        ]
    write_rows("rows.jsonl", rows)
    assert "Only 0 of the human texts" in run("train", "--output=m.hld", "rows.jsonl").err
    summary = info("m.hld")["training"]
    assert "held-out sources" in summary
    assert float(summary.split("AUROC ")[1].split()[0]) < 80


def test_a_group_stays_whole_across_sources():
    """Near-copies of a text share a group and a random label, but not a source."""
    rng = random.Random(0)
    rows = [
        {
            "text": f"{row['text']} Copy {copy * 'x'}.",
            "label": label,
            "group": n,
            "source": (n + copy) % 9,
        }
        for n, row in enumerate(made_up_rows(200, lean=0.5))
        for label in [rng.choice(["human", "machine"])]
        for copy in range(4)
    ]
    write_rows("rows.jsonl", rows)
    run("train", "--output=m.hld", "rows.jsonl")
    assert float(info("m.hld")["training"].split("AUROC ")[1].split()[0]) < 70


def test_only_a_files_own_folder_labels_it():
    Path("ai/essays").mkdir(parents=True)
    Path("ai/essays/one.txt").write_text("Some words.")
    assert "no label" in run("eval", "ai/essays", status=1).err


def test_the_threshold_holds_on_new_human_texts():
    write_rows("rows.jsonl", made_up_rows(2000, lean=0.6))
    run("train", "--output=m.hld", "rows.jsonl")
    fresh = as_lines(made_up_rows(4000, seed=7, lean=0.6))
    (line,) = run_json("eval", "--model=m.hld", "--fpr=0.05", "-", stdin=fresh)
    assert 0.015 < line["human_flagged"]["value"] < 0.065
    assert line["machine_flagged"]["value"] > 0.2


def write_treebank():
    """A toy grammar where "saw" is a noun or a verb, and a noun a subject or an object."""
    rng = random.Random(0)
    lines = []
    for _ in range(4000):
        nouns = [rng.choice(["cat", "saw", "hund", "caf\u00e9"]) for _ in range(2)]
        words = [("the", "DET", "det"), (nouns[0], "NOUN", "nsubj")]
        words += [(rng.choice(["saw", "ate"]), "VERB", "root"), ("the", "DET", "det")]
        words += [(nouns[1], "NOUN", "obj"), (".", "PUNCT", "punct")]
        lines += ["# text = ...", "1-2\tthecat" + "\t_" * 8]
        lines += [f"{n}\t{w}\t_\t{t}\t_\t_\t0\t{d}\t_\t_" for n, (w, t, d) in enumerate(words, 1)]
        lines.append("")
    Path("bank.conllu").write_text("\r\n".join(lines), encoding="utf-8")


def test_a_new_tagger_and_new_vectors():
    write_treebank()
    rows = made_up_rows(100)
    words = sorted({word for row in rows for word in row["text"].lower().replace(".", "").split()})
    rng = random.Random(0)
    vectors = [" ".join([word, *(f"{rng.gauss(0, 1):.3f}" for _ in range(8))]) for word in words]
    Path("words.vec").write_text("\n".join([f"{len(words)} 8", *vectors]))
    write_rows("rows.jsonl", rows)
    parts = ["--tagger=bank.conllu", "--vectors=words.vec", "--language=xx"]
    run("train", *parts, "--levels=semantic", "--output=m.hld", "rows.jsonl")

    assert info("m.hld")["tagger.agreement"].startswith("100.0% of tags and 100.0% of labels")
    lines = run("annotate", "--model=m.hld", stdin="the saw saw the saw.").out.splitlines()[1:-1]
    assert [line.split("\t")[4] for line in lines] == [
        "DET",
        "NOUN",
        "VERB",
        "DET",
        "NOUN",
        "PUNCT",
    ]
    assert [line.split("\t")[7] for line in lines] == [
        "det",
        "nsubj",
        "root",
        "det",
        "obj",
        "punct",
    ]
    assert detect("--model=m.hld", stdin=TEST_ROWS)[0]["language"] == "xx"
    assert auroc("m.hld") > 0.99


@pytest.mark.parametrize(
    ("option", "contents", "reason"),
    [
        ("--tagger", "# ok\n1 word _\n", "part, line 2: not CoNLL-U"),
        ("--tagger", "1\ta\t_\tX\t_\t_\t0\troot\t_\t_\n", "at least 100"),
        ("--tagger", "".join(f"1\ta\t_\tX\tT{n}\t_\t0\tr\t_\t_\n" for n in range(99)), "line 65"),
        ("--vectors", "a 1 2 3\nb 1 2\n", "part, line 2: 2 numbers"),
        ("--vectors", "a 1 nan\n", "part, line 1: not a word and its vector"),
        ("--vectors", "", "no word vectors"),
        ("--vectors", "3 2\na 1 2\n", "cut short"),
        ("--tagger", "1\ta\t_\t_\t_\t_\t0\t_\t_\t_\n" * 200, "needs tags"),
    ],
    ids=range(8),
)
def test_a_broken_part_is_refused(option, contents, reason):
    Path("part").write_text(contents)
    assert reason in run("train", option, "part", "--output=m.hld", "-", status=1).err


@needs_data
def test_detectrl_trains_as_it_is():
    run("train", "--output=m.hld", DATA / "detectrl/train/xsum.jsonl.zst")
    (line,) = run_json("eval", "--model=m.hld", DATA / "detectrl/test/xsum.jsonl.zst")
    assert line["auroc"]["value"] > 0.99
