"""Finding and reading the labelled corpora, for the recipes and the benchmarks."""

import json
import os
import subprocess
from collections.abc import Iterable, Iterator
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
