"""Sets of slots as bit masks. A play has few distinct cards, so loops skip to the set bits."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.cpython.unsafe import numbers
from numba.extending import intrinsic
from numba.np.arrayobj import make_array

from .constants import CARDS

_LANES = 16
_BYTE, _WORD = ir.IntType(8), ir.IntType(64)
_VECTOR = ir.VectorType(_BYTE, _LANES)


def _slots_with(typing_context: Any, row: Any, copies: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = make_array(row)(context, builder, arguments[0]).data
        first = builder.insert_element(_VECTOR(None), builder.trunc(arguments[1], _BYTE), _WORD(0))
        floor = builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), _LANES)(None))
        slots = _WORD(0)
        for start in (*range(0, CARDS - _LANES, _LANES), CARDS - _LANES):  # the last overlaps
            address = builder.bitcast(builder.gep(data, [_WORD(start)]), _VECTOR.as_pointer())
            enough = builder.icmp_signed(">=", builder.load(address, align=1), floor)
            bits = builder.zext(builder.bitcast(enough, ir.IntType(_LANES)), _WORD)
            slots = builder.or_(slots, builder.shl(bits, _WORD(start)))
        return slots

    return types.int64(row, types.int64), generate


# The slots of a row that have at least so many copies: four vector comparisons, and no branch.
slots_with: Callable[[Any, int], int] = intrinsic(_slots_with)
lowest_bit: Callable[[int], int] = numbers.trailing_zeros
