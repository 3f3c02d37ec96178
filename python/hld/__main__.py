"""Starts the `hld` command that the package carries."""

import os
import signal
import sys
from pathlib import Path
from typing import NoReturn

from . import _native


def main() -> NoReturn:
    # Python ignores these, and the command would inherit that.
    for ignored in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored, signal.SIG_DFL)
    os.execv(Path(_native.__file__).parent / "bin" / "hld", ["hld", *sys.argv[1:]])


if __name__ == "__main__":
    main()
