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
from shengji_env.jit.memory import GivenReals

Indices = Annotated[Any, array_of(np.uint16)]

LANES = 16  # every layer's outputs are padded with zeros to a multiple of this
_VECTOR = ir.VectorType(ir.FloatType(), LANES)
# For each byte: the places of its set bits, padded to eight, and then their number.
_BITS = np.arange(256)[:, None] >> np.arange(8) & 1
_SET_BITS = np.c_[np.argsort(-_BITS, stable=True), _BITS.sum(1)].astype("<u2")


def _spread(builder: ir.IRBuilder, value: ir.Value, lanes: int) -> ir.Value:
    first = builder.insert_element(
        ir.VectorType(value.type, lanes)(None), value, cgutils.int32_t(0)
    )
    return builder.shuffle_vector(first, first, ir.VectorType(cgutils.int32_t, lanes)(None))


def pair_summer(vectors: int) -> Callable[..., None]:
    """Return a function of (block, chosen, count, floor), two rows of inputs, and their two of outputs.

    `block` holds the bias, then a row for each input, of `vectors * LANES` outputs. To the bias are
    added the rows of the first `count` chosen inputs, each times its input. No output is below the
    floor. Numba's own loop would store and load the sum at every row.
    """

    def generate(
        context: Context, builder: ir.IRBuilder, kinds: list[types.Type], values: list[ir.Value]
    ) -> None:
        block, chosen, *rows = (
            make_array(kinds[at])(context, builder, values[at]).data for at in (0, 1, 4, 5, 6, 7)
        )

        def parts(array: ir.Value, row: ir.Value) -> list[ir.Value]:
            start = builder.gep(array, [builder.mul(row, cgutils.intp_t(vectors * LANES))])
            starts = (builder.gep(start, [cgutils.intp_t(k * LANES)]) for k in range(vectors))
            return [builder.bitcast(each, _VECTOR.as_pointer()) for each in starts]

        multiply_add = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(_VECTOR, [_VECTOR] * 3), f"llvm.fmuladd.v{LANES}f32"
        )
        biases = [builder.load(each, align=4) for each in parts(block, cgutils.intp_t(0))]
        totals = [[cgutils.alloca_once_value(builder, x) for x in biases] for _ in range(2)]
        with cgutils.for_range(builder, values[2]) as loop:
            index = builder.zext(builder.load(builder.gep(chosen, [loop.index])), cgutils.intp_t)
            inputs = (builder.load(builder.gep(each, [index])) for each in rows[:2])
            factors = [_spread(builder, each, LANES) for each in inputs]
            row = parts(block, builder.add(index, cgutils.intp_t(1)))
            for part, *both in zip(row, *totals, strict=True):
                weights = builder.load(part, align=4)
                for factor, total in zip(factors, both, strict=True):
                    terms = [weights, factor, builder.load(total)]
                    builder.store(builder.call(multiply_add, terms), total)
        floor = _spread(builder, builder.fptrunc(values[3], ir.FloatType()), LANES)
        for out, own in zip(rows[2:], totals, strict=True):
            for part, total in zip(parts(out, cgutils.intp_t(0)), own, strict=True):
                sums = builder.load(total)
                floored = builder.select(builder.fcmp_ordered("<", sums, floor), floor, sums)
                builder.store(floored, part, align=4)

    return intrinsic_for(
        lambda block, chosen, count, floor, one, other, out, other_out: types.void(
            block, chosen, types.int64, types.float64, one, other, out, other_out
        ),
        generate,
    )


def _list_eight(
    context: Context, builder: ir.IRBuilder, kinds: list[types.Type], values: list[ir.Value]
) -> ir.Value:
    def eight_at(data: ir.Value, start: ir.Value, kind: ir.Type) -> ir.Value:
        return builder.bitcast(builder.gep(data, [start]), ir.VectorType(kind, 8).as_pointer())

    *rows, chosen = (make_array(kinds[at])(context, builder, values[at]).data for at in (0, 1, 3))
    bits = builder.or_(
        *(builder.load(eight_at(x, values[2], ir.IntType(32)), align=4) for x in rows)
    )
    mask = builder.bitcast(builder.icmp_unsigned("!=", bits, bits.type(None)), ir.IntType(8))
    table = context.insert_const_bytes(builder.module, _SET_BITS.tobytes())
    row = builder.mul(builder.zext(mask, cgutils.intp_t), cgutils.intp_t(_SET_BITS.strides[0]))
    places = builder.load(eight_at(table, row, short := ir.IntType(16)), align=1)
    indices = builder.add(places, _spread(builder, builder.trunc(values[2], short), 8))
    builder.store(indices, eight_at(chosen, values[4], short), align=2)
    return builder.zext(
        builder.load(builder.gep(table, [builder.add(row, cgutils.intp_t(16))])), cgutils.intp_t
    )


# Of eight inputs from `first`, list those that either row has in `chosen`, from `start`, and count them.
list_eight: Callable[[GivenReals, GivenReals, int, Indices, int], int] = intrinsic_for(
    lambda one, other, first, chosen, start: types.int64(
        one, other, types.int64, chosen, types.int64
    ),
    _list_eight,
)
