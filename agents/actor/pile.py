"""Gathering many small parts into one, without ever holding two copies of them all."""

from collections.abc import Iterator, Sequence
from typing import Any, Generic, cast

import numpy as np

from shengji_env.arrays import Array, Records
from shengji_env.game.positions import memory_of

from ..networks.network import Columns, on_threads

# So large an array takes memory only as it is written, in huge pages, and gives it back when freed.
_BLOCK_BYTES = 2**26


def _arrays_in(part: tuple[Any, ...], found: list[Array]) -> list[Array]:
    for each in part:
        if isinstance(each, tuple):
            _arrays_in(each, found)
        elif each is not None:
            found.append(each)
    return found


def _rebuilt(like: Any, arrays: Iterator[Array]) -> Any:
    if isinstance(like, tuple):
        return like._make([_rebuilt(each, arrays) for each in like])  # type: ignore[attr-defined]
    return None if like is None else next(arrays)


def _copy(to: Array, rows: Array) -> None:
    if rows.dtype.names:  # NumPy would copy records field by field, and stop the other threads
        memory_of(cast(Records, to))[:] = memory_of(np.ascontiguousarray(rows))
    else:
        to[:] = rows


class _Column:
    def __init__(self, like: Array) -> None:
        self.blocks: list[Array] = []  # the full ones
        self._block, self._used = like[:0].copy(), 0

    def add(self, rows: Array) -> None:
        if self._used + len(rows) > len(self._block):
            self.close()
            # The first are smaller, since Windows reserves even what is never written.
            size = _BLOCK_BYTES >> 2 * max(0, 3 - len(self.blocks))
            length = max(len(rows), size // rows[:1].nbytes)
            self._block = np.empty((length, *rows.shape[1:]), rows.dtype)
        start, self._used = self._used, self._used + len(rows)
        _copy(self._block[start : self._used], rows)

    def close(self) -> list[Array]:
        self.blocks.append(self._block[: self._used])
        self._block, self._used = self._block[:0].copy(), 0
        return self.blocks


class Pile(Generic[Columns]):
    """It copies its parts, which are named tuples of arrays, of None, or of such tuples."""

    def __init__(self) -> None:
        self.first: Columns | None = None
        self.columns: list[_Column] = []

    def add(self, part: Columns) -> None:
        arrays = _arrays_in(part, [])
        if self.first is None:
            self.first, self.columns = part, [*map(_Column, arrays)]
        for column, rows in zip(self.columns, arrays, strict=True):
            column.add(rows)


def emptied(piles: Sequence[Pile[Columns]], threads: int) -> Columns | None:
    """Return all that the piles hold, joined in order."""
    if not (filled := [pile for pile in piles if pile.first is not None]):
        return None
    alike = zip(*(pile.columns for pile in filled), strict=True)
    return _rebuilt(filled[0].first, (_joined(columns, threads) for columns in alike))


def _joined(columns: Sequence[_Column], threads: int) -> Array:
    blocks = dict(enumerate(block for column in columns for block in column.close()))
    for column in columns:
        column.blocks.clear()
    edges = np.cumsum([0, *map(len, blocks.values())])
    whole = np.empty((edges[-1], *blocks[0].shape[1:]), blocks[0].dtype)

    def move(index: int) -> None:
        _copy(whole[edges[index] : edges[index + 1]], blocks.pop(index))

    on_threads(move, [*blocks], threads if whole.nbytes > _BLOCK_BYTES // 16 else 1)
    return whole
