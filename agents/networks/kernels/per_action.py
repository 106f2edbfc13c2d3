"""Combining each action's row with its decision's. NumPy would first copy that for every action."""

import numpy as np

from shengji_env.jit.compiling import entry
from shengji_env.jit.memory import GivenInts, RealRows, Reals

_ZERO, _ONE = np.float32(0), np.float32(1)


@entry
def modulate(values: RealRows, context: RealRows, rows: GivenInts) -> None:
    size = np.uint64(values.shape[1])
    for action in range(len(rows)):
        own, shared = values[action], context[rows[action]]
        for unit in range(size):
            own[unit] = np.maximum(shared[unit] + (_ONE + shared[size + unit]) * own[unit], _ZERO)


@entry
def dot(values: RealRows, weights: RealRows, rows: GivenInts, out: Reals) -> None:
    for action in range(len(rows)):
        own, shared, total = values[action], weights[rows[action]], _ZERO
        for unit in range(np.uint64(len(own))):
            total += own[unit] * shared[unit]
        out[action] = total
