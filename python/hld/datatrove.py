"""A filter for datatrove's pipelines."""

import math
from collections.abc import Iterable
from typing import get_args

from datatrove.data import Document
from datatrove.pipeline.filters.base_filter import BaseFilter
from datatrove.pipeline.writers.disk_base import DiskWriter

from ._detector import Model, as_detector
from ._results import (
    COUNT_FIELDS,
    FLAGS,
    REAL_FIELDS,
    STRING_FIELDS,
    Result,
    Verdict,
    check_fields,
    plain_field,
)
from ._stage import DEFAULT_FIELDS, PREFIX


class MachineTextFilter(BaseFilter):  # type: ignore[misc]
    """Adds each document's result to its metadata, and drops documents by verdict.

    A value that a result lacks is "", NaN or 0, never None: datatrove's `ParquetWriter` takes its
    types from the first document, and fails at a later one that differs.

    Args:
        model: A `Detector`, or what one takes.
        drop: The verdicts to drop. With none, every document is scored and kept.
        fields: The fields of the result to add, each with "hld_" before its name.
        exclusion_writer: Where dropped documents go, with their verdict as `filter_reason`.
    """

    name = "hld"

    def __init__(
        self,
        model: Model = None,
        *,
        drop: Iterable[Verdict] = FLAGS,
        fields: Iterable[str] = DEFAULT_FIELDS,
        exclusion_writer: DiskWriter | None = None,
        batch_size: int = 256,
    ) -> None:
        super().__init__(exclusion_writer, batch_size)
        self.detector = as_detector(model)
        self.fields = check_fields(fields)
        self._blanks: dict[str, object] = {
            **dict.fromkeys(REAL_FIELDS, math.nan),
            **dict.fromkeys(STRING_FIELDS, ""),
            **dict.fromkeys(COUNT_FIELDS, 0),
            "levels": dict.fromkeys(self.detector.levels, math.nan),
        }
        self.drop = (drop,) if isinstance(drop, str) else tuple(drop)
        if not set(self.drop) <= set(get_args(Verdict)):
            raise ValueError(f"drop takes some of {', '.join(get_args(Verdict))}, not {drop!r}")

    def filter(self, doc: Document) -> bool | tuple[bool, str]:
        return self.filter_batch([doc])[0]

    def filter_batch(self, batch: list[Document]) -> list[bool | tuple[bool, str]]:
        results = self.detector.detect_many([doc.text for doc in batch])
        return [self._record(doc, result) for doc, result in zip(batch, results, strict=True)]

    def _record(self, doc: Document, result: Result) -> bool | tuple[bool, str]:
        for name in self.fields:
            value = plain_field(result, name)
            doc.metadata[PREFIX + name] = self._blanks[name] if value is None else value
        return (False, result.verdict) if result.verdict in self.drop else True
