"""A network as its callers see it: NumPy arrays in and out, whatever runs it."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any, Protocol, TypeVar

import numpy as np

from shengji_env import Positions
from shengji_env.arrays import Floats, Histories
from shengji_env.game.positions import joined_rows

from .inputs import CriticInputs, Needs, PolicyInputs

Columns = TypeVar("Columns", bound=tuple[Any, ...])
_LARGE = 2**27  # bytes


class NotFinite(ValueError):
    """A network's outputs, a loss or a gradient overflowed."""


class Network(Protocol):
    needs: Needs
    batch_size: int  # the rows that it is quickest on
    thread_safe: bool

    def __call__(self, inputs: PolicyInputs[np.ndarray] | CriticInputs[np.ndarray], /) -> Floats:
        """Return a policy's logit for each action, or a critic's six values for each deal."""


class Remembers(Network, Protocol):
    """A policy that needs a memory: for each seat of each deal, a row of `memory_size` floats."""

    memory_size: int

    def remember(self, events: Histories, memory: Floats) -> Floats:
        """Return each row's memory after its further events. It starts as zeros."""


def joined(parts: list[Columns], threads: int = 1) -> Columns:
    """Join named tuples, column by column. It empties the list, to free each part once it is copied.

    A column holds arrays, `Positions`, None, or such tuples.
    """
    kind, columns = type(parts[0]), [*map(list, zip(*parts, strict=True))]
    parts.clear()
    return kind._make(_joined_column(each, threads) for each in columns)  # type: ignore[attr-defined]


def _joined_column(column: list[Any], threads: int) -> object:
    if column[0] is None or len(column) == 1:
        return column[0]
    if not isinstance(column[0], np.ndarray):
        return joined(column, threads) if isinstance(column[0], tuple) else Positions.joined(column)
    if column[0].dtype.names or sum(each.nbytes for each in column) < _LARGE:
        return joined_rows(column)
    edges = np.cumsum([0, *map(len, column)])
    whole = np.empty((edges[-1], *column[0].shape[1:]), column[0].dtype)

    def move(part: int) -> None:
        whole[edges[part] : edges[part + 1]], column[part] = column[part], None

    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(move, range(len(column))))
    return whole
