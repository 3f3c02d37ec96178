"""What a detector gives back. docs/command.md explains each field."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, overload

if TYPE_CHECKING:
    import pandas
    import pyarrow

    from ._native import Explained, Row

Verdict = Literal["machine", "mixed", "no-evidence", "cannot-assess"]
FLAGS: tuple[Verdict, ...] = ("machine", "mixed")


class Span(NamedTuple):
    """The flagged passage `text[start:end]`."""

    start: int
    end: int
    score: float


class Passage(NamedTuple):
    """`text[start:end]` is one of the parts that the text was scored in."""

    start: int
    end: int
    score: float
    levels: dict[str, float]


class Omission(NamedTuple):
    """`text[start:end]` is not the author's running prose, and is left out of the score."""

    start: int
    end: int
    kind: str


@dataclass
class Explanation:
    """Each level's evidence has one number for each token, and sums to its part of the score.

    `features` are the levels' own scores, before they are combined. `attention` has the weights
    that MHFD gave its levels, and is None for other methods.
    """

    tokens: list[str]
    offsets: list[tuple[int, int]]
    evidence: dict[str, list[float]]
    features: dict[str, float]
    attention: dict[str, float] | None = None
    passages: list[Passage] = field(default_factory=list)


@dataclass
class Result:
    """One text's result. A text that could not be read has a `reason`, and None for numbers."""

    verdict: Verdict
    reason: str | None
    score: float | None
    probability: float | None
    language: str | None
    words: int | None
    levels: dict[str, float] | None
    machine_fraction: float | None
    spans: list[Span]
    omitted_fraction: float | None
    omissions: list[Omission]
    hidden_characters: int | None
    lookalike_letters: int | None
    model: str

    def __post_init__(self) -> None:
        self._to_html: Callable[[], str] | None = None

    def __getstate__(self) -> dict[str, Any]:
        """A result travels without its text and its detector."""
        return vars(self) | {"_to_html": None}

    @property
    def flagged(self) -> bool:
        """Whether the verdict is `machine` or `mixed`: a reason to ask, not proof."""
        return self.verdict in FLAGS

    def _repr_html_(self) -> str | None:
        return self._to_html() if self._to_html else None


FIELDS = tuple(field.name for field in fields(Result))
STRING_FIELDS = ("verdict", "reason", "language", "model")
REAL_FIELDS = ("score", "probability", "machine_fraction", "omitted_fraction")
COUNT_FIELDS = ("words", "hidden_characters", "lookalike_letters")


def result_from(row: Row, model: str, level_names: Sequence[str]) -> Result:
    *head, levels, fraction, spans, omitted, omissions, hidden, lookalikes, own_model = row
    values: Row = (
        *head,
        levels and dict(zip(level_names, levels, strict=True)),
        fraction,
        list(map(Span._make, spans)),
        omitted,
        list(map(Omission._make, omissions)),
        hidden,
        lookalikes,
        own_model or model,
    )
    return Result(*values)


def explanation_from(found: Explained, level_names: Sequence[str]) -> Explanation:
    def by_level(values: Iterable[Any]) -> dict[str, Any]:
        return dict(zip(level_names, values, strict=True))

    tokens, offsets, evidence, features, attention, passages = found
    return Explanation(
        list(tokens),
        list(offsets),
        by_level(map(list, evidence)),
        by_level(features),
        attention and by_level(attention),
        [Passage(start, end, score, by_level(levels)) for start, end, score, levels in passages],
    )


def plain_field(result: Result, name: str) -> object:
    """With dicts for spans and omissions: writers of JSON and Parquet mangle named tuples."""
    value = getattr(result, name)
    return [part._asdict() for part in value] if isinstance(value, list) else value


def check_fields(names: Iterable[str]) -> tuple[str, ...]:
    names = (names,) if isinstance(names, str) else tuple(names)
    for name in names:
        if name not in FIELDS:
            raise ValueError(f"a result has no field {name!r}; it has {', '.join(FIELDS)}")
    return names


def _arrow_types(level_names: Sequence[str]) -> dict[str, pyarrow.DataType]:
    import pyarrow as pa

    place = [("start", pa.int64()), ("end", pa.int64())]
    return {
        **dict.fromkeys(REAL_FIELDS, pa.float64()),
        **dict.fromkeys(STRING_FIELDS, pa.string()),
        **dict.fromkeys(COUNT_FIELDS, pa.int64()),
        "levels": pa.struct([(name, pa.float64()) for name in level_names]),
        "spans": pa.list_(pa.struct([*place, ("score", pa.float64())])),
        "omissions": pa.list_(pa.struct([*place, ("kind", pa.string())])),
    }


class Results(Sequence[Result]):
    """One `Result` for each text, in order."""

    def __init__(self, rows: list[Row], model: str, level_names: Sequence[str]) -> None:
        self._rows, self._model, self._level_names = rows, model, level_names

    def __len__(self) -> int:
        return len(self._rows)

    @overload
    def __getitem__(self, index: int) -> Result: ...
    @overload
    def __getitem__(self, index: slice) -> Results: ...
    def __getitem__(self, index: int | slice) -> Result | Results:
        if isinstance(index, slice):
            return Results(self._rows[index], self._model, self._level_names)
        return result_from(self._rows[index], self._model, self._level_names)

    def __repr__(self) -> str:
        flagged = sum(verdict in FLAGS for verdict in self._column("verdict"))
        return f"<{len(self)} results of {self._model}, {flagged} flagged>"

    def _column(self, name: str) -> list[Any]:
        if name == "model":
            return [row[-1] or self._model for row in self._rows]
        position = FIELDS.index(name)
        return [row[position] for row in self._rows]

    def to_arrow(self, fields: Iterable[str] = FIELDS) -> pyarrow.Table:
        """A column for each field. The schema is the same whatever the texts were."""
        import pyarrow as pa

        types = _arrow_types(self._level_names)
        return pa.table(
            {name: pa.array(self._column(name), types[name]) for name in check_fields(fields)}
        )

    def to_pandas(self, index: Any = None) -> pandas.DataFrame:
        """A column for each field. Pass the texts' own index to join the two."""
        import pandas as pd

        rows = [[plain_field(result, name) for name in FIELDS] for result in self]
        types = {
            **dict.fromkeys(REAL_FIELDS, "float64"),
            **dict.fromkeys(COUNT_FIELDS, "Int64"),
        }
        return pd.DataFrame(rows, index=index, columns=FIELDS).astype(types)
