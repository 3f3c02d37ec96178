"""A column function for Spark."""

from collections.abc import Iterable

import pandas as pd
from pyspark.sql import Column, functions
from pyspark.sql.pandas.types import from_arrow_schema

from ._detector import Model, as_detector
from ._results import check_fields
from ._stage import DEFAULT_FIELDS


def detect(
    column: Column | str = "text",
    *,
    model: Model = None,
    fields: Iterable[str] = DEFAULT_FIELDS,
) -> Column:
    """A struct column named "hld" with the `fields` of each row's result.

    `model` is a `Detector`, or what one takes.
    """
    detector, names = as_detector(model), check_fields(fields)

    def hld_detect(texts: pd.Series) -> pd.DataFrame:
        return detector.detect_many(texts).to_arrow(names).to_pandas()

    schema = from_arrow_schema(detector.detect_many([]).to_arrow(names).schema)
    function = functions.pandas_udf(hld_detect, schema)
    texts = functions.col(column) if isinstance(column, str) else column
    # As bytes: Spark lets a string hold invalid UTF-8, and decoding one would fail the whole task.
    # Spark runs a deterministic function twice where a query both filters on it and keeps it.
    scored: Column = function.asNondeterministic()(texts.cast("string").cast("binary"))
    return scored.alias("hld")
