"""The command's jobs. Their keyword arguments are its flags, with underscores for dashes."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal

from . import _native
from ._data import Data, job_inputs
from ._detector import SETTINGS, Detector, Model, StrPath, as_detector
from ._options import spell_options
from ._running import Job, Progress


def _run(
    name: Literal["train", "evaluate", "calibrate", "describe"],
    detector: Detector | None,
    data: Data,
    labels: Iterable[object] | None,
    progress: Progress | None,
    options: dict[str, Any],
) -> list[dict[str, Any]]:
    label_field = None if name == "calibrate" else options.get("label_field") or "label"
    inputs = job_inputs(data, labels, options.get("text_field") or "text", label_field)
    model, defaults = (detector._model, detector._options) if detector else (None, {})
    spelled = {"threads": b"1"} | defaults | spell_options(options)
    job = Job(progress)
    job.run(lambda: _native.run_job(name, model, *inputs, spelled, job))
    return [json.loads(line) for line in job.output.splitlines()]


def train(
    data: Data,
    labels: Iterable[object] | None = None,
    *,
    output: StrPath,
    progress: Progress | None = None,
    **options: object,
) -> Detector:
    """Fits a model, writes it to `output`, and returns it open.

    `data` is a path, a table, or an iterable of `Path`s, dicts or texts. Texts need `labels`.
    """
    output = Path(output).absolute()
    _run("train", None, data, labels, progress, options | {"output": output})
    return _open_written(output, options)


def evaluate(
    data: Data,
    labels: Iterable[object] | None = None,
    *,
    model: Model = None,
    progress: Progress | None = None,
    **options: object,
) -> list[dict[str, Any]]:
    """Measures a model on labelled texts: a dict for them all, then one for each part of `by`."""
    settings = options | {"format": "jsonl", "output": None}
    detector = as_detector(model, cascade=bool(options.get("cascade")))
    return _run("evaluate", detector, data, labels, progress, settings)


def calibrate(
    data: Data,
    *,
    output: StrPath,
    model: Model = None,
    progress: Progress | None = None,
    **options: object,
) -> Detector:
    """Refits a model's thresholds to texts that people wrote, and returns the new model open."""
    detector, output = as_detector(model), Path(output).absolute()
    _run("calibrate", detector, data, None, progress, options | {"output": output})
    return _open_written(output, detector._settings | options)


def describe(model: Model = None) -> dict[str, Any]:
    """What a model is made of and how it was trained, as `hld info` gives it."""
    return _run("describe", as_detector(model), [], None, None, {"format": "jsonl"})[0]


def _open_written(path: Path, options: dict[str, Any]) -> Detector:
    """With those of the job's options that a detector takes."""
    return Detector(path, **{name: options[name] for name in SETTINGS if name in options})
