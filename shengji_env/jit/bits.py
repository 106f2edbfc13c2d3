"""Short rows of bytes, read as vectors: their sums, and bit masks that a loop can skip through."""

from collections.abc import Callable

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.cpython.unsafe import numbers
from numba.np.arrayobj import make_array

from .intrinsics import Context, intrinsic_for
from .memory import Bytes

_LANES = 16
_BYTE, _WORD = ir.IntType(8), ir.IntType(64)
_VECTOR = ir.VectorType(_BYTE, _LANES)

lowest_bit: Callable[[int], int] = numbers.trailing_zeros


def _highest_bit(
    context: Context, builder: ir.IRBuilder, kinds: list[types.Type], values: list[ir.Value]
) -> ir.Value:
    return builder.sub(_WORD(63), builder.ctlz(values[0], cgutils.false_bit))


def _count_bits(
    context: Context, builder: ir.IRBuilder, kinds: list[types.Type], values: list[ir.Value]
) -> ir.Value:
    return builder.ctpop(values[0])


count_bits: Callable[[int], int] = intrinsic_for(lambda bits: types.int64(types.int64), _count_bits)
# -1 if no bit is set.
highest_bit: Callable[[int], int] = intrinsic_for(
    lambda bits: types.int64(types.int64), _highest_bit
)


def _vectors(builder: ir.IRBuilder, data: ir.Value, length: int) -> dict[int, ir.Value]:
    """By their first byte. The last one overlaps the one before, so as not to pass the end."""
    starts = (*range(0, length - _LANES, _LANES), length - _LANES)
    pointers = {start: builder.gep(data, [_WORD(start)]) for start in starts}
    return {
        start: builder.load(builder.bitcast(pointer, _VECTOR.as_pointer()), align=1)
        for start, pointer in pointers.items()
    }


def byte_summer(length: int) -> Callable[[Bytes], int]:
    """A function that sums a row's first `length` bytes, 16 or more, whose total is below 256."""

    def generate(
        context: Context, builder: ir.IRBuilder, kinds: list[types.Type], values: list[ir.Value]
    ) -> ir.Value:
        data = make_array(kinds[0])(context, builder, values[0]).data
        total, counted = _VECTOR(None), 0
        for start, vector in _vectors(builder, data, length).items():
            new = _VECTOR([-1 if start + lane >= counted else 0 for lane in range(_LANES)])
            total, counted = builder.add(total, builder.and_(vector, new)), start + _LANES
        kind = ir.FunctionType(_BYTE, [_VECTOR])
        across = cgutils.get_or_insert_function(
            builder.module, kind, "llvm.vector.reduce.add.v16i8"
        )
        return builder.zext(builder.call(across, [total]), _WORD)

    return intrinsic_for(lambda row: types.int64(row), generate)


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
        for start, vector in _vectors(builder, data, length).items():
            enough = builder.icmp_signed(">=", vector, floor)
            bits = builder.zext(builder.bitcast(enough, ir.IntType(_LANES)), _WORD)
            found = builder.or_(found, builder.shl(bits, _WORD(start)))
        return found

    return intrinsic_for(lambda row, floor: types.int64(row, types.int64), generate)
