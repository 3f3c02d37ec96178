"""A model that is replaced while it is in use goes on as it was opened."""

import json
import shutil
import struct
import subprocess
from pathlib import Path

import pytest

import tiny_lm
from serving import serving
from support import ESSAY, HLD, as_lines, made_up_rows, run, score_texts


def other_model(model):
    """Of the same size, so that no read of it faults."""
    return model.read_bytes()[::-1]


def served(server):
    return server.call("/v1/detect", {"text": ESSAY}).json


@pytest.mark.parametrize("how", ["renamed over", "copied over", "emptied"])
def test_a_server_keeps_the_model_that_it_opened(small_model, how):
    model = shutil.copy(small_model, Path("m.hld"))
    with serving(f"--model={model}") as server:
        before = served(server)
        if how == "renamed over":
            model.unlink()
        model.write_bytes(b"" if how == "emptied" else other_model(small_model))
        assert served(server) == before


def write_lm(seed):
    """Aligned as published files are, so that its numbers can be used where they are mapped."""
    weights = tiny_lm.write("lm", seed) / "model.safetensors"
    data = weights.read_bytes()
    end = 8 + struct.unpack_from("<Q", data)[0]
    header = data[8:end] + b" " * (-end % 8)
    weights.write_bytes(struct.pack("<Q", len(header)) + header + data[end:])
    return weights


def test_a_server_keeps_the_pretrained_part_that_it_opened():
    weights = write_lm(seed=0)
    arguments = ["--method=entropy", "--lm=lm", "--output=m.hld", "-"]
    run("train", *arguments, stdin=as_lines(made_up_rows(60)))
    with serving("--model=m.hld") as server:
        before = served(server)
        write_lm(seed=1)
        assert served(server) == before
        weights.write_bytes(b"")
        assert served(server) == before


def test_the_command_keeps_the_model_that_it_opened(small_model):
    model, pipe = shutil.copy(small_model, Path("m.hld")), subprocess.PIPE
    row = as_lines([{"text": ESSAY}])
    call = [HLD, "detect", "--format=jsonl", f"--model={model}"]
    with subprocess.Popen(call, stdin=pipe, stdout=pipe, text=True) as process:
        print(row * 2, end="", file=process.stdin, flush=True)
        (expected,) = score_texts([ESSAY], f"--model={model}")
        for _ in range(2):
            assert json.loads(process.stdout.readline())["score"] == expected["score"]
        model.write_bytes(other_model(small_model))
        out, _ = process.communicate(row)
    assert (json.loads(out)["score"], process.returncode) == (expected["score"], 0)
