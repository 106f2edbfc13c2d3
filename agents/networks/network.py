"""A network as its callers see it: NumPy arrays in and out, whatever runs it."""

from collections.abc import Sequence
from typing import Any, Protocol, TypeVar

import numpy as np

from shengji_env.arrays import Floats, Histories
from shengji_env.game.positions import joined_rows

from .inputs import CriticInputs, Needs, PolicyInputs

Columns = TypeVar("Columns", bound=tuple[Any, ...])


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


def joined(parts: Sequence[Columns]) -> Columns:
    """Join named tuples of arrays, column by column. A column may be None, or such a tuple."""

    def join(column: Sequence[Any]) -> object:
        if column[0] is None or len(column) == 1:
            return column[0]
        return joined(column) if isinstance(column[0], tuple) else joined_rows(column)

    return type(parts[0])._make(map(join, zip(*parts, strict=True)))  # type: ignore[attr-defined]
