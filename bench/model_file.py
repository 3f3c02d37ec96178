"""Reads a model file's sections, as docs/model-file.md lays them out."""

import struct
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

TYPES = {1: "u1", 2: "i1", 3: "<i2", 4: "<u4", 5: "<f8", 6: "<f4"}
COUNT_OFFSET = 32
ENTRY = struct.Struct("<56sQQQ")


def sections(path: Path) -> dict[str, NDArray[Any]]:
    data = path.read_bytes()
    (count,) = struct.unpack_from("<Q", data, COUNT_OFFSET)
    entries = ENTRY.iter_unpack(data[COUNT_OFFSET + 8 :][: count * ENTRY.size])
    return {
        name.rstrip(b"\0").decode(): np.frombuffer(data, TYPES[kind], items, offset)
        for name, kind, offset, items in entries
    }
