import os
import signal
from pathlib import Path

import pyarrow.parquet as pq
import pytest
import ray

import hld.ray
from samples import run_example


@pytest.fixture(scope="module", autouse=True)
def _cluster():
    ray.init(
        address="local",
        num_cpus=2,
        include_dashboard=False,
        object_store_memory=200_000_000,
        _node_ip_address="127.0.0.1",
    )
    yield
    ray.shutdown()


def read_output():
    table = pq.read_table("output").sort_by("id")
    assert table["id"].to_pylist() == list(range(len(table)))
    return table


def test_the_example_gives_the_commands_scores(parquet_scores):
    run_example("ray_stage.py", str(Path("input").absolute()), str(Path("output").absolute()))
    table = read_output()
    assert table["hld_score"].to_pylist() == parquet_scores
    assert all(table["hld_reason"].to_pylist()[-3:])


def test_a_killed_worker_loses_and_repeats_no_row(parquet_scores):
    killed = Path("killed").absolute()

    class Doomed(hld.Detector):
        """Kills its own worker once, in the third file, after some batches of it are done."""

        def detect_many(self, texts):
            results = super().detect_many(texts)
            if results[0].score == parquet_scores[122] and not killed.exists():
                killed.touch()
                os.kill(os.getpid(), signal.SIGKILL)
            return results

    rows = ray.data.read_parquet(str(Path("input").absolute()))
    scored = hld.ray.detect(rows, model=Doomed(), fields=["score", "spans"], batch_size=1)
    scored.write_parquet(str(Path("output").absolute()))
    assert killed.exists()
    assert read_output()["hld_score"].to_pylist() == parquet_scores


def test_scoring_again_replaces_the_columns(texts):
    once = hld.ray.detect(ray.data.from_items([{"body": texts[0]}]), "body", fields=["verdict"])
    twice = hld.ray.detect(once, "body", fields=["verdict"])
    assert twice.take_all() == [{"body": texts[0], "hld_verdict": "machine"}]
