"""The cases of each input format: from a file to its verdicts, and the reading alone."""

import csv
import gzip
import io
import json
import subprocess
import zipfile
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import cache, partial
from pathlib import Path
from typing import Any

import docx2txt
import orjson
import pyarrow
import pyarrow.csv
import pyarrow.json
import pymupdf
import xlsxwriter
import zstandard
from lxml import etree
from python_calamine import CalamineWorkbook
from selectolax.lexbor import LexborHTMLParser
from striprtf.striprtf import rtf_to_text

import documents
import light_peers
import timers
from cases import FOLDER, Case, shuffled
from corpus import Row
from harness import for_fasttext
from timers import Timer, in_process

Reader = Callable[[Path], Any]  # Gives texts, as a list or an Arrow column.

SMALL_ROUNDS, LARGE_ROUNDS = 10, 3
DOCUMENT_WORDS = (1000, 100_000)
TABLE_ROWS = (10, 5000)
LONGEST_CELL = 32767


def zipped_xml(member: str, path: Path) -> list[str]:
    """All the character data of one part, which knows nothing of the format."""
    with zipfile.ZipFile(path) as package:
        tree = etree.fromstring(package.read(member))
    return [etree.tostring(tree, method="text", encoding="unicode")]


def zipped_texts(path: Path) -> list[str]:
    with zipfile.ZipFile(path) as archive:
        return [archive.read(name).decode() for name in archive.namelist()]


def with_arrow(path: Path) -> Any:
    if path.suffix == ".csv":
        options = pyarrow.csv.ParseOptions(newlines_in_values=True)
        return pyarrow.csv.read_csv(path, pyarrow.csv.ReadOptions(use_threads=False), options)[
            "text"
        ]
    return pyarrow.json.read_json(path, pyarrow.json.ReadOptions(use_threads=False))["text"]


def with_orjson(unpack: Callable[[bytes], bytes], path: Path) -> list[str]:
    return [orjson.loads(line)["text"] for line in unpack(path.read_bytes()).splitlines()]


def with_calamine(path: Path) -> list[Any]:
    rows = CalamineWorkbook.from_path(path).get_sheet_by_index(0).to_python()
    return [row[1] for row in rows[1:]]


READERS: dict[str, dict[str, Reader]] = {
    "txt": {"read_text": lambda path: [path.read_text(encoding="utf-8")]},
    "html": {
        "selectolax": lambda path: [LexborHTMLParser(path.read_text(encoding="utf-8")).text()]
    },
    "docx": {
        "docx2txt": lambda path: [docx2txt.process(path)],
        "lxml": partial(zipped_xml, "word/document.xml"),
    },
    "odt": {"lxml": partial(zipped_xml, "content.xml")},
    "rtf": {
        "striprtf": lambda path: [rtf_to_text(path.read_text(encoding="latin-1"))],
        "unrtf": lambda path: [
            subprocess.check_output(["unrtf", "--text", path], encoding="latin-1")
        ],
    },
    "pdf": {"PyMuPDF": lambda path: ["".join(page.get_text() for page in pymupdf.open(path))]},
    "jsonl": {"Arrow": with_arrow, "orjson": partial(with_orjson, bytes)},
    "jsonl.gz": {"Arrow": with_arrow, "orjson": partial(with_orjson, gzip.decompress)},
    "jsonl.zst": {"Arrow": with_arrow, "orjson": partial(with_orjson, zstandard.decompress)},
    "json": {"orjson": lambda path: [row["text"] for row in orjson.loads(path.read_bytes())]},
    "csv": {"Arrow": with_arrow},
    "xlsx": {"calamine": with_calamine},
    "zip": {"zipfile": zipped_texts},
}


def table_bytes(ending: str, rows: Sequence[Row]) -> bytes:
    out, cells = io.BytesIO(), [list(rows[0]), *(list(row.values()) for row in rows)]
    if ending == "xlsx":
        with xlsxwriter.Workbook(
            out, {"strings_to_formulas": False, "strings_to_urls": False}
        ) as book:
            sheet = book.add_worksheet()
            for number, values in enumerate(cells):
                sheet.write_row(number, 0, values)
    elif ending == "zip":
        with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
            for row in rows:
                archive.writestr(f"{row['id']}.txt", row["text"])
    elif ending == "csv":
        text = io.StringIO()
        csv.writer(text).writerows(cells)
        out.write(text.getvalue().encode())
    elif ending == "json":
        out.write(json.dumps(rows).encode())
    else:
        lines = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows).encode()
        packers = {"jsonl": bytes, "jsonl.gz": gzip.compress, "jsonl.zst": zstandard.compress}
        out.write(packers[ending](lines))
    return out.getvalue()


@cache
def inputs(folder: str, ending: str) -> dict[str, list[Path]]:
    """LibreOffice saves the documents."""
    rows = [row for row in shuffled(folder) if len(row["text"]) < LONGEST_CELL]
    if ending == "txt" or ending in documents.FILTERS:
        texts = [
            documents.joined_to(words, [row["text"] for row in rows]) for words in DOCUMENT_WORDS
        ]
        names = [f"{len(text.split()):,} words" for text in texts]
        paths = sorted(documents.save(texts, "features", ending).iterdir())
    else:
        names = [f"{count:,} rows" for count in TABLE_ROWS]
        paths = [FOLDER / f"table-{count}.{ending}" for count in TABLE_ROWS]
        for count, path in zip(TABLE_ROWS, paths, strict=True):
            path.write_bytes(table_bytes(ending, rows[:count]))
    return {names[0]: [paths[0]] * SMALL_ROUNDS, names[1]: [paths[1]] * LARGE_ROUNDS}


def then_fasttext(read: Reader) -> Timer:
    """Between the reading and the scoring, the texts are lower-cased and split for nothing."""
    predict = in_process(
        light_peers.classifier().predict,
        cache(lambda path: [for_fasttext(str(t)) for t in read(path)]),
    )
    return lambda path: in_process(read)(path) + predict(path)


def to_verdicts(ending: str, running: ExitStack) -> dict[str, Timer]:
    options = {"threads": 1, "format": "jsonl"}
    return {
        "Command": timers.command("detect", options),
        "C": timers.c_job(running, "detect", options),
        "HTTP": timers.http(running, timers.as_file),
        **{f"{name}, fastText": then_fasttext(read) for name, read in READERS[ending].items()},
    }


def to_text(ending: str, running: ExitStack) -> dict[str, Timer]:
    return {
        "C": timers.c_job(running, "extract", {"threads": 1}),
        **{name: in_process(read) for name, read in READERS[ending].items()},
    }


def format_cases(
    folder: str, timers_of: Callable[[str, ExitStack], dict[str, Timer]]
) -> list[Case]:
    pyarrow.set_cpu_count(1)
    return [
        Case(f".{ending}", partial(inputs, folder, ending), partial(timers_of, ending))
        for ending in READERS
    ]
