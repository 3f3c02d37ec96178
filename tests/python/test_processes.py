"""A detector among threads, processes and signals."""

import itertools
import multiprocessing
import os
import pickle
import shutil
import signal
import subprocess
import sys
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import pyarrow as pa
import pytest

import hld
from samples import TEXTS, numbered_texts
from support import ESSAY, ROOT

SHIPPED = ROOT / "models" / "en-fast.hld"


def endless_rows(text):
    """Hours of work in one call that runs no Python code, so only the binding can stop it."""
    indices = pa.repeat(pa.scalar(0, pa.int8()), 10_000_000)
    return pa.DictionaryArray.from_arrays(indices, [text])


def test_a_pickle_is_small_and_keeps_the_settings():
    detector = hld.Detector(fpr=0.2, threads=2)
    pickled = pickle.dumps(detector)
    assert len(pickled) < 500
    assert repr(pickle.loads(pickled)) == repr(detector)
    assert list(pickle.loads(pickled).detect_many(TEXTS)) == list(detector.detect_many(TEXTS))


def test_a_pickle_finds_its_model_from_another_folder_and_refuses_another(small_model):
    here = Path("mine.hld").absolute()
    shutil.copy(small_model, here)
    pickled = pickle.dumps(hld.Detector("mine.hld"))
    os.chdir("/")
    assert pickle.loads(pickled).model.startswith("custom@")
    here.unlink()
    shutil.copy(SHIPPED, here)
    with pytest.raises(ValueError, match="pickled with the model custom@"):
        pickle.loads(pickled)


def test_a_model_given_as_bytes_travels_in_the_pickle(small_model):
    copy = pickle.loads(pickle.dumps(hld.Detector(small_model.read_bytes())))
    assert copy.detect(ESSAY) == hld.Detector(small_model).detect(ESSAY)


def test_a_new_process(detector):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert list(pool.map(detector.detect, TEXTS)) == list(detector.detect_many(TEXTS))


def test_a_fork_while_another_thread_is_scoring():
    detector = hld.Detector(threads=2)
    expected = detector.score(TEXTS).tolist()
    inside, done = threading.Event(), threading.Event()

    def rows():
        inside.set()
        yield ESSAY
        done.wait()

    def check():
        os._exit(detector.score(TEXTS).tolist() != expected)

    with ThreadPoolExecutor(1) as pool:
        pool.submit(detector.score, rows())
        inside.wait()
        child = multiprocessing.get_context("fork").Process(target=check, daemon=True)
        child.start()
        done.set()
        child.join(60)
    assert child.exitcode == 0


def test_threads_share_a_detector(detector):
    texts = numbered_texts(200)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(detector.detect, texts)) == list(detector.detect_many(texts))


def mappings_of(name):
    lines = Path("/proc/self/maps").read_text().splitlines()
    return {line.split()[1][:3] for line in lines if line.endswith(name)}


def test_the_model_is_mapped_from_its_file(detector):
    """Read-only pages of a file are the kernel's one copy, in however many processes."""
    assert mappings_of("en-fast.hld") == {"r--"}


def test_a_model_of_ones_own_is_mapped_only_if_it_cannot_be_written_into(detector, tmp_path):
    path = Path(shutil.copy(ROOT / "models" / "en-fast.hld", tmp_path / "own.hld"))
    path.chmod(0o444)
    shared = hld.Detector(path)
    assert mappings_of("own.hld") == {"r--"}
    del shared
    path.chmod(0o644)
    copied = hld.Detector(path)
    path.write_bytes(b"")
    assert copied.detect(ESSAY) == detector.detect(ESSAY)


@pytest.mark.parametrize(("settings", "more_threads"), [({}, 0), ({"threads": 3}, 2)])
def test_the_gil_is_free_and_ctrl_c_stops_a_call(settings, more_threads):
    """A Python thread sends the signal, which it could not while the call held the GIL."""
    detector, rows = hld.Detector(**settings), endless_rows(ESSAY * 300)
    threads_seen = []

    def interrupt():
        threads_seen.append(len(list(Path("/proc/self/task").iterdir())))
        os.kill(os.getpid(), signal.SIGINT)

    timer = threading.Timer(0.3, interrupt)
    timer.start()
    before = len(list(Path("/proc/self/task").iterdir()))
    with pytest.raises(KeyboardInterrupt):
        detector.score(rows)
    timer.join()
    assert threads_seen == [before + more_threads]
    assert detector.detect(ESSAY).flagged


def test_calls_leak_no_objects(detector):
    rows = [*TEXTS[4:], None, 7, "\ud800", b"\xff"]
    column = pa.chunked_array([TEXTS[4:]])

    def work():
        for texts in itertools.islice(itertools.cycle([rows, column]), 200):
            list(detector.detect_many(texts))
            detector.score(texts)
        detector.to_html(ESSAY)

    work()
    before = sys.getallocatedblocks()
    work()
    assert sys.getallocatedblocks() - before < 50


def test_importing_loads_no_other_package():
    code = "import hld, sys; hld.Detector().detect('a'); print('numpy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code]) == b"False\n"
