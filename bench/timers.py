"""Timers for hld's four interfaces. A timer takes a file and gives the wall-clock seconds."""

import json
import os
import subprocess
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from functools import cache
from http.client import HTTPConnection
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import corpus
from harness import HLD, WORK, Argument, rows_in

Timer = Callable[[Path], float]
Options = Mapping[str, object]

ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "RAYON_NUM_THREADS"], "1")


def texts_in(path: Path) -> list[str]:
    return [row["text"] for row in rows_in(path)]


def in_process(work: Callable[[Any], object], prepare: Callable[[Path], Any] = Path) -> Timer:
    """Times the work alone, on what `prepare` makes of the file."""

    def timer(path: Path) -> float:
        given = prepare(path)
        start = time.perf_counter()
        work(given)
        return time.perf_counter() - start

    return timer


def command(job: str, options: Options) -> Timer:
    """From start to exit, with the results written to a file."""
    flags = [
        f"--{name}" + ("" if value == "true" else f"={value}") for name, value in options.items()
    ]

    def run(path: Path) -> None:
        with (WORK / "output").open("w") as output:
            subprocess.run([HLD, job, "--quiet", *flags, path], check=True, stdout=output)

    return in_process(run)


def resident(running: ExitStack, program: Iterable[Argument]) -> Timer:
    """A program that stays up, and answers each path on its input with its own time."""
    pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    child = running.enter_context(
        subprocess.Popen(list(program), env=os.environ | ONE_THREAD, **pipes)
    )

    def timer(path: Path) -> float:
        assert child.stdin
        assert child.stdout
        print(path, file=child.stdin, flush=True)
        return float(child.stdout.readline())

    return timer


@cache
def c_program() -> Path:
    program, library = WORK / "c_api", HLD.resolve().parent / "lib"
    source, headers = corpus.ROOT / "bench" / "c_api.c", corpus.ROOT / "include"
    linking = [f"-L{library}", f"-Wl,-rpath,{library}", "-lhld"]
    subprocess.run(["cc", "-O2", f"-I{headers}", source, "-o", program, *linking], check=True)
    return program


def c_job(running: ExitStack, job: str, options: Options) -> Timer:
    return resident(running, [c_program(), job, *(f"{n}={v}" for n, v in options.items())])


def c_score(running: ExitStack, options: Options) -> Timer:
    """`hld_score` on each text of a file of rows."""
    timer, texts = c_job(running, "score", options), WORK / "texts.bin"

    def score(path: Path) -> float:
        texts.write_text("".join(text + "\0" for text in texts_in(path)), encoding="utf-8")
        return timer(texts)

    return score


def http(
    running: ExitStack, request: Callable[[Path], tuple[str, bytes]], *flags: Argument
) -> Timer:
    """One request on an open connection. `request` gives its target and body."""
    serve: list[Argument] = [HLD, "serve", "--quiet", "--port=0", "--threads=1", "--timeout=600"]
    server = running.enter_context(
        subprocess.Popen([*serve, *flags], stdout=subprocess.PIPE, text=True)
    )
    running.callback(server.terminate)
    assert server.stdout
    connection = HTTPConnection(urlsplit(server.stdout.readline().strip()).netloc)
    running.callback(connection.close)

    def post(target_and_body: tuple[str, bytes]) -> None:
        connection.request("POST", *target_and_body)
        response = connection.getresponse()
        answer = response.read()
        if response.status != 200:
            raise RuntimeError(answer.decode())

    return in_process(post, request)


def as_texts(path: Path, **fields: object) -> tuple[str, bytes]:
    body = json.dumps({"texts": texts_in(path), **fields}, ensure_ascii=False)
    return "/v1/detect", body.encode()


def as_file(path: Path, query: str = "") -> tuple[str, bytes]:
    return f"/v1/files?name={path.name}{query}", path.read_bytes()
