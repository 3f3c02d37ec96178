import polars as pl
import pytest
from numpy.testing import assert_array_equal

import hld
from samples import TEXTS


@pytest.mark.parametrize("dtype", [pl.String, pl.Categorical, pl.Binary])
def test_a_polars_column(dtype):
    detector, rows = hld.Detector(), [*TEXTS, None]
    assert_array_equal(detector.score(pl.Series(rows).cast(dtype)[1:]), detector.score(rows[1:]))
