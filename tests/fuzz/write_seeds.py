"""write_seeds.py NAME FOLDER: writes the bytes that `seeds()` of seeds_NAME.py yields.

`seeds` runs in a scratch folder, and may import what the other tests share.
"""

import contextlib
import importlib
import sys
import tempfile
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parent.parent))


def write_seeds(name, folder):
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        for number, seed in enumerate(importlib.import_module(f"seeds_{name}").seeds()):
            (folder / f"seed-{number}").write_bytes(seed)


if __name__ == "__main__":
    write_seeds(sys.argv[1], Path(sys.argv[2]).resolve())
