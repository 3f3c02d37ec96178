"""Every kind of column gives one result for each row, bad rows included."""

import json
import math
import tracemalloc

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal

import hld
from samples import TEXTS, numbered_texts
from support import ESSAY

# Past one byte of Arrow's validity bits, and on both sides of a view's 12 inline bytes.
ROWS = [None, *TEXTS, None, "twelve bytes", "thirteen byte", ESSAY, None]

ARROW_TYPES = [
    pa.string(),
    pa.large_string(),
    pa.string_view(),
    pa.binary(),
    pa.large_binary(),
    pa.binary_view(),
    *(pa.dictionary(index, pa.string()) for index in (pa.int8(), pa.int16(), pa.int32())),
    pa.dictionary(pa.int64(), pa.large_string()),
]

COLUMNS = {
    "tuple": tuple,
    "generator": lambda rows: (row for row in rows),
    "bytes": lambda rows: [row and row.encode() for row in rows],
    "numpy objects": lambda rows: np.array(rows, object),
    "numpy strings": lambda rows: np.array(rows, np.dtypes.StringDType(na_object=None)),
    "pandas": pd.Series,
    "pandas index": pd.Index,
    "pandas array": pd.array,
    **{
        f"pandas {dtype}": lambda rows, dtype=dtype: pd.Series(rows, dtype=dtype)
        for dtype in ("object", "string[python]", "category", pd.ArrowDtype(pa.string()))
    },
}


@pytest.fixture(scope="module")
def expected(detector):
    return np.array([detector.detect(row).score for row in ROWS], float)


@pytest.mark.parametrize("name", COLUMNS)
def test_columns(detector, expected, name):
    assert_array_equal(detector.score(COLUMNS[name](ROWS)), expected)


def test_fixed_width_numpy_strings(detector):
    assert_array_equal(detector.score(np.array(TEXTS)), detector.score(TEXTS))


@pytest.mark.parametrize("kind", ARROW_TYPES, ids=str)
def test_arrow_whole_sliced_and_chunked(detector, expected, kind):
    array = pa.array(ROWS, pa.string()).cast(kind)
    assert_array_equal(detector.score(array), expected)
    assert_array_equal(detector.score(array[9:13]), expected[9:13])
    chunks = pa.chunked_array([array[:3], array[3:3], array[3:]])
    assert list(detector.detect_many(chunks)) == list(detector.detect_many(ROWS))


@pytest.mark.parametrize("index", [pa.uint8(), pa.uint16(), pa.uint32(), pa.uint64()], ids=str)
def test_a_sliced_dictionary_with_nulls_and_a_wild_index(detector, index):
    words = [None, *(f"word {number}" for number in range(200))]
    dictionary = pa.array(["cut off", *words])[1:]
    column = pa.DictionaryArray.from_arrays(pa.array([200, 0, 250], index), dictionary, safe=False)
    last, null, wild = detector.detect_many(column)
    assert last == detector.detect(words[200])
    assert "missing" in null.reason
    assert "dictionary" in wild.reason


@pytest.mark.parametrize("wrap", [pa.array, pd.Series])
def test_arrow_is_read_in_place(detector, wrap):
    column = wrap([ESSAY * 200])
    detector.score(column[:0])
    pool, original = pa.proxy_memory_pool(pa.default_memory_pool()), pa.default_memory_pool()
    pa.set_memory_pool(pool)
    tracemalloc.start()
    try:
        assert detector.score(column)[0] > 0
        allocated = tracemalloc.get_traced_memory()[1] + pool.max_memory()
    finally:
        tracemalloc.stop()
        pa.set_memory_pool(original)
    assert allocated < len(ESSAY) * 100


BAD_ROWS = [
    (None, "missing"),
    (math.nan, "missing"),
    (pd.NA, "missing"),
    (7, "not a string but int"),
    ([ESSAY], "not a string but list"),
    (ESSAY.encode() + b"\xff", "UTF-8"),
    (ESSAY + "\ud800", "surrogate"),
    (ESSAY + "\0 and more", "NUL"),
]


@pytest.mark.parametrize(("row", "reason"), BAD_ROWS, ids=[reason for _, reason in BAD_ROWS])
@pytest.mark.parametrize("wrap", [list, lambda rows: pd.Series(rows, dtype=object)])
def test_a_bad_row_gets_a_reason_and_spoils_nothing(detector, wrap, row, reason):
    before, bad, after = detector.detect_many(wrap([ESSAY, row, ESSAY]))
    assert before == after == detector.detect(ESSAY)
    assert bad == detector.detect(row)
    assert (bad.verdict, bad.score, bad.flagged) == ("cannot-assess", None, False)
    assert reason in bad.reason
    assert math.isnan(detector.score([row])[0])


def test_bad_rows_in_arrow(detector):
    not_utf8 = pa.array([b"\xff", ESSAY.encode()]).view(pa.string())
    assert [result.score is None for result in detector.detect_many(not_utf8)] == [True, False]
    assert ["missing" in result.reason for result in detector.detect_many(pa.nulls(2))] == [
        True
    ] * 2
    assert "not a string" in detector.detect_many(pa.array([1.5]))[0].reason


def test_a_text_over_the_limit(detector):
    long, short = detector.detect_many([b"a" * (2**27 + 1), ESSAY])
    assert "limit" in long.reason
    assert short.flagged


@pytest.mark.parametrize(
    "texts",
    [
        ESSAY,
        b"bytes",
        None,
        {"text": [ESSAY]},
        np.array([[ESSAY]]),
        pd.DataFrame({"text": [ESSAY]}),
        pa.table({"text": [ESSAY]}),
        pa.table({"text": [ESSAY]}).to_reader(),
        pa.array([[ESSAY]]),
    ],
    ids=lambda texts: type(texts).__name__,
)
def test_what_is_not_one_column_is_refused(detector, texts):
    with pytest.raises(TypeError):
        detector.score(texts)


def test_no_rows(detector):
    for texts in ([], pa.array([], pa.string()), pa.chunked_array([], pa.string())):
        assert detector.score(texts).shape == (0,)


def test_a_failing_iterator_leaves_the_detector_usable(detector):
    with pytest.raises(ZeroDivisionError):
        detector.score(str(1 / number) for number in (1, 0))
    assert detector.detect(ESSAY).flagged


@pytest.mark.parametrize("threads", [1, 3, 0])
def test_order_holds_across_blocks_and_threads(detector, threads):
    texts = [*(text[:40] for text in numbered_texts(4500)), None, *TEXTS]
    scores = hld.Detector(threads=threads).score(texts)
    assert_array_equal(scores, np.array([detector.detect(text).score for text in texts], float))


def test_scores_fit_raids_run_detection(detector):
    """It passes a list, stores what comes back as a column, and saves the records as JSON."""
    frame = pd.DataFrame({"generation": TEXTS}, index=range(len(TEXTS), 0, -1))
    frame["score"] = detector.score(frame["generation"].tolist())
    records = json.loads(json.dumps(frame.to_dict(orient="records"), allow_nan=False))
    assert [row["score"] for row in records] == [detector.detect(text).score for text in TEXTS]
