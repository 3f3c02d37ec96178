"""A job's data, as paths for the library to read and JSON lines held in memory."""

import io
import json
import math
import os
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from ._detector import StrPath

Data = StrPath | Iterable[Any]


def _plain(value: Any) -> object:
    """A value that JSON can hold. A bad text stays bad, for the library to report."""
    if hasattr(value, "as_py"):
        value = value.as_py()
    elif hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    if isinstance(value, bytes):
        return value.decode(errors="surrogateescape")
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if value is None or isinstance(value, str | int):
        return value
    pandas = sys.modules.get("pandas")
    return None if pandas and pandas.isna(value) is True else str(value)


def _items(data: Any) -> Iterable[Any]:
    if isinstance(data, Mapping):
        raise TypeError("expected paths, texts or rows, not one dict; put a row in a list")
    if hasattr(data, "to_pylist"):  # Arrow
        data = data.to_pylist()
    elif hasattr(data, "to_dicts"):  # Polars
        data = data.to_dicts()
    elif hasattr(data, "itertuples"):  # pandas
        data = data.to_dict("records")
    return list(data)


def job_inputs(
    data: Data, labels: Iterable[object] | None, text_field: str, label_field: str | None
) -> tuple[tuple[bytes, ...], bytes]:
    """Alone, a str is a path. Among many it is a text, and only a `Path` is a path.

    `label_field` is None for a job that needs no labels.
    """
    items = [Path(data)] if isinstance(data, str | os.PathLike) else _items(data)
    paths = [item for item in items if isinstance(item, os.PathLike)]
    rows = [
        item if isinstance(item, Mapping) else {text_field: item}
        for item in items
        if not isinstance(item, os.PathLike)
    ]
    if label_field and labels is None and any(isinstance(item, str) for item in items):
        raise TypeError("a str in a list is a text, and needs labels; give files as pathlib.Path")
    if label_field and labels is not None:
        labels = list(labels)
        if paths:
            raise TypeError("labels go with texts in memory; files hold their own")
        if len(labels) != len(rows):
            raise ValueError(f"there are {len(rows)} texts but {len(labels)} labels")
        rows = [{**row, label_field: label} for row, label in zip(rows, labels, strict=True)]
    lines = io.BytesIO()
    for row in rows:
        lines.write(json.dumps(_plain(row)).encode() + b"\n")
    return tuple(map(os.fsencode, paths)), lines.getvalue()
