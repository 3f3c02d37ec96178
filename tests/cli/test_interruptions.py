"""A kill or a full disk, at each call that changes a file, leaves the old file or the new one."""

import itertools
import os
import re
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

import tiny_encoder
import tiny_lm
from mock_hub import NAME, NEEDED, digest
from serving import wait_for
from support import ESSAY, HLD, ROOT, as_lines, made_up_rows, run, write_rows

OLD_MODEL = ROOT / "tests" / "models" / "fast-english-format-1.hld"
DISKS = {"local": "0", "plain": "1"}
SOME_WAYS = pytest.mark.parametrize(
    "interrupted", ["KILL_AT plain", "FULL_AT local"], indirect=True
)


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    built = tmp_path_factory.mktemp("disk") / "failing_disk.so"
    source = ROOT / "tests" / "failing_disk.c"
    subprocess.run(["cc", "-std=c23", "-shared", "-fPIC", "-o", built, source], check=True)
    return built


def on_disk(library, disk):
    sanitizer = "exitcode=99:verify_asan_link_order=0"
    return {"LD_PRELOAD": library, "PLAIN_DISK": DISKS[disk], "ASAN_OPTIONS": sanitizer}


@pytest.fixture(params=["KILL_AT local", "KILL_AT plain", "FULL_AT local", "FULL_AT plain"])
def interrupted(request, library):
    """Runs a call until it has been stopped at every step, and yields after each."""
    how, disk = request.param.split()

    def interrupted(*call):
        for step in itertools.count(1):
            env = interrupted.disk | {how: str(step)}
            done = run(*call, env=env, status=(0, 1, 2, -signal.SIGKILL))
            if done.returncode == 0 and not Path("full").exists():
                assert step > 4
                return
            Path("full").unlink(missing_ok=True)
            assert done.returncode <= 0 or "No space left" in done.err
            yield done

    interrupted.disk = on_disk(library, disk)
    return interrupted


def litter():
    return list(Path().rglob(".hld-*"))


def contents(names):
    """Without a report's date."""
    return {name: re.sub(rb"20\d\d-\d\d-\d\d", b"", Path(name).read_bytes()) for name in names}


@pytest.mark.parametrize(
    "call",
    [
        ["detect", "--output=o.jsonl.zst", "--report=o.html"],
        ["train", "--output=o.hld", "--levels=word", f"--tagger={OLD_MODEL}"],
        ["calibrate", "--output=o.hld", "--model=o.hld", "--fpr=0.1"],
    ],
    ids=lambda call: call[0],
)
def test_an_output_is_the_old_file_or_the_new(interrupted, call):
    names = [option.split("=")[1] for option in call if option.startswith(("--out", "--rep"))]
    old = {name: OLD_MODEL.read_bytes() if name == "o.hld" else b"old" for name in names}
    call = [*call, "--threads=1", "rows.jsonl"]

    def put_back():
        for name in names:
            Path(name).write_bytes(old[name])

    write_rows("rows.jsonl", made_up_rows(80))
    put_back()
    run(*call)
    new = contents(names)
    put_back()
    for done in interrupted(*call):
        for name, found in contents(names).items():
            assert found in ([new[name]] if done.returncode == 0 else [old[name], new[name]])
        assert len(litter()) <= len(names) * (done.returncode < 0)
        put_back()
    assert (contents(names), litter()) == (new, [])


@SOME_WAYS
def test_tuning_resumes_to_the_same_model(interrupted):
    write_rows("rows.jsonl", [row | {"text": row["text"][:150]} for row in made_up_rows(40)])
    call = ["train", "--method=encoder", f"--encoder={tiny_encoder.write('encoder')}", "rows.jsonl"]
    call += ["--epochs=1", "--freeze=2", "--cache-size=0", "--threads=1", "--output=o.hld"]
    run(*call)
    new = Path("o.hld").read_bytes()
    for _ in interrupted(*call):
        assert len(litter()) <= 2
        run(*call, env=interrupted.disk)
        assert Path("o.hld").read_bytes() == new
        assert (litter(), Path("o.hld.checkpoint").exists()) == ([], False)


@SOME_WAYS
def test_the_annotation_cache_holds_nothing_wrong(interrupted):
    model = ["--method=entropy", f"--lm={tiny_lm.write('lm')}", "--cache-size=0", "--output=m.hld"]
    run("train", *model, "-", stdin=as_lines(made_up_rows(40)))
    call = [
        "detect",
        "--model=m.hld",
        "--format=jsonl",
        "--cache-size=1",
        ROOT / "examples/note.txt",
    ]
    expected, cache = run(*call).out, Path(os.environ["XDG_CACHE_HOME"], "hld")
    whole = sorted(cache.rglob("*"))
    shutil.rmtree(cache)
    for done in interrupted(*call):
        assert done.returncode < 0 or done.out == expected
        assert run(*call).out == expected
        assert sorted(cache.rglob("*")) == whole
        shutil.rmtree(cache)


def files_of(folder):
    return {name: (folder / name).read_bytes() for name in NEEDED if (folder / name).exists()}


@SOME_WAYS
def test_a_name_leads_to_the_old_snapshot_or_the_new(hub, interrupted):
    run("pull", NAME)
    old = files_of(hub.snapshot)
    shutil.copytree(hub.cache, "before", symlinks=True)
    hub.files |= {"config.json": b"{}", "model.safetensors": b"new" * 1000}
    new = {name: hub.files[name] for name in NEEDED}
    for _ in interrupted("pull", NAME):
        commit = (hub.snapshot.parent.parent / "refs" / "main").read_text()
        assert files_of(hub.snapshot.parent / commit) in (old, new)
        assert not (hub.snapshot / "config.json").exists() or files_of(hub.snapshot) == new
        for blob in hub.cache.glob("*/blobs/[!.]*"):
            assert blob.name == digest(blob.read_bytes())
        assert files_of(Path(run("pull", NAME, env=interrupted.disk).out.strip())) == new
        assert litter() == []
        shutil.rmtree(hub.cache)
        shutil.copytree("before", hub.cache, symlinks=True)


@pytest.mark.parametrize("kind", DISKS)
def test_two_writers_of_one_file_spare_each_others_drafts(library, kind):
    disk = on_disk(library, kind)
    call, row = ["detect", "--output=o.jsonl"], as_lines([{"id": "first", "text": ESSAY}])
    with subprocess.Popen([HLD, *call], stdin=subprocess.PIPE, env=os.environ | disk) as first:
        if kind == "plain":
            wait_for(litter)
        run(*call, stdin=row.replace("first", "second"), env=disk)
        assert '"second"' in Path("o.jsonl").read_text()
        first.communicate(row.encode())
    assert (first.returncode, litter()) == (0, [])
    assert '"first"' in Path("o.jsonl").read_text()
