"""Gathering many small parts into one, without ever holding two copies of them all."""

from collections.abc import Sequence
from typing import Generic

from ..networks.network import Columns, joined

_BLOCK_BYTES = 2**27


def _size(part: object) -> int:
    return sum(map(_size, part)) if isinstance(part, tuple) else getattr(part, "nbytes", 0)


class Pile(Generic[Columns]):
    """The system takes back a large array that is freed, but not small ones. So parts go into blocks."""

    def __init__(self) -> None:
        self._blocks: list[Columns] = []
        self._parts: list[Columns] = []
        self._loose_bytes = 0

    def add(self, part: Columns) -> None:
        self._parts.append(part)
        self._loose_bytes += _size(part)
        if self._loose_bytes > _BLOCK_BYTES:
            self._blocks.append(joined(self._parts))
            self._parts, self._loose_bytes = [], 0

    def take_all(self) -> list[Columns]:
        taken, self._blocks, self._parts = self._blocks + self._parts, [], []
        return taken


def emptied(piles: Sequence[Pile[Columns]], threads: int) -> Columns | None:
    """Return all that the piles hold, joined in order."""
    parts = [part for pile in piles for part in pile.take_all()]
    return joined(parts, threads) if parts else None
