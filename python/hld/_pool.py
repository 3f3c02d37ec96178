"""Scratch memory that one call at a time may use."""

from collections.abc import Callable
from typing import Generic, TypeVar

Item = TypeVar("Item")
Answer = TypeVar("Answer")


class Pool(Generic[Item]):
    """Makes another whenever all are in use. There is no lock for a fork to leave held."""

    def __init__(self, make: Callable[[], Item]) -> None:
        self._make = make
        self._idle = [make()]

    def lend(self, work: Callable[..., Answer], *arguments: object) -> Answer:
        """Calls `work` with an item and then the arguments."""
        try:
            item = self._idle.pop()
        except IndexError:
            item = self._make()
        try:
            return work(item, *arguments)
        finally:
            self._idle.append(item)
