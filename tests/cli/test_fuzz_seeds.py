"""Each fuzz target's seeds can still be made, and pass its checks."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from support import HLD, ROOT

FOLDER = ROOT / "tests" / "fuzz"


@pytest.mark.parametrize("target", sorted(path.stem for path in FOLDER.glob("fuzz_*.c")))
def test_a_target_takes_its_seeds(target, monkeypatch):
    monkeypatch.setenv("HLD", str(HLD))  # The seeds are written in another folder.
    name = target.removeprefix("fuzz_")
    subprocess.run([sys.executable, FOLDER / "write_seeds.py", name, "seeds"], check=True)
    seeds = sorted(Path("seeds").iterdir())
    assert seeds
    subprocess.run([os.path.relpath(HLD.parent / "lib" / target), *seeds], check=True)
