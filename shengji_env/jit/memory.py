"""Array types, and the few raw memory operations that kernels need."""

from collections.abc import Callable
from typing import Annotated, Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_cast
from numba.np.arrayobj import make_array, populate_array
from numpy.typing import DTypeLike

from .compiling import array_of
from .intrinsics import Context, intrinsic_for

_CACHE_LINE = 64

Bytes = Annotated[Any, array_of(np.int8)]
ByteRows = Annotated[Any, array_of(np.int8, 2)]
GivenBytes = Annotated[Any, array_of(np.int8, readonly=True)]
GivenByteRows = Annotated[Any, array_of(np.int8, 2, readonly=True)]
Ints = Annotated[Any, array_of(np.int64)]
IntRows = Annotated[Any, array_of(np.int64, 2)]
GivenInts = Annotated[Any, array_of(np.int64, readonly=True)]
Reals = Annotated[Any, array_of(np.float32)]
GivenReals = Annotated[Any, array_of(np.float32, readonly=True)]
RealRows = Annotated[Any, array_of(np.float32, 2)]
Doubles = Annotated[Any, array_of(np.float64)]
Bools = Annotated[Any, array_of(np.bool_)]
BoolRows = Annotated[Any, array_of(np.bool_, 2)]


Scratch = Annotated[Any, "an array or a record, of the type that its allocator was given"]


@lower_cast(types.NestedArray, types.Array)
def _field_as_array(
    context: Context, builder: ir.IRBuilder, source: types.Type, target: types.Type, value: ir.Value
) -> ir.Value:
    """A record's array field is laid out as any array, but Numba has no cast for it."""
    return value


def stack_allocator(dtype: DTypeLike, length: int) -> Callable[[], Scratch]:
    """A function that gives a kernel an uninitialised array, alive until the kernel returns."""
    array_type = array_of(np.dtype(dtype))
    itemsize = np.dtype(dtype).itemsize

    def generate(
        context: Context, builder: ir.IRBuilder, kinds: list[types.Type], values: list[ir.Value]
    ) -> ir.Value:
        array = make_array(array_type)(context, builder)
        words = cgutils.alloca_once(builder, cgutils.intp_t, size=itemsize * length // 8 + 1)
        populate_array(
            array,
            data=builder.bitcast(words, array.data.type),
            shape=[cgutils.intp_t(length)],
            strides=[cgutils.intp_t(itemsize)],
            itemsize=cgutils.intp_t(itemsize),
            meminfo=None,
        )
        return array._getvalue()

    return intrinsic_for(lambda: array_type(), generate)


def _extent(
    context: Context, builder: ir.IRBuilder, kind: types.Type, value: ir.Value
) -> tuple[ir.Value, ir.Value]:
    """The address and size in bytes of a record or a contiguous array."""
    if isinstance(kind, types.Record):
        return builder.bitcast(value, cgutils.voidptr_t), cgutils.intp_t(kind.size)
    array = make_array(kind)(context, builder, value)
    size = cgutils.intp_t(context.get_abi_sizeof(context.get_data_type(kind.dtype)))
    for length in cgutils.unpack_tuple(builder, array.shape):
        size = builder.mul(size, length)
    return builder.bitcast(array.data, cgutils.voidptr_t), size


def _bytes_of(
    context: Context, builder: ir.IRBuilder, kinds: list[types.Type], values: list[ir.Value]
) -> ir.Value:
    address, size = _extent(context, builder, kinds[0], values[0])
    array, one = make_array(array_of(np.int8))(context, builder), cgutils.intp_t(1)
    populate_array(array, data=address, shape=[size], strides=[one], itemsize=one, meminfo=None)
    return array._getvalue()


def _clear(
    context: Context, builder: ir.IRBuilder, kinds: list[types.Type], values: list[ir.Value]
) -> None:
    cgutils.memset(builder, *_extent(context, builder, kinds[0], values[0]), 0)


def _copy(
    context: Context, builder: ir.IRBuilder, kinds: list[types.Type], values: list[ir.Value]
) -> None:
    to, size = _extent(context, builder, kinds[0], values[0])
    origin, _ = _extent(context, builder, kinds[1], values[1])
    cgutils.raw_memcpy(builder, to, origin, size, 1)


def _prefetch(
    context: Context, builder: ir.IRBuilder, kinds: list[types.Type], values: list[ir.Value]
) -> None:
    number = cgutils.int32_t
    kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, number, number, number])
    hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    start = builder.bitcast(values[0], cgutils.voidptr_t)
    for offset in range(0, kinds[0].size + _CACHE_LINE - 1, _CACHE_LINE):
        line = builder.gep(start, [cgutils.intp_t(offset)])
        builder.call(hint, [line, number(0), number(2), number(1)])  # read, into L2, data


def _fetch_add(
    context: Context, builder: ir.IRBuilder, kinds: list[types.Type], values: list[ir.Value]
) -> ir.Value:
    address = make_array(kinds[0])(context, builder, values[0]).data
    return builder.atomic_rmw("add", address, values[1], "acq_rel")


# A record's or an array's own memory, as one row.
bytes_of: Callable[[Scratch], Bytes] = intrinsic_for(
    lambda record: array_of(np.int8)(record), _bytes_of
)
# Slice assignment checks for overlap and allocates; these are one memset and one memcpy.
clear: Callable[[Scratch], None] = intrinsic_for(lambda target: types.void(target), _clear)
copy_into: Callable[[Scratch, Scratch], None] = intrinsic_for(
    lambda target, source: types.void(target, source), _copy
)
# Start loading a record into the cache.
prefetch: Callable[[Scratch], None] = intrinsic_for(lambda record: types.void(record), _prefetch)
# Add to `counter[0]` and return its old value, atomically.
fetch_add: Callable[[Ints, int], int] = intrinsic_for(
    lambda counter, amount: types.int64(counter, types.int64), _fetch_add
)
