"""Keyword arguments as the library's options, which it checks itself."""

import os
from collections.abc import Mapping


def _spell(value: object) -> bytes:
    if isinstance(value, bool):
        return b"true" if value else b"false"
    if isinstance(value, list | tuple):
        return b",".join(map(_spell, value))
    if isinstance(value, os.PathLike | bytes):
        return os.fsencode(value)
    return str(value).encode(errors="surrogateescape")


def spell_options(options: Mapping[str, object]) -> dict[str, bytes]:
    """None leaves an option at its default."""
    return {
        name.replace("_", "-"): _spell(value)
        for name, value in options.items()
        if value is not None
    }
