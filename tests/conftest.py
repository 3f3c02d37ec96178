"""The command is tested as users run it. HLD names the binary; by default it is build/hld."""

import os
import signal

import pytest

from mock_hub import Hub
from support import made_up_rows, run, write_rows

# A shell starts its background jobs with Ctrl-C ignored, and some tests depend on it.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def _in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def _with_own_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))


@pytest.fixture
def hub(tmp_path, monkeypatch):
    hub = Hub(tmp_path)
    monkeypatch.setattr(os, "environ", hub.environment)
    yield hub
    hub.close()


@pytest.fixture(scope="session")
def small_model(tmp_path_factory):
    """A model of the made-up language of `made_up_rows`."""
    folder = tmp_path_factory.mktemp("small")
    write_rows(folder / "train.jsonl", made_up_rows(400))
    run("train", "--output", folder / "small.hld", folder / "train.jsonl")
    return folder / "small.hld"
