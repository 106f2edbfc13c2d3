"""A network as its callers see it: NumPy arrays in and out, whatever runs it."""

import itertools
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Protocol, TypeVar

import numpy as np

from shengji_env.arrays import Array, Floats, Histories
from shengji_env.game.positions import memory_of

from .inputs import CriticInputs, Needs, PolicyInputs

Columns = TypeVar("Columns", bound=tuple[Any, ...])
Item = TypeVar("Item")
Allocate = Callable[[tuple[int, ...], type], Array]  # as `np.empty`
_BYTES_AT_ONCE = 2**23


class NotFinite(ValueError):
    """A network's outputs, a loss or a gradient overflowed."""


class Network(Protocol):
    needs: Needs
    batch_size: int  # the rows that it is quickest on
    thread_safe: bool
    pinned: Allocate | None  # on a GPU: it makes the arrays of a batch that all threads fill

    def __call__(self, inputs: PolicyInputs[np.ndarray] | CriticInputs[np.ndarray], /) -> Floats:
        """Return a policy's logit for each action, or a critic's six values for each deal."""


class Remembers(Network, Protocol):
    """A policy that needs a memory: for each seat of each deal, a row of `memory_size` floats."""

    memory_size: int

    def remember(self, events: Histories, memory: Floats) -> Floats:
        """Return each row's memory after its further events. It starts as zeros."""


def on_threads(function: Callable[[Item], None], items: Iterable[Item], threads: int) -> None:
    if threads == 1:
        [*map(function, items)]
        return
    with ThreadPoolExecutor(threads) as pool:
        [*pool.map(function, items)]


def joined(parts: list[Columns], threads: int = 1) -> Columns:
    """Join named tuples, column by column. It empties the list, to free each part once it is copied.

    A column holds arrays, None, or such tuples.
    """
    kind, columns = type(parts[0]), [*map(list, zip(*parts, strict=True))]
    parts.clear()
    return kind._make(_joined_column(each, threads) for each in columns)  # type: ignore[attr-defined]


def _joined_column(column: list[Any], threads: int) -> object:
    if column[0] is None or len(column) == 1:
        return column[0]
    if isinstance(column[0], tuple):
        return joined(column, threads)
    edges = np.cumsum([0, *map(len, column)])
    whole = np.empty((edges[-1], *column[0].shape[1:]), column[0].dtype)
    # NumPy would copy records field by field, and stop the other threads.
    plain: Callable[[Any], Array] = (
        memory_of if whole.dtype.names and whole.ndim == 1 else np.asarray
    )

    def move(parts: tuple[int, int]) -> None:
        start, stop = parts
        some, column[start:stop] = column[start:stop], [None] * (stop - start)
        np.concatenate([*map(plain, some)], out=plain(whole[edges[start] : edges[stop]]))

    cuts = np.linspace(0, len(column), 2 + whole.nbytes // _BYTES_AT_ONCE).astype(int)
    on_threads(move, itertools.pairwise(np.unique(cuts)), threads if len(cuts) > 2 else 1)
    return whole
