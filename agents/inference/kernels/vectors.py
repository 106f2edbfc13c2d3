"""Sums of float32 rows, kept in vector registers. LLVM splits them into whatever the processor has."""

from collections.abc import Callable
from typing import Annotated, Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.np.arrayobj import make_array

from shengji_env.jit.compiling import array_of
from shengji_env.jit.intrinsics import Context, intrinsic_for
from shengji_env.jit.memory import GivenReals, Reals

Indices = Annotated[Any, array_of(np.uint16)]

LANES = 16  # every layer's outputs are padded with zeros to a multiple of this
_VECTOR = ir.VectorType(ir.FloatType(), LANES)


def row_summer(vectors: int) -> Callable[[GivenReals, Indices, int, Reals, Reals], None]:
    """A function of (block, chosen, count, inputs, out) that sets `vectors * LANES` values of `out`.

    `block` holds the bias, then a row for each input. To the bias are added the rows of the first
    `count` chosen inputs, each times its input. Numba's own loop would store and load the sum at
    every row.
    """

    def generate(
        context: Context, builder: ir.IRBuilder, kinds: list[types.Type], values: list[ir.Value]
    ) -> None:
        block, chosen, inputs, out = (
            make_array(kinds[place])(context, builder, values[place]).data for place in (0, 1, 3, 4)
        )

        def parts(array: ir.Value, row: ir.Value) -> list[ir.Value]:
            start = builder.gep(array, [builder.mul(row, cgutils.intp_t(vectors * LANES))])
            starts = (builder.gep(start, [cgutils.intp_t(k * LANES)]) for k in range(vectors))
            return [builder.bitcast(each, _VECTOR.as_pointer()) for each in starts]

        multiply_add = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(_VECTOR, [_VECTOR] * 3), f"llvm.fmuladd.v{LANES}f32"
        )
        totals = [
            cgutils.alloca_once_value(builder, builder.load(bias, align=4))
            for bias in parts(block, cgutils.intp_t(0))
        ]
        with cgutils.for_range(builder, values[2]) as loop:
            index = builder.zext(builder.load(builder.gep(chosen, [loop.index])), cgutils.intp_t)
            factor = builder.load(builder.gep(inputs, [index]))
            first = builder.insert_element(_VECTOR(None), factor, cgutils.int32_t(0))
            spread = builder.shuffle_vector(
                first, first, ir.VectorType(cgutils.int32_t, LANES)(None)
            )
            row = parts(block, builder.add(index, cgutils.intp_t(1)))
            for part, total in zip(row, totals, strict=True):
                terms = [builder.load(part, align=4), spread, builder.load(total)]
                builder.store(builder.call(multiply_add, terms), total)
        for part, total in zip(parts(out, cgutils.intp_t(0)), totals, strict=True):
            builder.store(builder.load(total), part, align=4)

    return intrinsic_for(
        lambda block, chosen, count, inputs, out: types.void(
            block, chosen, types.int64, inputs, out
        ),
        generate,
    )
