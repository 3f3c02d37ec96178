"""Tiny pipelines, whose random weights make different trees."""

from bundles import TEXT, bundle, files_of
from tiny_parts import write_pipeline


def seeds():
    for seed in range(8):
        folder = write_pipeline("pipeline", seed, reach=1 + seed % 2)
        yield bundle(files_of(folder) | {"text": TEXT * (16 if seed == 7 else 1)})
