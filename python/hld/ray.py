"""A stage for Ray Data."""

from collections.abc import Iterable
from typing import Any

import pyarrow as pa
from ray.data import Dataset

from ._detector import Model, as_detector
from ._results import check_fields
from ._stage import DEFAULT_FIELDS, PREFIX


def detect(
    dataset: Dataset,
    column: str = "text",
    *,
    model: Model = None,
    fields: Iterable[str] = DEFAULT_FIELDS,
    **map_batches_args: Any,
) -> Dataset:
    """Adds the `fields` of each row's result as columns, with "hld_" before their names.

    `model` is a `Detector`, or what one takes. Other arguments go to `Dataset.map_batches`.
    """
    detector, names = as_detector(model), check_fields(fields)

    def hld_detect(batch: pa.Table) -> pa.Table:
        if column not in batch.column_names:
            raise ValueError(f"there is no column {column!r} among {batch.column_names}")
        results = detector.detect_many(batch[column]).to_arrow(names)
        stale = [PREFIX + name for name in names if PREFIX + name in batch.column_names]
        batch = batch.drop_columns(stale)
        for name in names:
            batch = batch.append_column(PREFIX + name, results[name])
        return batch

    # Tasks, not actors: opening a model only maps it, and Ray reruns a task whose worker dies.
    defaults: dict[str, Any] = {"batch_size": None, "zero_copy_batch": True}
    return dataset.map_batches(hld_detect, batch_format="pyarrow", **defaults | map_batches_args)
