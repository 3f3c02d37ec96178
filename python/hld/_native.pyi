from collections.abc import Iterator
from typing import Any, Literal, NewType, Protocol

Model = NewType("Model", object)
Batch = NewType("Batch", object)
Scorer = NewType("Scorer", object)
Options = dict[str, bytes]

# The fields of a Result in order; `model` may be None. Levels, spans and omissions are tuples.
Row = tuple[Any, ...]

# The fields of an Explanation in order, as tuples.
Explained = tuple[Any, ...]

class Writer(Protocol):
    def write(self, data: bytes, /) -> object: ...

class Listener(Writer, Protocol):
    def progress(self, stage: str, done: int, total: int, /) -> bool: ...
    def note(self, message: bytes, /) -> None: ...
    def fault(self, message: bytes, /) -> None: ...

def version() -> str: ...
def open_model(name: bytes | None, options: Options, /) -> tuple[Model, str, tuple[str, ...]]: ...
def new_batch(model: Model, options: Options, /) -> Batch: ...
def new_scorer(model: Model, options: Options, /) -> Scorer: ...
def explain_text(scorer: Scorer, text: str | bytes, /) -> Explained: ...
def score_texts(
    batch: Batch, source: Iterator[object] | object, output: list[Row] | bytearray, /
) -> None: ...
def render_text(scorer: Scorer, text: str | bytes, options: Options, writer: Writer, /) -> None: ...
def run_job(
    name: Literal["train", "evaluate", "calibrate", "describe", "pull"],
    model: Model | None,
    paths: tuple[bytes, ...],
    json_lines: bytes,
    options: Options,
    listener: Listener,
    /,
) -> None: ...
