"""A network as its callers see it: NumPy arrays in and out, whatever runs it."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Protocol, TypeVar

import numpy as np

from shengji_env.arrays import Array, Floats, Histories
from shengji_env.game.positions import joined_rows

from .inputs import CriticInputs, Needs, PolicyInputs

Columns = TypeVar("Columns", bound=tuple[Any, ...])
Item = TypeVar("Item")
Allocate = Callable[[tuple[int, ...], type], Array]  # as `np.empty`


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


def joined(parts: Sequence[Columns]) -> Columns:
    """Join named tuples, column by column. A column holds arrays, or None."""
    columns = zip(*parts, strict=True)
    return parts[0]._make(x[0] if x[0] is None else joined_rows(x) for x in columns)  # type: ignore[attr-defined]
