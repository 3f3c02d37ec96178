"""Models trained and measured on demand, with every figure kept so that a long run resumes.

Figures are kept under a digest of the library and the data, so a new build measures afresh.
"""

import hashlib
import json
import os
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import corpus
import paper
from corpus import Row
from harness import HLD, WORK, hld, hld_rows

SYNTAX = Path(os.environ.get("HLD_SYNTAX", corpus.ROOT / "build" / "teachers" / "en_core_web_sm"))
CACHE = "--cache-size=12"  # Gigabytes: room for the annotations of all of DetectRL.
FPR = "--fpr=0.01"  # The lowest rate that a few hundred human texts can support.
FOLDER = WORK / "trials"


@cache
def digest_of(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def kept_file(suffix: str, *causes: str | Path) -> Path:
    libraries = sorted((HLD.parent / "lib").glob("libhld*.so.*"))
    parts = [digest_of(c) if isinstance(c, Path) else c for c in (*libraries, *causes)]
    FOLDER.mkdir(parents=True, exist_ok=True)
    return FOLDER / (hashlib.sha256(" ".join(parts).encode()).hexdigest()[:24] + suffix)


def saved(rows: Iterable[Row]) -> Path:
    """A file of these rows."""
    table = list(rows)
    path = kept_file(".jsonl", json.dumps(table))
    if not path.exists():
        corpus.write(path, table)
    return path


@dataclass(frozen=True)
class Trial:
    method: str
    data: Path
    options: tuple[str, ...] = ()

    def model(self) -> Path:
        path = kept_file(".hld", self.method, self.data, *self.options)
        if not path.exists():
            parts = [f"--syntax={SYNTAX}", CACHE] if self.method == "hld" else []
            settings = [f"--method={self.method}", *parts, *self.options]
            hld("train", "--quiet", *settings, "--output", path, self.data)
        return path

    def run(self, command: str, test: Path, *options: str) -> list[Row]:
        path = kept_file(".jsonl", self.method, self.data, *self.options, command, test, *options)
        if not path.exists():
            kept = [CACHE] if command == "eval" else []
            corpus.write(path, hld_rows(command, *kept, "--model", self.model(), *options, test))
        with path.open(encoding="utf-8") as lines:
            return [json.loads(line) for line in lines]

    def figure(self, test: Path, name: str = "auroc") -> float:
        """One of `hld eval`'s figures, in percent."""
        value: float = self.run("eval", test, FPR)[0][name]["value"]
        return 100 * value


def measure(method: str, pair: paper.Pair, name: str = "auroc", *options: str) -> float:
    """A figure of a method that is trained on one of DetectRL's sets and tested on another."""
    return Trial(method, paper.training_set(pair[0]), options).figure(paper.test_set(pair[1]), name)


def discard_models() -> None:
    """They take up to a few hundred megabytes each, and their figures are kept."""
    for path in FOLDER.glob("*.hld"):
        path.unlink()
