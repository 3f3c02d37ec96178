import gzip
import json
import math
import subprocess
import sys
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from datatrove.data import Document
from datatrove.pipeline.writers import JsonlWriter, ParquetWriter

import hld
from hld._results import FIELDS
from hld.datatrove import MachineTextFilter
from samples import TEXTS
from support import ROOT, score_texts, write_rows


def read_folder(folder):
    lines = b"".join(gzip.decompress(path.read_bytes()) for path in Path(folder).iterdir())
    return {row["id"]: row["metadata"] for row in map(json.loads, lines.splitlines())}


def test_the_example_splits_rows_by_the_commands_verdicts(texts):
    rows = [{"id": str(number), "text": text} for number, text in enumerate(texts)]
    Path("input").mkdir()
    write_rows("input/a.jsonl", rows[:100])
    write_rows("input/b.jsonl", [{"id": "bad", "text": "a NUL \0"}, *rows[100:]])
    example = ROOT / "examples" / "datatrove_filter.py"
    subprocess.run([sys.executable, example, "input", "output"], check=True)
    kept, flagged = read_folder("output/kept"), read_folder("output/flagged")
    assert "NUL" in kept.pop("bad")["hld_reason"]
    assert len(kept) + len(flagged) == len(rows)
    for row, result in zip(rows, score_texts(texts), strict=True):
        side = flagged if result["verdict"] in ("machine", "mixed") else kept
        assert side[row["id"]]["hld_score"] == result["score"]


def test_dropping_nothing_and_writing_every_field(tmp_path):
    texts = TEXTS[:3]
    documents = (Document(text, str(number)) for number, text in enumerate(texts))
    step = MachineTextFilter(drop=[], fields=FIELDS, batch_size=2)
    assert len(list(JsonlWriter(str(tmp_path / "output")).run(step.run(documents)))) == 3
    expected = hld.Detector().detect_many(texts).to_arrow().to_pylist()[2] | {"reason": ""}
    assert read_folder("output")["2"] == {f"hld_{name}": expected[name] for name in FIELDS}


@pytest.mark.parametrize("first", [0, -1], ids=["good row first", "bad row first"])
def test_parquet_takes_its_schema_from_any_row(first, tmp_path):
    texts = [TEXTS[0], "Too short.", "a NUL \0"]
    documents = (Document(text, "id") for text in [texts[first], *texts])
    step = MachineTextFilter(drop=[], fields=set(FIELDS) - {"spans", "omissions"})
    list(ParquetWriter(str(tmp_path / "output"), batch_size=1).run(step.run(documents)))
    _, good, short, bad = pq.read_table("output")["metadata"].to_pylist()
    assert (good["hld_reason"], good["hld_score"]) == ("", score_texts(texts[:1])[0]["score"])
    assert (short["hld_verdict"], short["hld_words"]) == ("cannot-assess", 2)
    assert "NUL" in bad["hld_reason"]
    assert math.isnan(bad["hld_score"])


def test_an_unknown_verdict_is_refused():
    with pytest.raises(ValueError, match="no-evidence"):
        MachineTextFilter(drop=["human"])
