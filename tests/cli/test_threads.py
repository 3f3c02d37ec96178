"""Every job writes the same bytes on one thread as on several. Small enough for ThreadSanitizer."""

from pathlib import Path

import pytest

import tiny_encoder
import tiny_lm
from support import ROOT, made_up_rows, run, write_rows

KEPT = ROOT / "tests" / "models" / "fast-english-format-1.hld"
PARTS = [f"--tagger={KEPT}", f"--vectors={KEPT}"]
CALLS = {
    "detect": ["detect", f"--model={KEPT}", "--report=r.html", "--format=jsonl", "--explain"],
    "eval": ["eval", f"--model={KEPT}", "--by=label"],
    "calibrate": ["calibrate", f"--model={KEPT}", "--fpr=0.1"],
    "extract": ["extract"],
    "annotate": ["annotate", f"--model={KEPT}"],
    "train": ["train", *PARTS, "--levels=pos,semantic"],
    "train deep": [
        "train",
        "--method=deep",
        *PARTS,
        "--encoder=encoder",
        "--freeze=1",
        "--subwords=2000",
    ],
    "train, with the cache": ["train", "--method=entropy", "--lm=lm"],
}


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_threads_change_no_output(call):
    tiny_encoder.write("encoder")
    tiny_lm.write("lm")
    # The padding spreads a few short texts over many batches.
    rows = [row | {"text": row["text"][:400], "pad": "." * 9000} for row in made_up_rows(100)]
    write_rows("rows.jsonl", [*rows, {"text": 7}])
    written = []
    for threads in (4, 1):
        done = run(*call, f"--threads={threads}", f"--output=o{threads}", "rows.jsonl", status=1)
        assert Path(f"o{threads}").exists(), done.err
        written.append(Path(f"o{threads}").read_bytes())
    assert written[0] == written[1] != b""
