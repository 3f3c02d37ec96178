"""Finding and reading the labelled corpora, for the recipes and the benchmarks."""

import argparse
import json
import os
import subprocess
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

Row = dict[str, Any]

ROOT = Path(__file__).resolve().parent.parent
DATA = Path(os.environ.get("HLD_DATA", ROOT.parent / "shared" / "data"))


def files(folder: str) -> list[Path]:
    """The corpora in one folder of the data, by name."""
    found = sorted((DATA / folder).glob("*.jsonl.zst"))
    if not found:
        raise SystemExit(f"no corpora in {DATA / folder}; set HLD_DATA to the data folder")
    return found


def read(path: Path) -> list[Row]:
    """The rows of one compressed corpus."""
    lines = subprocess.run(["zstd", "-dcq", path], check=True, capture_output=True).stdout
    return [json.loads(line) for line in lines.splitlines()]


def rows(folder: str) -> Iterator[Row]:
    """Every row of every corpus in a folder."""
    for path in files(folder):
        yield from read(path)


def texts_by_corpus(prepared: Path | None) -> list[list[str]]:
    """Those of each `corpus` in a file of JSON lines, or else of each English training corpus."""
    if not prepared:
        return [[row["text"] for row in read(path)] for path in files("train")]
    found: dict[str, list[str]] = {}
    with prepared.open(encoding="utf-8") as lines:
        for row in map(json.loads, lines):
            found.setdefault(row.get("corpus", ""), []).append(row["text"])
    return [texts for _, texts in sorted(found.items())]


def weight_in(size: int) -> float:
    """A corpus counts as the root of its size, so that the large ones do not drown the rest."""
    return float(round(max(size, 500) ** -0.5, 6))


def held_out_of_deep() -> list[str]:
    """The training sources that the shipped deep model's encoder never saw."""
    return (ROOT / "recipes" / "deep_held_out.txt").read_text(encoding="utf-8").split()


def write_lines(path: Path, lines: Iterable[str]) -> None:
    """Writes a text file that appears only when it is complete."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(path.name + ".partial")
    with partial.open("w", encoding="utf-8") as out:
        out.writelines(line + "\n" for line in lines)
    partial.replace(path)


def write(path: Path, table: Iterable[Row]) -> None:
    """Writes rows as JSON lines."""
    write_lines(path, (json.dumps(row, ensure_ascii=False) for row in table))


def run_recipe(prepare: Callable[[], Iterable[Row]], description: str | None) -> None:
    """The command line of a recipe that makes rows: its one argument is where they go."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("output", type=Path)
    write(parser.parse_args().output, prepare())
