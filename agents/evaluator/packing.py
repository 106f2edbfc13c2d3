"""From a network's weights, as PyTorch names and shapes them, to the layers that kernels read."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from shengji_env.arrays import Array, Floats, Records

from .kernels.layers import BLOCK, LAYER, TILE
from .kernels.vectors import LANES

Weights = Mapping[str, Floats]

_LINE = 64  # bytes: a row that starts a cache line is read in the fewest


def padded(width: int) -> int:
    return -(-width // LANES) * LANES


def layer(weights: Weights, name: str, inputs: int, outputs: int, bias: bool = True) -> Floats:
    """[inputs + 1, outputs], with the bias last."""
    matrix = weights[f"{name}.weight"]
    last = weights[f"{name}.bias"] if bias else np.zeros(matrix.shape[:1])
    if matrix.shape != (outputs, inputs) or last.shape != (outputs,):
        raise KeyError(f"{name} is not a layer of {inputs} by {outputs}")
    return np.vstack([matrix.T, last], dtype=np.float32)


def input_columns(wanted: Sequence[str], available: Sequence[str]) -> slice | list[int]:
    """Where the inputs that a network was trained on are in today's features."""
    if tuple(wanted) == tuple(available[: len(wanted)]):
        return slice(len(wanted))
    if missing := [name for name in wanted if name not in available]:
        raise ValueError(
            f"it needs the input {missing[0]!r:.40}, which this release lacks: upgrade shengji-env"
        )
    return [available.index(name) for name in wanted]


class Inputs:
    """The features that a layer was trained on."""

    def __init__(self, names: Sequence[str], available: Sequence[str]) -> None:
        self.count, self._today = len(names), len(available)
        self._columns = np.arange(self._today)[input_columns(names, available)]
        if len(set(names)) < self.count:
            raise KeyError("an input is named twice")

    def in_todays_order(self, rows: Floats) -> Floats:
        """The first rows read these features. The others follow, as they were."""
        ordered = np.zeros((self._today, rows.shape[1]), np.float32)
        ordered[self._columns] = rows[: self.count]
        return np.vstack([ordered, rows[self.count :]])


def side_by_side(*parts: Floats) -> Floats:
    """Each part's outputs start at a multiple of LANES."""
    return np.hstack([np.pad(part, [(0, 0), (0, -part.shape[1] % LANES)]) for part in parts])


def _blocks(matrix: Floats) -> list[Floats]:
    bias_first = np.roll(matrix, 1, 0)
    return np.split(bias_first, range(BLOCK, matrix.shape[1], BLOCK), 1)


class Packed(NamedTuple):
    weights: Floats
    layers: Records
    work_shape: tuple[int, int, int]

    @classmethod
    def of(cls, layers: Sequence[Floats], work_tiles: int) -> "Packed":
        matrices = [side_by_side(each) for each in layers]
        if (widest := max(max(each.shape) for each in matrices)) > np.iinfo(np.uint16).max:
            raise ValueError(f"it has a layer {widest:,} wide, and the limit is 65,535")
        ends = np.cumsum([each.size for each in matrices])
        spare = np.empty(ends[-1] + _LINE // 4, np.float32)
        weights = spare[-spare.ctypes.data % _LINE // 4 :][: ends[-1]]
        np.concatenate([block.ravel() for each in matrices for block in _blocks(each)], out=weights)
        table = [
            (end - each.size, len(each) - 1, each.shape[1])
            for end, each in zip(ends, matrices, strict=True)
        ]
        return cls(weights, np.array(table, LAYER), (work_tiles, TILE, padded(widest)))

    def arguments(self) -> tuple[Floats, Records, Array, Floats]:
        """With scratch of their own, so that threads may share the network."""
        chosen, work = (
            np.empty(self.work_shape[1:], np.uint16),
            np.empty(self.work_shape, np.float32),
        )
        return self.weights, self.layers, chosen, work
