"""hld train --method mhfd, with spaCy's English model and tiny transformers of random weights.

tests/references compares it with PyTorch.
"""

import math
import os
import resource
import signal
import subprocess
from pathlib import Path

import pytest
from test_model_file import build, read_sections

import tiny_encoder
import tiny_lm
from support import (
    HLD,
    SYNTAX,
    as_lines,
    made_up_rows,
    needs_syntax,
    run,
    run_json,
    score_texts,
    write_rows,
)

GROUPS = ["semantic", "syntactic", "statistical"]
ROWS = [row | {"text": row["text"][:200].rsplit(" ", 1)[0]} for row in made_up_rows(60, lean=1)]
OTHER_ROWS = made_up_rows(12, seed=1, lean=1)
TEXTS = [row["text"] for row in OTHER_ROWS]
LIGHT = ["--levels=semantic,statistical", "--epochs=3"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    made = tmp_path_factory.mktemp("mhfd")
    tiny_encoder.write(made / "encoder")
    tiny_lm.write(made / "lm")
    write_rows(made / "rows.jsonl", ROWS)
    return made


@pytest.fixture(scope="module")
def arguments(folder):
    parts = [f"--encoder={folder / 'encoder'}", f"--lm={folder / 'lm'}", f"--syntax={SYNTAX}"]
    settings = ["--batch=4", "--learning-rate=1e-3", "--cache-size=0", "--output=m.hld"]
    return ["train", "--method=mhfd", *parts, *settings, folder / "rows.jsonl"]


@pytest.fixture(scope="module")
def model(folder, arguments):
    run(*arguments, f"--output={folder / 'whole.hld'}")
    return folder / "whole.hld"


@pytest.fixture(scope="module")
def light(folder, arguments):
    run(*arguments, *LIGHT, "--threads=1", f"--output={folder / 'light.hld'}")
    return folder / "light.hld"


def explained(model, texts, *options):
    return score_texts(texts, "--explain", f"--model={model}", *options)


def files():
    return [path.name for path in Path().iterdir()]


def ranks_rightly(results):
    scores = [result["score"] for result in results]
    return max(scores[::2]) < min(scores[1::2])


@needs_syntax
def test_it_learns_and_its_evidence_adds_up(model):
    results = explained(model, TEXTS)
    assert ranks_rightly(results)
    for result in results:
        assert list(result["levels"]) == list(result["attention"]) == GROUPS
        assert sum(result["levels"].values()) == pytest.approx(result["score"], abs=1e-9)
        assert sum(result["attention"].values()) == pytest.approx(1, abs=1e-6)
        for group, evidence in result["evidence"].items():
            assert sum(evidence) == pytest.approx(result["levels"][group], abs=1e-3)
            assert len(set(evidence)) > 5
    shown = run("detect", "--explain", f"--model={model}", stdin=TEXTS[0]).out
    assert "attention" in shown
    assert "statistical" in shown
    run("detect", "--report=r.html", f"--model={model}", stdin=TEXTS[0])
    assert ", attention " in Path("r.html").read_text()


def test_the_evidence_lies_on_the_words_that_tell(light):
    (result,) = explained(light, ["The tapestry of a landscape is in the kitchen with a bus."])
    evidence = dict(zip(result["tokens"], result["evidence"]["semantic"], strict=True))
    assert evidence["tapestry"] + evidence["landscape"] > evidence["kitchen"] + evidence["bus"]


@needs_syntax
def test_odd_texts_have_finite_scores(model):
    texts = ["One sentence.", "a", "12 + 34 = 46", "...", "", "\u0301", "中文", "x" * 20_000]
    for result in explained(model, texts):
        assert math.isfinite(result["score"])
        assert result["verdict"] == "cannot-assess"


def test_the_end_of_a_long_text_counts(light):
    for start in (TEXTS[0], " ".join(TEXTS)):
        first, second = explained(light, [start + " The bus.", start + " The realm."])
        for group in first["features"]:
            assert first["features"][group] != second["features"][group]


def test_threads_order_and_the_cache_change_nothing(arguments, light):
    run(*arguments, *LIGHT, "--threads=3", "--cache-size=1")
    assert Path("m.hld").read_bytes() == light.read_bytes()
    assert files() == ["m.hld"]
    forwards, backwards = explained(light, TEXTS), explained(light, TEXTS[::-1], "--threads=1")
    assert [r | {"id": 0} for r in forwards] == [r | {"id": 0} for r in backwards[::-1]]


@pytest.mark.parametrize("frozen", [1, 2, 99])
def test_frozen_layers_are_left_out_of_the_model(arguments, light, frozen):
    def tuned(model):
        return len(read_sections(Path(model).read_bytes())["encoder.tuned"][1]) // 4

    options = [*arguments, "--method=encoder", f"--freeze={frozen}"]
    run(*options)
    run(*options, "--cache-size=1", "--output=cached.hld")
    sizes = {name: values.size for name, values in tiny_encoder.tensors().items()}
    assert tuned(light) == sum(sizes.values())
    assert tuned("m.hld") == (frozen == 1) * sum(n for k, n in sizes.items() if "layer.1" in k)
    assert Path("cached.hld").read_bytes() == Path("m.hld").read_bytes()
    assert ranks_rightly(explained("m.hld", TEXTS))


def test_length_alone_is_not_learnt(arguments):
    def rows(seed, count):
        """The classes have the same words, but a person writes three sentences at most."""
        for row in made_up_rows(count, seed=seed, lean=0.5):
            short = ".".join(row["text"].split(".")[: 1 + len(row["text"]) % 3]) + "."
            yield row | {"text": short} if row["label"] == "human" else row

    def gap(*options):
        run(*arguments[:-1], *LIGHT, *options, "-", stdin=as_lines(rows(2, 160)))
        scores = [r["score"] for r in explained("m.hld", [row["text"] for row in rows(3, 40)])]
        return (sum(scores[1::2]) - sum(scores[::2])) / 20

    assert gap("--keep-lengths") > 5 > 2 > abs(gap())


def test_averaged_groups_have_equal_weights(arguments):
    run(*arguments, *LIGHT, "--fusion=mean", "--adapter=0")
    (result,) = explained("m.hld", TEXTS[:1])
    assert result["attention"] == pytest.approx({"semantic": 0.5, "statistical": 0.5})


def killed_after_an_epoch(arguments):
    """Its first note, which follows the first checkpoint, goes to a closed pipe."""
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([HLD, *arguments, *LIGHT], stderr=writer, check=False)
    os.close(writer)
    assert done.returncode == -signal.SIGPIPE
    assert files() == ["m.hld.checkpoint"]
    return Path("m.hld.checkpoint").read_bytes()


def test_a_killed_run_resumes_to_the_same_model(arguments, light):
    killed_after_an_epoch(arguments)
    assert "Resuming after step 12 of 36" in run(*arguments, *LIGHT).err
    assert Path("m.hld").read_bytes() == light.read_bytes()
    assert files() == ["m.hld"]


def test_a_full_disk_keeps_the_last_checkpoint(arguments):
    def with_room_for(size):
        def limit():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

        command = [HLD, *arguments, *LIGHT]
        done = subprocess.run(
            command, preexec_fn=limit, capture_output=True, text=True, check=False
        )
        assert done.returncode == 1
        assert files() == ["m.hld.checkpoint"]
        return done.stderr

    saved = killed_after_an_epoch(arguments)
    assert "File too large; m.hld.checkpoint holds the first 12 steps" in with_room_for(1000)
    assert Path("m.hld.checkpoint").read_bytes() == saved
    assert "cannot write m.hld: File too large" in with_room_for(len(saved))
    assert "Resuming after step 36 of 36" in run(*arguments, *LIGHT).err


@pytest.mark.parametrize("rate", ["--learning-rate=100", "--head-learning-rate=1000"])
def test_a_run_that_diverges_stops_and_can_go_on_more_slowly(arguments, light, rate):
    one_step = ["--batch=64", "--epochs=1"]
    assert "diverged at step 1 of 1" in run(*arguments, *LIGHT, *one_step, rate, status=1).err
    saved = killed_after_an_epoch(arguments)
    message = run(*arguments, *LIGHT, rate, "--checkpoint-every=0", status=1).err
    assert "diverged at step 13" in message
    assert "holds the first 12 steps" in message
    assert Path("m.hld.checkpoint").read_bytes() == saved
    run(*arguments, *LIGHT)
    assert Path("m.hld").read_bytes() == light.read_bytes()


def test_a_run_that_learns_nothing_says_so(arguments):
    options = ["--method=encoder", "--learning-rate=0", "--head-learning-rate=0", "--seed=1"]
    assert "no better than a coin" in run(*arguments, *options).err


def test_few_texts_set_no_threshold_on_the_human_side(light):
    (about,) = run_json("info", light)
    thresholds = [value for name, value in about.items() if name.startswith("threshold")]
    assert min(thresholds) >= 0


def test_only_its_own_checkpoint_is_taken_and_no_other_file_is_lost(arguments):
    saved = killed_after_an_epoch(arguments)
    for option in ("--seed=1", "--freeze=1", "--fusion=mean", "--temperature=1", "--keep-lengths"):
        assert "other texts or settings" in run(*arguments, *LIGHT, option, status=1).err
    more = as_lines(OTHER_ROWS)
    assert "other texts or settings" in run(*arguments, *LIGHT, "-", stdin=more, status=1).err
    flipped = saved[:999] + bytes([saved[999] ^ 1]) + saved[1000:]
    for data, fault in [(saved[:-1], "cut short"), (flipped, "damaged"), (b"Mine", "not a check")]:
        Path("m.hld.checkpoint").write_bytes(data)
        assert fault in run(*arguments, *LIGHT, status=1).err
        assert Path("m.hld.checkpoint").read_bytes() == data


@pytest.mark.parametrize(
    ("option", "reason"),
    [
        ("--fusion=sum", "attention or mean"),
        ("--levels=word", "semantic,syntactic,statistical"),
        ("--epochs=0", "from 1"),
    ],
)
def test_wrong_calls(arguments, option, reason):
    assert reason in run(*arguments, *LIGHT, option, status=2).err


def test_a_checkpoint_that_cannot_be_written_is_found_first(arguments):
    message = run(*arguments, "--checkpoint=no/where", "--encoder=no/such", status=1).err
    assert "cannot write no/where" in message


def test_a_model_needs_its_own_encoder(light):
    other = tiny_encoder.write("other", tiny_encoder.tensors(seed=1))
    assert "is not the encoder" in run("detect", "--model", light, "--encoder", other, status=2).err


def test_forged_sections_do_not_crash(light):
    sections = read_sections(light.read_bytes())
    for name, (kind, data) in sections.items():
        if name.split(".")[0] in {"fusion", "semantic"} or name.endswith(("tuned", "-layers")):
            for forged in (data[:-8], b"\0" * len(data), b"\x7f" * len(data), b"\xff" * len(data)):
                Path("forged.hld").write_bytes(build(sections | {name: (kind, forged)}))
                output = run("detect", "--model=forged.hld", stdin="A bus.", status=(0, 1, 2)).out
                assert "nan" not in output
