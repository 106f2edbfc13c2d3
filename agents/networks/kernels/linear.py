"""A linear layer that skips the inputs that are zero, as most are.

Two rows share each load of the weights, and skip what is zero in both. A zero adds nothing, so a row
gives the same sums in any batch.
"""

from typing import Annotated, Any

import numpy as np

from shengji_env.jit.compiling import array_of, entry, inlined
from shengji_env.jit.memory import GivenReals, RealRows, stack_allocator

from .vectors import LANES, Indices, list_eight, pair_summer

BLOCK = 3 * LANES  # for two rows, as many sums as the registers of most processors hold
MOST_INPUTS = 2**15

GivenRealRows = Annotated[Any, array_of(np.float32, 2, readonly=True)]

_TILE = 32  # pairs of rows, which share each block of weights while it is in the cache
_sum_48, _sum_32, _sum_16 = map(pair_summer, (3, 2, 1))
_new_indices = stack_allocator(np.uint16, MOST_INPUTS)
_new_counts = stack_allocator(np.int64, _TILE)


@inlined
def _list_nonzero(one: GivenReals, other: GivenReals, indices: Indices) -> int:
    """Writing every index and keeping some avoids a branch that no processor can predict."""
    count, whole = 0, len(one) - len(one) % 8
    for first in range(0, whole, 8):
        count += list_eight(one, other, first, indices, count)
    for index in range(whole, len(one)):
        indices[np.uint64(count)] = index
        count += (one[np.uint64(index)] != 0) | (other[np.uint64(index)] != 0)
    return count


@entry
def apply_linear(weights: GivenReals, inputs: GivenRealRows, floor: float, out: RealRows) -> None:
    """The weights are cut into blocks of outputs, which `pair_summer` describes.

    A row's last block spills into the next row, so it is done first, and LANES floats must follow `out`.
    An odd last row is paired with itself.
    """
    indices, counts, size, last = _new_indices(), _new_counts(), inputs.shape[1], len(inputs) - 1
    tile = min(_TILE, MOST_INPUTS // size)
    for first in range(0, len(inputs), 2 * tile):
        pairs = min(tile, (last - first) // 2 + 1)
        for pair in range(pairs):
            row = first + 2 * pair
            other = min(row + 1, last)
            counts[pair] = _list_nonzero(inputs[row], inputs[other], indices[pair * size :])
        for done in range((out.shape[1] - 1) // BLOCK * BLOCK, -1, -BLOCK):
            block, left = weights[done * (size + 1) :], out.shape[1] - done
            for pair in range(pairs):
                row, chosen, count = first + 2 * pair, indices[pair * size :], counts[pair]
                other = min(row + 1, last)
                rows = inputs[row], inputs[other], out[row, done:], out[other, done:]
                if left > 2 * LANES:
                    _sum_48(block, chosen, count, floor, *rows)
                elif left > LANES:
                    _sum_32(block, chosen, count, floor, *rows)
                else:
                    _sum_16(block, chosen, count, floor, *rows)
