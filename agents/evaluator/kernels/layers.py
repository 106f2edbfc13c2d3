"""One linear layer, on a tile: a few rows, which share each block of weights while it is in cache."""

from typing import Annotated, Any

import numpy as np
from numba import from_dtype

from shengji_env.jit.compiling import array_of, inlined, kernel
from shengji_env.jit.memory import RealRows, Reals, stack_allocator

from .vectors import LANES, GivenReals, IndexRows, row_summer

TILE = 24
BLOCK = 4 * LANES  # as many sums as the registers of most processors hold

# All layers lie in one array. Each is cut into blocks of outputs, which `row_summer` describes.
LAYER = np.dtype([("start", "i8"), ("inputs", "i8"), ("outputs", "i8")])
Layer = Annotated[Any, from_dtype(LAYER)]
Layers = Annotated[Any, array_of(LAYER, readonly=True)]
Tiles = Annotated[Any, array_of(np.float32, 3)]

ZERO, ONE = np.float32(0), np.float32(1)

_sum_64, _sum_48, _sum_32, _sum_16 = map(row_summer, (4, 3, 2, 1))
_new_counts = stack_allocator(np.int64, TILE)


@kernel
def apply_layer(
    weights: GivenReals, layer: Layer, rows: int, inputs: RealRows, chosen: IndexRows, out: RealRows
) -> None:
    """`chosen` is scratch, as large as the inputs."""
    counts = _new_counts()
    for row in range(rows):
        values, indices, count = inputs[row], chosen[row], np.uint64(0)
        for index in range(np.uint64(layer.inputs)):
            # Writing every index and keeping some avoids a branch that no processor can predict.
            indices[count] = index
            count += np.uint64(values[index] != ZERO)
        counts[row] = count
    for done in range(0, layer.outputs, BLOCK):
        block = weights[layer.start + done * (layer.inputs + 1) :]
        width = min(BLOCK, layer.outputs - done)
        for row in range(rows):
            if width == 4 * LANES:
                _sum_64(block, chosen[row], counts[row], inputs[row], out[row, done:])
            elif width == 3 * LANES:
                _sum_48(block, chosen[row], counts[row], inputs[row], out[row, done:])
            elif width == 2 * LANES:
                _sum_32(block, chosen[row], counts[row], inputs[row], out[row, done:])
            else:
                _sum_16(block, chosen[row], counts[row], inputs[row], out[row, done:])


@kernel
def apply_trunk(
    weights: GivenReals,
    layer: Layer,
    rows: int,
    hidden: RealRows,
    chosen: IndexRows,
    spare: RealRows,
) -> None:
    """Rectify `hidden`, and add to it what the layer makes of that, rectified too."""
    for row in range(rows):
        rectify(hidden[row], layer.outputs)
    apply_layer(weights, layer, rows, hidden, chosen, spare)
    for row in range(rows):
        values, more = hidden[row], spare[row]
        for index in range(np.uint64(layer.outputs)):
            values[index] += max(more[index], ZERO)


@inlined
def rectify(values: Reals, count: int) -> None:
    for index in range(np.uint64(count)):
        values[index] = max(values[index], ZERO)


@inlined
def modulate(values: Reals, shift: Reals, scale: Reals, count: int) -> None:
    for index in range(np.uint64(count)):
        values[index] = max(shift[index] + scale[index] * values[index], ZERO)
