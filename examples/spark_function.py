"""spark_function.py INPUT OUTPUT: adds each row's result to a folder of Parquet files."""

import sys

from pyspark.sql import SparkSession

import hld.spark

source, target = sys.argv[1:]
spark = SparkSession.builder.getOrCreate()
spark.read.parquet(source).select("*", hld.spark.detect("text")).write.parquet(target)
