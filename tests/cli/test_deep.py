"""hld train --method deep, and its cascade, with a tiny encoder of random weights.

tests/references has the shipped model, and compares it with PyTorch.
"""

import math
import signal
import struct
import subprocess
from pathlib import Path
from statistics import linear_regression

import pytest
from test_model_file import build, read_sections

import tiny_encoder
import tiny_lm
from mock_hub import NAME
from serving import wait_for
from support import (
    ESSAY,
    HLD,
    LEVELS,
    ROOT,
    licence,
    made_up_rows,
    run,
    run_json,
    score_texts,
    write_rows,
)

ROWS = [row | {"source": f"s{i // 20}"} for i, row in enumerate(made_up_rows(200, lean=0.62))]
CLEAR = [row["text"] for row in made_up_rows(12, seed=1, lean=1)]
UNCLEAR = [row["text"] for row in made_up_rows(60, seed=2, lean=0.55)]
LIGHT = ["--subwords=3000"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    made = tmp_path_factory.mktemp("deep")
    tiny_encoder.write(made / "encoder")
    write_rows(made / "rows.jsonl", ROWS)
    return made


@pytest.fixture(scope="module")
def arguments(folder):
    settings = ["--freeze=1", "--learning-rate=3e-3", "--cache-size=0", "--output=m.hld"]
    encoder = f"--encoder={folder / 'encoder'}"
    return ["train", "--method=deep", encoder, *settings, folder / "rows.jsonl"]


@pytest.fixture(scope="module")
def model(folder, arguments):
    run(*arguments, "--threads=1", f"--output={folder / 'deep.hld'}")
    return folder / "deep.hld"


def explained(model, texts, *options):
    return score_texts(texts, "--explain", f"--model={model}", *options)


def info(*arguments):
    return run_json("info", *arguments)[0]


def assert_adds_up(result):
    assert sum(result["levels"].values()) == pytest.approx(result["score"], abs=1e-9)
    for level, evidence in result["evidence"].items():
        assert sum(evidence) == pytest.approx(result["levels"][level], abs=1e-4)


def test_the_encoder_learns_and_the_evidence_adds_up(model):
    results = explained(model, CLEAR)
    read = [result["features"]["encoder"] for result in results]
    assert max(read[::2]) < min(read[1::2])
    for result in results:
        assert list(result["levels"]) == [*LEVELS, "encoder"]
        assert "attention" not in result
        assert_adds_up(result)


def test_the_encoders_evidence_lies_on_the_stretch_that_tells(model):
    human, machine = CLEAR[:2]
    (result,) = explained(model, [f"{machine} {human}"])
    cut = sum(start < len(machine) for start, _ in result["offsets"])
    evidence = result["evidence"]["encoder"]
    assert len(result["passages"]) == 1
    assert sum(evidence[:cut]) > 0 > sum(evidence[cut:])


def test_each_passage_has_its_own_levels(model):
    human, machine = " ".join(CLEAR[::2]), " ".join(CLEAR[1::2])
    text = f"{human} {machine}"
    (result,) = explained(model, [text])
    first, *_, last = result["passages"]
    assert (first["start"], last["end"]) == (0, len(text))
    assert first["levels"]["encoder"] < last["levels"]["encoder"]
    (alone,) = explained(model, [text[last["start"] :]])
    assert alone["levels"] == pytest.approx(last["levels"], abs=1e-9)
    assert alone["score"] == pytest.approx(last["score"], abs=1e-9)


def test_the_terminal_and_the_report_show_each_passage(model):
    text = licence("Apache-2.0").replace("License", "<i>License\x1b")
    (result,) = explained(model, [text])
    shown = run("detect", "--explain", "--report=r.html", f"--model={model}", stdin=text).out
    assert shown.count("\n  part ") == len(result["passages"])
    assert "\x1b" not in shown
    page = Path("r.html").read_text()
    assert page.count("Phrasing in context") == len(result["passages"]) + 1 > 3
    assert "<i>License" not in page


def test_odd_texts_have_finite_scores(model):
    texts = ["One sentence.", "a", "12 + 34 = 46", "...", "", "\u0301", "中文", "x" * 20_000]
    for options in ([], ["--cascade"]):
        for result in explained(model, texts, *options):
            assert math.isfinite(result["score"])
            assert result["verdict"] == "cannot-assess"


def test_results_depend_on_neither_layout_nor_threads_nor_the_cache(model):
    def scores(texts, *options):
        return [result["score"] for result in explained(model, texts, *options)]

    expected = scores(CLEAR, "--threads=1")
    assert scores(text.replace(" ", "  ").replace(". ", ".\r\n") for text in CLEAR) == expected
    assert scores(CLEAR[::-1], "--threads=3") == expected[::-1]
    assert scores(CLEAR, "--cache-size=1") == scores(CLEAR, "--cache-size=1") == expected


def test_two_models_of_one_encoder_do_not_share_cached_results(model, arguments):
    run(*arguments, *LIGHT)
    explained(model, CLEAR, "--cache-size=1")
    assert explained("m.hld", CLEAR, "--cache-size=1") == explained("m.hld", CLEAR)


def test_the_cascade_gives_the_fast_models_score_rescaled_or_the_whole_ones(model, folder):
    run("train", "--output=fast.hld", folder / "rows.jsonl")
    texts = CLEAR + UNCLEAR
    low, high = struct.unpack("<2d", read_sections(model.read_bytes())["cascade.doubt"][1])
    results = explained(model, texts, "--cascade")
    fast = [result["score"] for result in explained("fast.hld", texts)]
    skimmed = [n for n, result in enumerate(results) if result["levels"]["encoder"] == 0]
    line = linear_regression([fast[n] for n in skimmed], [results[n]["score"] for n in skimmed])
    seen = set()
    for result, quick, whole in zip(results, fast, explained(model, texts), strict=True):
        rescaled = line.slope * quick + line.intercept
        place = (rescaled >= low) + (rescaled > high)
        assert result["score"] == pytest.approx(whole["score"] if place == 1 else rescaled)
        assert result["model"].startswith("custom-cascade@")
        assert_adds_up(result)
        seen.add(place)
    assert seen == {0, 1, 2}


def test_thresholds_allow_for_writers_who_were_not_held_out(arguments):
    """The sources that are held out write plainly, and three others much as a machine does."""

    def rows(source, seed, lean):
        return [row | {"source": source} for row in made_up_rows(60, seed, lean)]

    plain = [row for n in range(6) for row in rows(f"plain{n}", n, 0.8)]
    formal = [row for n in range(6, 9) for row in rows(f"formal{n}", n, 0.4)[::2]]
    write_rows("rows.jsonl", plain + formal)
    run(*arguments[:-1], *LIGHT, "--hold-out=plain0,plain1", "rows.jsonl")
    texts = [row["text"] for row in made_up_rows(400, seed=9, lean=0.4)[::2]]
    for options in ([], ["--cascade"]):
        results = score_texts(texts, "--model=m.hld", "--fpr=0.01", *options)
        assert sum(bool(result["spans"]) for result in results) <= 16


def test_calibrating_sets_the_rate_with_and_without_the_cascade(model):
    people = [row for row in made_up_rows(1200, seed=4, lean=0.45) if row["label"] == "human"]
    write_rows("people.jsonl", people[:300])
    run("calibrate", f"--model={model}", "--fpr=0.05", "--output=own.hld", "people.jsonl")
    texts = [row["text"] for row in people[300:]]
    for options in (["--fpr=0.05"], ["--fpr=0.05", "--cascade"]):
        before, after = (
            sum(bool(result["spans"]) for result in score_texts(texts, f"--model={m}", *options))
            for m in (model, "own.hld")
        )
        assert 3 <= after <= 30 < before
    assert info("own.hld") != info("own.hld", "--cascade")


def test_wrong_calls_are_named(model, small_model, arguments):
    assert "needs a deep model" in run("info", small_model, "--cascade", status=2).err
    assert "give only one" in run("detect", "--deep", f"--model={model}", status=2).err
    assert 'the source "s99"' in run(*arguments, "--hold-out=s1, s99", status=2).err
    every = ",".join({row["source"] for row in ROWS})
    assert (
        "100 of the 100 human texts are held out"
        in run(*arguments, f"--hold-out={every}", status=1).err
    )
    assert "neither a folder" in run(*arguments, "--lm=owner/none", status=1).err
    assert not list(Path().iterdir())


def test_the_encoder_never_reads_the_sources_held_out(arguments):
    run(*arguments, *LIGHT, "--hold-out=s0,s1,s2")
    assert " on 60 of them from sources " in info("m.hld")["training"]
    assert info("m.hld")["calibration.texts"] <= 30


def test_a_group_goes_with_any_of_its_texts_that_is_held_out(arguments):
    write_rows("grouped.jsonl", [row | {"group": str(i % 100)} for i, row in enumerate(ROWS)])
    run(*arguments[:-1], *LIGHT, "--hold-out=s7,s8", "grouped.jsonl")
    assert " on 80 of them " in info("m.hld")["training"]


def test_too_few_texts_to_hold_out_are_refused(arguments):
    write_rows("few.jsonl", made_up_rows(60))
    assert "needs 20 on each side" in run(*arguments[:-1], "few.jsonl", status=1).err


def test_texts_without_sources_are_held_out_by_group(arguments):
    write_rows("plain.jsonl", made_up_rows(100))
    run(*arguments[:-1], *LIGHT, "--freeze=0", "--levels=word", "plain.jsonl")
    assert "from groups" in info("m.hld")["training"]
    assert list(explained("m.hld", CLEAR[:1], "--cascade")[0]["levels"]) == ["word", "encoder"]


def test_a_language_model_adds_levels(arguments):
    tiny_lm.write(Path("lm"))
    run(*arguments, *LIGHT, "--lm=lm")
    for result in explained("m.hld", CLEAR) + explained("m.hld", CLEAR, "--cascade"):
        assert list(result["levels"])[4:] == ["encoder", "log-probability", "entropy", "lrr"]
        assert_adds_up(result)


def test_a_run_that_is_killed_resumes_and_gives_the_same_file(model, arguments):
    command = [HLD, *arguments, "--checkpoint-every=0"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        wait_for(Path("m.hld.checkpoint").exists)
        process.send_signal(signal.SIGKILL)
    assert "Resuming after step" in run(*arguments, "--threads=3").err
    assert Path("m.hld").read_bytes() == model.read_bytes()


@pytest.mark.parametrize(
    ("name", "kind", "items", "reason"),
    [
        ("reader.tuned", 2, bytes(100), "reader.scales"),
        ("reader.head", 6, bytes(8), "reader.head"),
        ("reader.frozen-layers", 5, struct.pack("<d", 0), "not the encoder that was tuned"),
        ("cascade.levels", 5, struct.pack("<d", 9), "cascade.levels"),
        ("cascade.doubt", 5, bytes(8), "cascade.doubt"),
    ],
)
def test_forged_sections_are_refused(model, name, kind, items, reason):
    Path("m.hld").write_bytes(build(read_sections(model.read_bytes()) | {name: (kind, items)}))
    assert reason in run("detect", "--model=m.hld", "--cascade", stdin=ESSAY, status=2).err


def test_pulling_a_model_fetches_its_parts(hub, folder, arguments):
    hub.files = {path.name: path.read_bytes() for path in (folder / "encoder").iterdir()}
    run("pull", NAME)
    run(*arguments, *LIGHT, f"--encoder={NAME}")
    hub.cache.rename("gone")
    hub.fetched()
    assert f"hld pull {NAME}@" in run("detect", "--model=m.hld", stdin=ESSAY, status=2).err
    assert not hub.requests
    assert run("pull", "m.hld").out == f"{hub.snapshot}\n"
    run("detect", "--model=m.hld", stdin=ESSAY)
    assert run("pull", "en-fast").out == ""


def test_the_shipped_model_is_small_and_says_what_to_fetch_when_offline(hub):
    assert (ROOT / "models" / "en-deep.hld").stat().st_size <= 30_000_000
    for call in (["detect", "--deep"], ["detect", "--cascade"], ["serve", "--model=en-deep"]):
        done = run(*call, stdin=ESSAY, status=2, env={"HF_HUB_OFFLINE": "1"})
        assert "sentence-transformers/all-MiniLM-L6-v2" in done.err
        assert "run `hld pull en-deep`" in done.err
        assert done.out == ""
    assert not hub.requests
