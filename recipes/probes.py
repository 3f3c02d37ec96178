"""Runs single parts of the library, through the probes that are built with the unit tests."""

import json
import os
import struct
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import corpus

FOLDER = Path(os.environ.get("HLD", corpus.ROOT / "build" / "hld")).resolve().parent / "tests"
ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


def subwords(folder: Path, texts: Sequence[str]) -> tuple[list[NDArray[np.uint32]], list[float]]:
    """Each text's pieces as rows of id, start and end; and the seconds to open and to split."""
    request = b"".join(struct.pack("=I", len(text)) + text for text in map(str.encode, texts))
    command = [FOLDER / "probe_tokeniser", folder]
    done = subprocess.run(command, input=request, capture_output=True, check=True)
    numbers, pieces = np.frombuffer(done.stdout, np.uint32), []
    for _ in texts:
        end = 1 + 3 * int(numbers[0])
        pieces.append(numbers[1:end].reshape(-1, 3))
        numbers = numbers[end:]
    return pieces, [float(word) for word in done.stderr.split()]


def made_up_features(count: int, seed: int) -> NDArray[np.float64]:
    """Rows of four correlated features of unequal worth, then the label. They come from three
    domains whose features are shifted apart, which no straight boundary suits."""
    rng = np.random.default_rng(seed)
    labels = rng.integers(2, size=(count, 1))
    shifts = np.array([[0, 0, 0, 0], [1.5, -1, 0.5, 2], [-1.5, 0.5, 2, -1]])
    noise = 0.7 * (rng.normal(size=(count, 4)) + rng.normal(size=(count, 1)))
    features = noise + shifts[rng.integers(3, size=count)] + labels * np.array([3.6, 2.2, 1.8, 1.0])
    return np.hstack([features, labels])


def trees(fitted: NDArray[np.float64], scored: NDArray[np.float64], search: str = "short") -> Any:
    command = [str(FOLDER / "probe_trees"), str(len(fitted)), search]
    request = fitted.tobytes() + scored.tobytes()
    return json.loads(
        subprocess.run(command, input=request, capture_output=True, check=True).stdout
    )
