"""hld train --method hld, with spaCy's English model and a tiny encoder of random weights.

tests/references compares it with the paper's Python stack.
"""

import math
import random
import shutil
import struct
from pathlib import Path

import numpy as np
import pytest
from test_model_file import build, read_sections

import tiny_encoder
from support import (
    ESSAY,
    LEVELS,
    SYNTAX,
    as_lines,
    made_up_rows,
    needs_syntax,
    run,
    run_json,
    score_texts,
)

ROWS = [row | {"text": row["text"][:300].rsplit(" ", 1)[0]} for row in made_up_rows(100, lean=1)]
OTHER_ROWS = made_up_rows(24, seed=1, lean=0.95)
TEXTS = [row["text"] for row in OTHER_ROWS]
WITHOUT_SYNTAX = "--levels=word,semantic"
SETTINGS = ["--order=1", "--smoothing=0.1", "--context-words=4", "--stride=2", "--kernel=joint"]


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    return tiny_encoder.write(tmp_path_factory.mktemp("encoder"))


@pytest.fixture(scope="module")
def train(encoder):
    """Returns the model's path, or what the command said where it is to fail."""

    def train(*options, output="m.hld", rows=ROWS, status=0, cache=0):
        fixed = ["--method=hld", "--trials=1", f"--encoder={encoder}", f"--syntax={SYNTAX}"]
        chosen = {option.split("=")[0]: option for option in [*fixed, *SETTINGS, *options]}
        arguments = [*chosen.values(), f"--cache-size={cache}", f"--output={output}", "-"]
        done = run("train", *arguments, stdin=as_lines(rows), status=status)
        assert Path(output).exists() == (status == 0)
        return done.err if status else Path(output)

    return train


@pytest.fixture(scope="module")
def model(train, tmp_path_factory):
    return train("--threads=1", output=tmp_path_factory.mktemp("model") / "four.hld")


@pytest.fixture(scope="module")
def light(train, tmp_path_factory):
    """A model that needs only the encoder, and so is quick to open."""
    return train(WITHOUT_SYNTAX, output=tmp_path_factory.mktemp("model") / "two.hld")


@pytest.fixture(scope="module")
def results(model):
    return explained(model, TEXTS, "--threads=1")


@pytest.fixture(scope="module")
def light_result(light):
    return explained(light, TEXTS[:1])[0]


def explained(model, texts, *options):
    return score_texts(texts, "--explain", f"--model={model}", *options)


def refusal(model, *options):
    return run("detect", f"--model={model}", *options, stdin=ESSAY, status=2).err


def numbers(model, name, kind):
    return np.frombuffer(read_sections(model.read_bytes())[name][1], kind)


def library_of(model, rows=ROWS):
    return [rows[number] for number in numbers(model, "library.texts", "<u4")]


@needs_syntax
def test_it_learns(model, results):
    assert [r["score"] > 0 for r in results] == [row["label"] == "machine" for row in OTHER_ROWS]
    for level in ("word", "semantic"):
        features = [result["features"][level] for result in results]
        assert np.mean(features[::2]) < 0 < np.mean(features[1::2])
    (figures,) = run_json("eval", f"--model={model}", "-", stdin=as_lines(OTHER_ROWS))
    assert figures["auroc"]["value"] == 1


@needs_syntax
def test_the_evidence_adds_up(results):
    for result in results:
        assert list(result["features"]) == list(result["evidence"]) == LEVELS
        assert sum(result["levels"].values()) == pytest.approx(result["score"], abs=1e-9)
        for level, evidence in result["evidence"].items():
            assert len(evidence) == len(result["tokens"])
            assert sum(evidence) == pytest.approx(result["levels"][level], abs=1e-3)


@needs_syntax
def test_scores_do_not_tie(results):
    assert len({result["score"] for result in results}) == len(results)


@needs_syntax
def test_threads_and_order_change_nothing(train, model, results):
    assert train("--threads=3").read_bytes() == model.read_bytes()
    backwards = explained(model, TEXTS[::-1], "--threads=3")[::-1]
    assert [r | {"id": None} for r in backwards] == [r | {"id": None} for r in results]


@needs_syntax
def test_layout_changes_no_feature(model, results):
    texts = [TEXTS[0].replace(" the ", "  the\r\n"), TEXTS[0].replace(" ", "\xa0")]
    assert [r["features"] for r in explained(model, texts)] == [results[0]["features"]] * 2


@needs_syntax
def test_odd_texts_have_finite_scores(model):
    texts = ["", " ", "a", "one two three four five", "\u4e2d\u6587" * 900, "\U0001f600 " * 700]
    texts += ["x" * 20000, "a,b," * 900 + " c d e f g h", "x" * 90 + (" " + "y" * 90) * 9]
    texts += ["[SEP] [CLS] \u0301 \x07 \xad a b c d e f"]
    for result in explained(model, texts):
        assert result["verdict"] == "cannot-assess"
        assert all(map(math.isfinite, [result["score"], *result["features"].values()]))


@needs_syntax
def test_a_long_text_is_scored_whole(model):
    human, machine = " ".join(TEXTS[::2]), " ".join(TEXTS[1::2])
    first, second, whole = explained(model, [human, machine, f"{human} {machine}"])
    assert whole["words"] == first["words"] + second["words"] > 3000
    share = len(first["tokens"]) / len(whole["tokens"])
    for level in ("word", "semantic"):
        a, b = first["features"][level], second["features"][level]
        mean = share * a + (1 - share) * b
        assert whole["features"][level] == pytest.approx(mean, abs=0.02 * (b - a))


@needs_syntax
def test_a_level_left_out_changes_no_other(train, light, results):
    syntactic = train("--levels=pos,dep", "--encoder=no-such-folder")
    for model, levels in [(light, ["word", "semantic"]), (syntactic, ["pos", "dep"])]:
        (result,) = explained(model, TEXTS[:1])
        assert result["features"] == {level: results[0]["features"][level] for level in levels}


@needs_syntax
def test_the_tag_set_changes_only_its_level(train):
    penn, universal = (
        explained(train("--levels=pos,dep", f"--tags={tags}", rows=ROWS[:40]), TEXTS[:1])[0]
        for tags in ("penn", "universal")
    )
    assert penn["features"]["pos"] != universal["features"]["pos"]
    assert penn["features"]["dep"] == universal["features"]["dep"]


@pytest.mark.parametrize(
    ("option", "changed"),
    [
        ("--order=2", ["word"]),
        ("--smoothing=2", ["word"]),
        ("--context-words=3", ["semantic"]),
        ("--stride=3", ["semantic"]),
        ("--neighbours=9", ["semantic"]),
        ("--context-temperature=0.37", ["semantic"]),
        ("--target-temperature=0.37", ["semantic"]),
        ("--kernel=unnormalised", ["semantic"]),
        ("--lists=1", ["semantic"]),
        ("--probes=1", ["semantic"]),
        ("--precision=fp32", ["semantic"]),
        ("--library-size=1000", ["word", "semantic"]),
        ("--seed=1", ["word", "semantic"]),
    ],
)
def test_an_option_changes_only_its_levels(train, light_result, option, changed):
    (after,) = explained(train(WITHOUT_SYNTAX, option), TEXTS[:1])
    before = light_result["features"]
    assert [level for level in before if before[level] != after["features"][level]] == changed


@pytest.mark.parametrize(
    "option",
    [
        "--kernel=cubic",
        "--tags=all",
        "--precision=fp8",
        "--order=99",
        "--neighbours=0",
        "--stride=0",
    ],
)
def test_a_wrong_option_is_named(train, option):
    assert option.split("=")[0] in train(option, status=2)


def test_texts_too_short_for_windows_are_refused(train):
    rows = [row | {"text": " ".join(row["text"].split()[:5])} for row in ROWS]
    assert "too short for the semantic level" in train(WITHOUT_SYNTAX, rows=rows, status=1)


def test_the_library_is_half_of_each_class_and_keeps_groups_whole(train):
    rows = [row | {"group": number // 4} for number, row in enumerate(ROWS[:96])]
    library = library_of(train("--levels=word", rows=rows), rows)
    assert sorted(row["label"] for row in library) == ["human"] * 24 + ["machine"] * 24
    assert len({row["group"] for row in library}) == 12


@pytest.mark.parametrize(("precision", "least_cosine"), [("fp32", 0.9999), ("int8", 0.999)])
def test_the_datastore_holds_a_plain_forward_pass(train, precision, least_cosine):
    """With a stride of 1 every run of four words is a context, if two more follow it."""
    options = ["--levels=semantic", "--stride=1", "--library-size=150", f"--precision={precision}"]
    model, weights, targets = train(*options), tiny_encoder.tensors(), {}
    for words in (r["text"].lower().split() for r in library_of(model) if r["label"] == "human"):
        for i in range(4, len(words) - 1):
            target = tiny_encoder.embed(" ".join(words[i : i + 2]), weights)
            targets.setdefault(" ".join(words[i - 4 : i]), []).append(target)

    def directions(vectors):
        rows = np.reshape(vectors, (len(targets), tiny_encoder.WIDTH)).astype(float)
        return rows / np.linalg.norm(rows, axis=1, keepdims=True)

    contexts = directions([tiny_encoder.embed(context, weights) for context in targets])
    cosines = contexts @ directions(numbers(model, "semantic.human.contexts", "i1")).T
    assert cosines.max(1).min() > least_cosine
    stored = directions(numbers(model, "semantic.human.targets", "i1"))[cosines.argmax(1)]
    means = directions([np.mean(vectors, 0) for vectors in targets.values()])
    assert (stored * means).sum(1).min() > least_cosine


def test_a_moved_part_is_named_and_can_be_given(train, encoder):
    model = train(WITHOUT_SYNTAX, f"--encoder={shutil.copytree(encoder, 'here')}")
    before = explained(model, TEXTS[:1])
    Path("here").rename("there")
    assert "here, which is missing; name its folder with --encoder" in refusal(model)
    assert explained(model, TEXTS[:1], "--encoder=there") == before


@pytest.mark.parametrize(
    "change",
    [{"weights": tiny_encoder.tensors(1)}, {"num_attention_heads": 6}, {"layer_norm_eps": 1e-5}],
    ids=["weights", "heads", "epsilon"],
)
def test_another_encoder_is_refused(light, change):
    message = refusal(light, f"--encoder={tiny_encoder.write('other', **change)}")
    assert "other is not the encoder that" in message


@needs_syntax
def test_another_pipeline_is_refused(model):
    labels = shutil.copytree(SYNTAX, Path("other")) / "tagger" / "cfg"
    labels.write_text(labels.read_text().replace('"XX"', '"YY"'))
    assert "other is not the syntax that" in refusal(model, "--syntax=other")


@pytest.mark.parametrize("name", ["config.json", "tokenizer.json", "model.safetensors"])
def test_a_truncated_or_missing_file_is_named_with_its_remedy(light, name):
    path = tiny_encoder.write("broken") / name
    path.write_bytes(path.read_bytes()[:-20])
    truncated = refusal(light, "--encoder=broken")
    path.unlink()
    for message in (truncated, refusal(light, "--encoder=broken")):
        assert str(path) in message
        assert "hld pull" in message


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"model_type": "t5"}, "model_type"),
        ({"hidden_act": "relu"}, "hidden_act"),
        ({"is_decoder": True}, "decoder"),
        ({"num_attention_heads": 5}, "do not divide"),
        ({"num_hidden_layers": 1}, "more layers"),
        ({"num_hidden_layers": 3}, "encoder.layer.2"),
        ({"intermediate_size": 51}, "intermediate.dense"),
        ({"layer_norm_eps": "small"}, "layer_norm_eps"),
    ],
    ids=range(8),
)
def test_an_encoder_that_cannot_be_run_is_refused(train, settings, reason):
    folder = tiny_encoder.write("odd", **settings)
    assert reason in train(WITHOUT_SYNTAX, f"--encoder={folder}", status=1)


def test_a_part_that_was_never_pulled_says_how(train, monkeypatch):
    monkeypatch.setenv("HF_HUB_CACHE", "hub")
    assert "hld pull some/encoder" in train("--encoder=some/encoder", status=1)


def test_a_model_keeps_to_the_commit_that_it_was_trained_with(train, monkeypatch):
    monkeypatch.setenv("HF_HUB_CACHE", "hub")
    cached, old, new = Path("hub/models--some--encoder"), "a" * 40, "b" * 40
    for folder in ("refs", "snapshots"):
        (cached / folder).mkdir(parents=True)
    tiny_encoder.write(cached / "snapshots" / old)
    (cached / "refs/main").write_text(old)
    model = train(WITHOUT_SYNTAX, "--encoder=some/encoder")
    before = explained(model, TEXTS[:1])
    (cached / "refs/main").write_text(new)
    assert explained(model, TEXTS[:1]) == before
    (cached / "snapshots" / old).rename(cached / "snapshots" / new)
    assert f"hld pull some/encoder@{old}" in run("info", model, status=2).err


@needs_syntax
def test_training_resumes_from_the_cache(train, model, monkeypatch, tmp_path):
    """An entry is a new file each time that it is computed. A kill leaves some missing or cut."""

    def train_with_cache():
        assert train("--threads=1", cache=1).read_bytes() == model.read_bytes()
        return sorted(tmp_path.glob("hld/annotations/" + "?" * 32))

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    entries = train_with_cache()
    assert len(entries) >= 2 * len(ROWS)
    contents = [entry.read_bytes() for entry in entries]
    for entry in entries[::3]:
        entry.unlink()
    for entry in entries[1::3]:
        entry.write_bytes(entry.read_bytes()[:100])
    for entry in entries[2::3]:
        Path(entry.name).hardlink_to(entry)
    assert [entry.read_bytes() for entry in train_with_cache()] == contents
    assert all(entry.samefile(entry.name) for entry in entries[2::3])


def test_scoring_keeps_nothing_of_a_text_on_disk(light, monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    explained(light, TEXTS[:1])
    assert not list(tmp_path.iterdir())


def forge(model, name, change):
    sections = read_sections(model.read_bytes())
    kind, items = sections.pop(name)
    Path("forged.hld").write_bytes(
        build(sections | ({name: (kind, change(items))} if change else {}))
    )
    return "forged.hld"


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("word.nodes", lambda items: items[:-32]),
        ("word.nodes", lambda items: items[:20] + b"\xff" * 4 + items[24:]),
        ("word.order", lambda _: struct.pack("<d", 99)),
        ("word.smoothing", lambda _: struct.pack("<d", 0)),
        ("word.sequence", lambda _: b"rhyme\0"),
        ("encoder.precision", lambda _: b"fp8\0"),
        ("encoder.stride", lambda _: struct.pack("<d", 0)),
        ("semantic.kernel", lambda _: b"cubic\0"),
        ("semantic.neighbours", lambda _: struct.pack("<d", 1000)),
        ("semantic.target-temperature", lambda _: struct.pack("<d", math.nan)),
        ("semantic.human.starts", lambda _: b""),
        ("semantic.human.starts", lambda items: items[:4] * 2 + items[8:]),
        ("semantic.human.centroids", None),
        ("semantic.machine.contexts", lambda items: items[:-1]),
        ("semantic.machine.target-scales", lambda items: struct.pack("<f", math.inf) + items[4:]),
    ],
    ids=range(15),
)
def test_a_damaged_section_is_named(light, name, change):
    assert name in refusal(forge(light, name, change))


def test_scrambled_tables_do_not_crash(light):
    rng = random.Random(0)

    def scramble(items):
        scrambled = bytearray(items)
        scrambled[rng.randrange(len(items))] = rng.randrange(256)
        return bytes(scrambled)

    statuses = set()
    for name in read_sections(light.read_bytes()):
        if name.startswith(("word.", "semantic.human.")):
            options = ["--explain", f"--model={forge(light, name, scramble)}"]
            statuses.add(run("detect", *options, stdin=TEXTS[0], status=(0, 2)).returncode)
    assert statuses == {0, 2}
