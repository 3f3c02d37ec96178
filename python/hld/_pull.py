"""Fetching pretrained parts."""

import os

from . import _native
from ._running import Job, Progress


class NotPulledError(ValueError):
    """A model's pretrained part is not in the cache."""


def pull(*names: str | os.PathLike[str], progress: Progress | None = None) -> list[str]:
    """Fetches from the Hugging Face hub into the user's cache, and returns the folders.

    A name is a pretrained model's on the hub, or one of hld's own models, such as "en-deep", for
    its parts. Raises OSError if one cannot be fetched.
    """
    job = Job(progress)
    paths = tuple(map(os.fsencode, names))

    def call() -> None:
        _native.run_job("pull", None, paths, b"", {}, job)
        if job.n_faults:
            job.n_faults = 0
            raise OSError("\n".join(job.faults))

    job.run(call)
    return os.fsdecode(bytes(job.output)).splitlines()
