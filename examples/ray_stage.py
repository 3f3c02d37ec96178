"""ray_stage.py INPUT OUTPUT: adds each row's result to a folder of Parquet files."""

import sys

import ray

import hld.ray

source, target = sys.argv[1:]
hld.ray.detect(ray.data.read_parquet(source), "text").write_parquet(target)
