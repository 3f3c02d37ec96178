"""Real jobs on this machine."""

import os
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from samples import command_scores, numbered_texts

N_FILES = 4


@pytest.fixture(scope="session", autouse=True)
def _kept_to_loopback():
    assert "HLD_WITH_ENGINES" in os.environ, "run these with scripts/with-engines -m pytest"


@pytest.fixture(scope="session")
def texts():
    return numbered_texts(200)


@pytest.fixture
def parquet_scores(texts):
    """Writes the folder `input`, with bad rows last, and returns the scores in order of id."""
    rows = [*(text.encode() for text in texts), None, b"not UTF-8 \xff", b"a NUL \0"]
    table = pa.table({"id": range(len(rows)), "text": pa.array(rows).view(pa.string())})
    Path("input").mkdir()
    size = -(-len(rows) // N_FILES)
    for part in range(N_FILES):
        pq.write_table(table.slice(part * size, size), f"input/{part}.parquet")
    return [*command_scores(texts), None, None, None]
