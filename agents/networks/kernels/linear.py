"""A linear layer that skips the inputs that are zero, as most are.

Each row is added up by itself, so it gives the same bits in any batch.
"""

from typing import Annotated, Any

import numpy as np

from shengji_env.jit.compiling import array_of, entry, inlined
from shengji_env.jit.memory import GivenReals, RealRows, Reals, stack_allocator

from .vectors import LANES, Indices, list_eight, row_summer

BLOCK = 4 * LANES  # as many sums as the registers of most processors hold
MOST_INPUTS = 2**15

GivenRealRows = Annotated[Any, array_of(np.float32, 2, readonly=True)]

_TILE = 24  # rows, which share each block of weights while it is in the cache
_sum_64, _sum_48, _sum_32, _sum_16 = map(row_summer, (4, 3, 2, 1))
_new_indices = stack_allocator(np.uint16, MOST_INPUTS)
_new_counts = stack_allocator(np.int64, _TILE)


@inlined
def _list_nonzero(values: GivenReals, indices: Indices) -> int:
    """Writing every index and keeping some avoids a branch that no processor can predict."""
    count, whole = 0, len(values) - len(values) % 8
    for first in range(0, whole, 8):
        count += list_eight(values, first, indices, count)
    for index in range(whole, len(values)):
        indices[np.uint64(count)] = index
        count += values[np.uint64(index)] != 0
    return count


@inlined
def _sum_block(
    block: GivenReals, indices: Indices, count: int, values: GivenReals, floor: float, out: Reals
) -> None:
    """Set the first BLOCK values of `out`, or all if it has fewer, rounded up to whole LANES."""
    if len(out) > 3 * LANES:
        _sum_64(block, indices, count, values, floor, out)
    elif len(out) > 2 * LANES:
        _sum_48(block, indices, count, values, floor, out)
    elif len(out) > LANES:
        _sum_32(block, indices, count, values, floor, out)
    else:
        _sum_16(block, indices, count, values, floor, out)


@entry
def apply_linear(weights: GivenReals, inputs: GivenRealRows, floor: float, out: RealRows) -> None:
    """The weights are cut into blocks of outputs, which `row_summer` describes.

    A row's last block spills into the next row, so it is done first, and LANES floats must follow `out`.
    """
    indices, counts, size = _new_indices(), _new_counts(), inputs.shape[1]
    tile = min(_TILE, MOST_INPUTS // size)
    for first in range(0, len(inputs), tile):
        rows = min(tile, len(inputs) - first)
        for row in range(rows):
            counts[row] = _list_nonzero(inputs[first + row], indices[row * size :])
        for done in range((out.shape[1] - 1) // BLOCK * BLOCK, -1, -BLOCK):
            block = weights[done * (size + 1) :]
            for row in range(rows):
                values, sums = inputs[first + row], out[first + row, done:]
                _sum_block(block, indices[row * size :], counts[row], values, floor, sums)
