"""What a million documents cost on each engine, with one task at a time and every row written."""

import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable

import pyarrow as pa
import pyarrow.parquet as pq
import ray
from datatrove.executor import LocalPipelineExecutor
from datatrove.pipeline.readers import ParquetReader
from datatrove.pipeline.writers import ParquetWriter
from pyspark.sql import SparkSession

import corpus
import hld.datatrove
import hld.ray
import hld.spark
from harness import HLD, WORK, print_table

N_FILES = 5
INPUT, OUTPUT = WORK.absolute() / "engines-input", WORK.absolute() / "engines-output"
LINES = WORK / "engines-input.jsonl.zst"


def with_the_command(scoring: bool) -> None:
    OUTPUT.mkdir()
    script = (
        '"$0" detect --quiet --threads=1 --keep-fields --output "$2" "$1"'
        if scoring
        else 'zstd -dcq "$1" | zstd -q --single-thread -o "$2"'
    )
    subprocess.run(["sh", "-c", script, HLD, LINES, OUTPUT / "rows.jsonl.zst"], check=True)


def with_pyarrow(scoring: bool) -> None:
    detector = hld.Detector()
    for path in INPUT.iterdir():
        table = pq.read_table(path, use_threads=False)
        if scoring:
            table = table.append_column("hld_score", pa.array(detector.score(table["text"])))
        OUTPUT.mkdir(exist_ok=True)
        pq.write_table(table, OUTPUT / path.name)


def with_datatrove(scoring: bool) -> None:
    steps = [hld.datatrove.MachineTextFilter(drop=[])] if scoring else []
    pipeline = [ParquetReader(str(INPUT)), *steps, ParquetWriter(str(OUTPUT))]
    LocalPipelineExecutor(pipeline, logging_dir=str(OUTPUT / "logs")).run()


def with_ray(scoring: bool) -> None:
    rows = ray.data.read_parquet(str(INPUT))
    (hld.ray.detect(rows) if scoring else rows).write_parquet(str(OUTPUT))


def with_spark(scoring: bool) -> None:
    builder = SparkSession.builder.master("local[1]").config("spark.ui.enabled", "false")
    rows = builder.getOrCreate().read.parquet(str(INPUT))
    (rows.select("*", hld.spark.detect()) if scoring else rows).write.parquet(str(OUTPUT))


def seconds(job: Callable[[bool], None], scoring: bool) -> float:
    shutil.rmtree(OUTPUT, ignore_errors=True)
    start = time.perf_counter()
    job(scoring)
    return time.perf_counter() - start


def measure(name: str, job: Callable[[bool], None], n_rows: int) -> list[str]:
    """The first run starts the engine and its workers, and is left out."""
    seconds(job, scoring=True)
    copying, scoring = (seconds(job, scoring) * 1e6 / n_rows for scoring in (False, True))
    return [name, f"{copying:.0f}", f"{scoring:.0f}", f"{scoring * 1000 / 3600:.0f}"]


def write_inputs(texts: list[str]) -> None:
    shutil.rmtree(INPUT, ignore_errors=True)
    INPUT.mkdir(parents=True)
    with pa.output_stream(LINES, compression="zstd") as lines:
        for part in range(N_FILES):
            rows = [{"id": f"{part}-{number}", "text": text} for number, text in enumerate(texts)]
            table = pa.Table.from_pylist(rows)
            pq.write_table(table, INPUT / f"{part}.parquet", use_dictionary=False)
            lines.write("".join(json.dumps(row) + "\n" for row in rows).encode())


def main() -> None:
    if "HLD_WITH_ENGINES" not in os.environ:
        sys.exit("run this with scripts/with-engines, which keeps Ray and Spark to loopback")
    texts = [row["text"] for row in corpus.rows("detectrl/test")]
    write_inputs(texts)
    n_rows = N_FILES * len(texts)

    rows = [measure("`hld detect --keep-fields`, JSON lines in zstd", with_the_command, n_rows)]
    rows.append(measure("pyarrow and `score`, Parquet", with_pyarrow, n_rows))
    rows.append(measure("datatrove, Parquet", with_datatrove, n_rows))
    with ray.init("local", num_cpus=1, include_dashboard=False, _node_ip_address="127.0.0.1"):
        rows.append(measure("Ray Data, Parquet", with_ray, n_rows))
    rows.append(measure("Spark, Parquet", with_spark, n_rows))
    size = sum(len(text.encode()) for text in texts) / len(texts)
    print_table(
        f"From {n_rows:,} documents of {size:,.0f} bytes",
        ["Engine", "Seconds a million, copying only", "With hld", "Task-hours a billion"],
        rows,
    )


if __name__ == "__main__":
    main()
