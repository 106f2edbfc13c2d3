"""Array types, and the few raw memory operations that kernels need."""

from collections.abc import Callable
from typing import Annotated, Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_cast
from numba.np.arrayobj import make_array, populate_array

from .compiling import array_of

_CACHE_LINE = 64

Bytes = Annotated[Any, array_of(np.int8)]
ByteRows = Annotated[Any, array_of(np.int8, 2)]
GivenBytes = Annotated[Any, array_of(np.int8, readonly=True)]
GivenByteRows = Annotated[Any, array_of(np.int8, 2, readonly=True)]
Ints = Annotated[Any, array_of(np.int64)]
IntRows = Annotated[Any, array_of(np.int64, 2)]
GivenInts = Annotated[Any, array_of(np.int64, readonly=True)]
Floats = Annotated[Any, array_of(np.float32)]
FloatRows = Annotated[Any, array_of(np.float32, 2)]
Scores = Annotated[Any, array_of(np.float64)]
Flags = Annotated[Any, array_of(np.bool_)]
FlagRows = Annotated[Any, array_of(np.bool_, 2)]


@lower_cast(types.NestedArray, types.Array)
def _field_as_array(context: Any, builder: Any, source: Any, target: Any, value: Any) -> Any:
    """A record's array field is laid out as any array, but Numba has no cast for it."""
    return value


def stack_allocator(dtype: Any, length: int) -> Callable[[], Any]:
    """A function that gives a kernel an uninitialised array, alive until the kernel returns."""
    array_type = array_of(np.dtype(dtype))
    itemsize = np.dtype(dtype).itemsize

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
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

    @intrinsic
    def allocate(typing_context: Any) -> Any:
        return array_type(), generate

    return allocate


def _extent(context: Any, builder: Any, kind: Any, value: Any) -> tuple[Any, Any]:
    """The address and size in bytes of a record or a contiguous array."""
    if isinstance(kind, types.Record):
        return builder.bitcast(value, cgutils.voidptr_t), cgutils.intp_t(kind.size)
    array = make_array(kind)(context, builder, value)
    size = cgutils.intp_t(context.get_abi_sizeof(context.get_data_type(kind.dtype)))
    for length in cgutils.unpack_tuple(builder, array.shape):
        size = builder.mul(size, length)
    return builder.bitcast(array.data, cgutils.voidptr_t), size


def _clear(typing_context: Any, target: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        cgutils.memset(builder, *_extent(context, builder, target, arguments[0]), 0)

    return types.void(target), generate


def _copy(typing_context: Any, target: Any, source: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        to, size = _extent(context, builder, target, arguments[0])
        origin, _ = _extent(context, builder, source, arguments[1])
        cgutils.raw_memcpy(builder, to, origin, size, 1)

    return types.void(target, source), generate


# Slice assignment checks for overlap and allocates; these are one memset and one memcpy.
clear: Callable[[Any], None] = intrinsic(_clear)
copy_into: Callable[[Any, Any], None] = intrinsic(_copy)


def _prefetch(typing_context: Any, record: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        number = cgutils.int32_t
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, number, number, number])
        hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        start = builder.bitcast(arguments[0], cgutils.voidptr_t)
        for offset in range(0, record.size + _CACHE_LINE - 1, _CACHE_LINE):
            line = builder.gep(start, [cgutils.intp_t(offset)])
            builder.call(hint, [line, number(0), number(2), number(1)])  # read, into L2, data

    return types.void(record), generate


def _fetch_add(typing_context: Any, counter: Any, amount: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = make_array(counter)(context, builder, arguments[0]).data
        return builder.atomic_rmw("add", address, arguments[1], "acq_rel")

    return types.int64(counter, types.int64), generate


# Start loading a record into the cache.
prefetch: Callable[[Any], None] = intrinsic(_prefetch)
# Add to `counter[0]` and return its old value, atomically.
fetch_add: Callable[[Any, int], int] = intrinsic(_fetch_add)
