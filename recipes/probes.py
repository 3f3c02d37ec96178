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


Floats = NDArray[np.float32]
Ids = Sequence[Sequence[int]]
PREDICTION = np.dtype(
    [(name, "f4") for name in ("log_probability", "entropy", "variance", "cross_entropy")]
    + [("rank", "u4")]
)


class Transformer:
    """A pretrained folder in probe_transformer. `seconds` has the last call's times."""

    def __init__(self, folder: Path, precision: str = "fp32") -> None:
        self.command = [str(FOLDER / "probe_transformer"), str(folder), precision]
        self.seconds: list[float] = []

    def _run(self, ids: Ids, more: bytes, *task: object) -> bytes:
        numbers = [len(ids), *map(len, ids), *(number for one in ids for number in one)]
        request = np.array(numbers, np.uint32).tobytes() + more
        command = [*self.command, *map(str, task)]
        done = subprocess.run(command, input=request, capture_output=True, check=False)
        if done.returncode:
            raise RuntimeError(done.stderr.decode())
        self.seconds = [float(word) for word in done.stderr.split()]
        return done.stdout

    def states(self, ids: Ids) -> Floats:
        """The last hidden states, end to end."""
        floats = np.frombuffer(self._run(ids, b"", "states"), np.float32)
        return floats.reshape(sum(map(len, ids)), -1)

    def predictions(self, ids: Ids) -> NDArray[np.void]:
        """One for each id but a sequence's first."""
        following = np.array([number for one in ids for number in one[1:]], np.uint32)
        inputs = [one[:-1] for one in ids]
        return np.frombuffer(self._run(inputs, following.tobytes(), "predict"), PREDICTION)

    def learn(
        self, ids: Ids, slopes: Floats, frozen: int = 0, steps: int = 1, dropout: float = 0
    ) -> tuple[Floats, Floats, Floats]:
        """For the loss sum(slopes * states): the states, the gradients, and the last values."""
        output = self._run(ids, slopes.tobytes(), "learn", frozen, steps, dropout)
        floats = np.frombuffer(output, np.float32)
        gradients, values = floats[slopes.size :].reshape(2, -1)
        return floats[: slopes.size].reshape(slopes.shape), gradients, values
