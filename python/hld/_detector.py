"""An open model with its settings."""

from __future__ import annotations

import io
import logging
import os
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from . import _native
from ._options import spell_options
from ._pool import Pool
from ._pull import NotPulledError, pull
from ._results import Explanation, Result, Results, explanation_from, result_from

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

StrPath = str | os.PathLike[str]
SETTINGS = ("fpr", "threads", "ignore_text", "cascade", "syntax", "encoder", "lm", "observer")
DEEP_MODEL = "en-deep"


class _ArrowArray(Protocol):
    def __arrow_c_array__(self) -> tuple[object, object]: ...


class _ArrowStream(Protocol):
    def __arrow_c_stream__(self) -> object: ...


Texts = Iterable[object] | _ArrowArray | _ArrowStream


def check_one_column(texts: object) -> None:
    """Iterating these would quietly score letters, keys or the names of columns."""
    if isinstance(texts, str | bytes):
        raise TypeError("expected many texts; for one, call detect(text)")
    if isinstance(texts, Mapping) or len(getattr(texts, "shape", [0])) != 1:
        raise TypeError(f"expected one column of texts, not a whole {type(texts).__name__}")


def _source_of(texts: Any) -> object:
    """Arrow's capsules where the texts already lie in Arrow's memory, or else an iterator."""
    check_one_column(texts)
    if hasattr(texts, "isna"):
        # pandas would convert a column of objects for Arrow, and fail at its first bad row.
        values = getattr(texts, "array", texts)
        if getattr(values.dtype, "storage", None) not in ("pyarrow", "pyarrow_numpy"):
            return iter(texts)
        texts = values.__arrow_array__()
    if hasattr(texts, "__arrow_c_array__"):
        return texts.__arrow_c_array__()
    if hasattr(texts, "__arrow_c_stream__"):
        return texts.__arrow_c_stream__()
    return iter(texts)


def _pinned(name: StrPath | None, is_here: Callable[[str], bool]) -> str | None:
    """A path made absolute, so that it holds in a worker with another working folder."""
    if name is None or (isinstance(name, str) and not is_here(name)):
        return name
    return str(Path(name).absolute())


def _pinned_models(names: StrPath | None) -> str | None:
    if not isinstance(names, str) or Path(names).is_file():
        return _pinned(names, os.path.isfile)
    return ",".join(str(_pinned(name, os.path.isfile)) for name in names.split(","))


def _open_deep_model(options: _native.Options) -> tuple[_native.Model, str, tuple[str, ...]]:
    try:
        return _native.open_model(DEEP_MODEL.encode(), options)
    except NotPulledError:
        logging.getLogger("hld").warning("%s fetches its encoder, once (90 MB)", DEEP_MODEL)
    try:
        pull(DEEP_MODEL)
    except OSError as error:
        error.add_note(f"Run `hld pull {DEEP_MODEL}` where it can, or name a copy with encoder=.")
        raise
    return _native.open_model(DEEP_MODEL.encode(), options)


def _open_model(
    model: str | bytes | None, options: _native.Options
) -> tuple[_native.Model, str, tuple[str, ...]]:
    if model == DEEP_MODEL and "encoder" not in options:
        return _open_deep_model(options)
    if not isinstance(model, bytes):
        return _native.open_model(None if model is None else os.fsencode(model), options)
    import tempfile

    with tempfile.NamedTemporaryFile(suffix=".hld") as file:
        file.write(model)
        file.flush()
        return _native.open_model(os.fsencode(file.name), options)


class Detector:
    """Scores texts. Threads may share it, and it may be pickled or carried across a fork.

    Args:
        model: A shipped model's name, a model file's path, or that file's bytes. A pickle holds
            whichever was given, so bytes reach workers that share no file system. "en-deep"
            fetches its pretrained encoder on first use.
        fpr: The share of human texts that may be flagged; by default 0.001.
        threads: How many to use for each call on many texts, or 0 for every core.
        ignore_text: A prompt or template. What matches it is left out of the score.
        cascade: Run the encoder of a deep model, by default "en-deep", only where in doubt.
        syntax, encoder, lm, observer: Where the model's pretrained parts are, if they have moved.
    """

    def __init__(
        self,
        model: StrPath | bytes | None = None,
        *,
        fpr: float | None = None,
        threads: int = 1,
        ignore_text: str | None = None,
        cascade: bool = False,
        syntax: StrPath | None = None,
        encoder: StrPath | None = None,
        lm: StrPath | None = None,
        observer: StrPath | None = None,
    ) -> None:
        model = DEEP_MODEL if model is None and cascade else model
        self._source = model if isinstance(model, bytes) else _pinned_models(model)
        parts = (_pinned(part, os.path.isdir) for part in (syntax, encoder, lm, observer))
        values = fpr, threads, ignore_text, cascade or None, *parts
        self._settings: dict[str, Any] = {
            name: value for name, value in zip(SETTINGS, values, strict=True) if value is not None
        }
        self._options = spell_options(self._settings | {"share_model": True})
        self._model, self._ids, self._levels = _open_model(self._source, self._options)
        self._id = self._ids.partition(",")[0]
        self._batches = Pool(partial(_native.new_batch, self._model, self._options))
        explaining = self._options | spell_options({"explain": True})
        self._scorers = Pool(partial(_native.new_scorer, self._model, explaining))

    @property
    def model(self) -> str:
        """The first model's name and digest, as in "en-fast@1f3a9c"."""
        return self._id

    @property
    def levels(self) -> tuple[str, ...]:
        """The names of the model's levels of evidence."""
        return self._levels

    def detect(self, text: object) -> Result:
        """The result for a str, or for UTF-8 bytes. Anything else gets a result with a reason."""
        rows: list[_native.Row] = []
        self._batches.lend(_native.score_texts, iter((text,)), rows)
        result = result_from(rows[0], self._id, self._levels)
        if result.score is not None and isinstance(text, str | bytes):
            result._to_html = partial(self.to_html, text)
        return result

    def detect_many(self, texts: Texts) -> Results:
        """One result for each row of an iterable, or of a NumPy, pandas, Polars or Arrow column."""
        rows: list[_native.Row] = []
        self._batches.lend(_native.score_texts, _source_of(texts), rows)
        return Results(rows, self._id, self._levels)

    def score(self, texts: Texts) -> NDArray[np.float64]:
        """Log-odds for each row, higher for machine text. NaN where `detect_many` has no score."""
        import numpy as np

        scores = bytearray()
        self._batches.lend(_native.score_texts, _source_of(texts), scores)
        return np.frombuffer(scores, np.float64)

    def explain(self, text: str | bytes) -> Explanation:
        """Each token's evidence. Raises ValueError for a text that cannot be read."""
        return explanation_from(self._scorers.lend(_native.explain_text, text), self._levels)

    def to_html(self, text: str | bytes, level: str | None = None) -> str:
        """The text, escaped and shaded by one level's evidence or by all, as part of a page."""
        output, options = io.BytesIO(), {"explain": True, "format": "html", "level": level}
        self._scorers.lend(
            _native.render_text, text, self._options | spell_options(options), output
        )
        return output.getvalue().decode()

    def __getstate__(self) -> tuple[object, ...]:
        return self._source, self._settings, self._ids

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        source, settings, expected = state
        Detector.__init__(self, source, **settings)
        if self._ids != expected:
            raise ValueError(
                f"this detector was pickled with the model {expected}, but here it finds "
                f"{self._ids}; install the same model everywhere, or pass the model file's bytes"
            )

    def __repr__(self) -> str:
        settings = "".join(f", {name}={value!r}" for name, value in self._settings.items())
        return f"<Detector {self._id}{settings}>"


Model = Detector | StrPath | bytes | None


def as_detector(model: Model, *, cascade: bool = False) -> Detector:
    return model if isinstance(model, Detector) else Detector(model, cascade=cascade)
