"""One of the library's jobs, with its progress, notes and faults."""

import logging
import threading
import warnings
from collections.abc import Callable

# Takes the stage, the units of work done, and their total or 0. It may be called on any thread.
Progress = Callable[[str, int, int], object]

_FAULTS_SHOWN = 5


class UnreadableInputWarning(UserWarning):
    """A job left out some files or rows, and used the rest."""


class Job:
    """Runs on a thread of its own, since Python handles Ctrl-C only in its main one."""

    def __init__(self, progress: Progress | None) -> None:
        self._progress = progress
        self._failure: BaseException | None = None
        self._ended = threading.Event()
        self.output = bytearray()
        self.faults: list[str] = []
        self.n_faults = 0

    def write(self, data: bytes) -> None:
        self.output += data

    def progress(self, stage: str, done: int, total: int) -> bool:
        try:
            if self._progress:
                self._progress(stage, done, total)
        except BaseException as error:
            self._failure = error
        return self._failure is not None

    def note(self, message: bytes) -> None:
        logging.getLogger("hld").warning("%s", message.decode(errors="replace"))

    def fault(self, message: bytes) -> None:
        self.n_faults += 1
        if self.n_faults <= _FAULTS_SHOWN:
            self.faults.append(message.decode(errors="replace"))

    def _work(self, call: Callable[[], None]) -> None:
        try:
            call()
        except BaseException as error:
            self._failure = self._failure or error
        self._ended.set()

    def run(self, call: Callable[[], None]) -> None:
        try:
            threading.Thread(target=self._work, args=[call], daemon=True).start()
            self._ended.wait()
        except KeyboardInterrupt as error:
            self._failure = error
            # The job removes its unfinished output. A second Ctrl-C does not wait for that.
            self._ended.wait()
        except BaseException as error:
            self._failure = error
            raise
        if self.n_faults:
            summary = f"{self.n_faults} of the inputs could not be read:"
            message = "\n  ".join([summary, *self.faults])
            warnings.warn(message, UnreadableInputWarning, stacklevel=4)
        if self._failure:
            raise self._failure
