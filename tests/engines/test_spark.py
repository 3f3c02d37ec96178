import pyarrow.parquet as pq
import pytest
from pyspark.sql import SparkSession

import hld.spark
from hld._results import FIELDS
from samples import TEXTS, run_example


@pytest.fixture(scope="module", autouse=True)
def spark():
    builder = SparkSession.builder.master("local[2]").config("spark.ui.enabled", "false")
    session = builder.config("spark.driver.host", "127.0.0.1").getOrCreate()
    yield session
    session.stop()


def test_the_example_gives_the_commands_scores(parquet_scores, tmp_path):
    run_example("spark_function.py", str(tmp_path / "input"), str(tmp_path / "output"))
    results = pq.read_table("output").sort_by("id")["hld"].to_pylist()
    assert [result["score"] for result in results] == parquet_scores
    assert all(result["reason"] for result in results[-3:])


def test_every_field_with_a_model_that_travels(spark, small_model):
    detector, texts = hld.Detector(small_model.read_bytes()), [*TEXTS, None]
    frame = spark.createDataFrame([[text] for text in texts], "body string")
    rows = frame.select(hld.spark.detect("body", model=detector, fields=FIELDS)).collect()
    expected = detector.detect_many(texts).to_arrow().to_pylist()
    assert [row.hld.asDict(recursive=True) for row in rows] == expected


def test_a_filter_scores_each_row_once(spark, capsys):
    frame = spark.createDataFrame([[text] for text in TEXTS[:2]], "text string")
    kept = frame.select("*", hld.spark.detect()).where("hld.verdict = 'no-evidence'")
    kept.explain()
    assert capsys.readouterr().out.count("ArrowEvalPython") == 1
    assert [row.text for row in kept.collect()] == [TEXTS[1]]
