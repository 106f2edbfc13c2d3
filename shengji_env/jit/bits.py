"""Sets of small numbers as bit masks, so that a loop can skip to the set bits."""

from collections.abc import Callable

from llvmlite import ir
from numba import types
from numba.cpython.unsafe import numbers
from numba.np.arrayobj import make_array

from .intrinsics import Context, intrinsic_for
from .memory import Bytes

_LANES = 16
_BYTE, _WORD = ir.IntType(8), ir.IntType(64)
_VECTOR = ir.VectorType(_BYTE, _LANES)

lowest_bit: Callable[[int], int] = numbers.trailing_zeros


def threshold_finder(length: int) -> Callable[[Bytes, int], int]:
    """A function that sets a bit for each of a row's first `length` bytes that reaches a floor.

    It takes a few vector comparisons, and no branch. `length` is from 16 to 63.
    """

    def generate(
        context: Context, builder: ir.IRBuilder, kinds: list[types.Type], values: list[ir.Value]
    ) -> ir.Value:
        data = make_array(kinds[0])(context, builder, values[0]).data
        first = builder.insert_element(_VECTOR(None), builder.trunc(values[1], _BYTE), _WORD(0))
        floor = builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), _LANES)(None))
        found = _WORD(0)
        for start in (*range(0, length - _LANES, _LANES), length - _LANES):  # the last overlaps
            address = builder.bitcast(builder.gep(data, [_WORD(start)]), _VECTOR.as_pointer())
            enough = builder.icmp_signed(">=", builder.load(address, align=1), floor)
            bits = builder.zext(builder.bitcast(enough, ir.IntType(_LANES)), _WORD)
            found = builder.or_(found, builder.shl(bits, _WORD(start)))
        return found

    return intrinsic_for(lambda row, floor: types.int64(row, types.int64), generate)
