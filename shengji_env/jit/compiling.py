"""The `kernel` and `entry` decorators: each compiles on first use, for its annotated types."""

import functools
import inspect
import sys
from collections.abc import Callable
from pathlib import Path
from types import FunctionType
from typing import Annotated, TypeVar, cast, get_args, get_origin

import numba
from numba.core.registry import CPUDispatcher
from numpy.typing import DTypeLike

from .cache import KernelCache, source_of

if numba.config.DISABLE_JIT:
    raise ImportError(
        "shengji-env cannot run with NUMBA_DISABLE_JIT set, since its engine exists only as "
        "compiled code: unset it, and use NUMBA_BOUNDSCHECK=1 to debug a kernel"
    )

Function = TypeVar("Function", bound=Callable[..., object])

_JIT = Path(__file__).parent
_ALWAYS_REACHED = (_JIT, _JIT.with_name("engine"))
_SCALARS: dict[object, numba.types.Type] = {
    int: numba.int64,
    float: numba.float64,
    bool: numba.boolean,
    None: numba.void,
}

# By module: the folders whose source its kernels can depend on.
REACH: dict[str, set[Path]] = {}


def array_of(dtype: DTypeLike, dimensions: int = 1, *, readonly: bool = False) -> numba.types.Array:
    """The Numba type of a C-contiguous array, for use in an `Annotated` alias."""
    return numba.types.Array(numba.from_dtype(dtype), dimensions, "C", readonly=readonly)


def _numba_type(annotation: object) -> numba.types.Type:
    if get_origin(annotation) is Annotated:
        return get_args(annotation)[1]
    if get_origin(annotation) is tuple:
        return numba.types.Tuple([_numba_type(item) for item in get_args(annotation)])
    return _SCALARS[annotation]


class _Kernel(CPUDispatcher):
    """Numba would otherwise compile again for each integer width and literal that it is passed."""

    def _compile_once(self) -> None:
        with numba.core.compiler_lock.global_compiler_lock:
            if self.overloads:
                return
            signature = inspect.signature(self.py_func)
            arguments = [_numba_type(each.annotation) for each in signature.parameters.values()]
            self.compile(_numba_type(signature.return_annotation)(*arguments))
            self.disable_compile()

    def get_call_template(self, args: object, kws: object) -> object:
        _announce_compiling()
        self._compile_once()
        return super().get_call_template(args, kws)

    def _compile_for_args(self, *args: object, **kws: object) -> object:
        self._compile_once()
        return self


class _InnerKernel(_Kernel):
    def __call__(self, *args: object, **kws: object) -> object:
        raise TypeError(f"{self.__name__} is a kernel: only an @entry can be called from Python")


@functools.cache
def _announce_compiling() -> None:
    print("shengji-env: compiling, once only; this takes up to a minute", file=sys.stderr)


def _reachable_folders(function: FunctionType) -> frozenset[Path]:
    """This folder, the engine, the function's own, and those that its module's kernels reach."""
    folders = REACH.setdefault(function.__module__, set(_ALWAYS_REACHED))
    folders.add(Path(function.__code__.co_filename).parent)
    for value in function.__globals__.values():
        if isinstance(value, _Kernel):
            folders |= REACH[value.py_func.__module__]
    for folder in folders:
        source_of(folder)
    return frozenset(folders)


def _declare(kind: type[_Kernel], function: Function, **options: bool) -> Function:
    # Without the runtime (_nrt) arrays are not reference-counted, and nothing can allocate.
    dispatcher = kind(
        function,
        targetoptions={
            "nopython": True,
            "_nrt": False,
            "error_model": "numpy",
            "no_cfunc_wrapper": True,
            **options,
        },
    )
    name = f"{function.__module__}.{function.__qualname__}"
    dispatcher._cache = KernelCache(name, _reachable_folders(cast(FunctionType, function)))
    return cast(Function, dispatcher)


def kernel(function: Function) -> Function:
    """Compile a function that only other kernels call."""
    return _declare(_InnerKernel, function, no_cpython_wrapper=True)


def inlined(function: Function) -> Function:
    """A `kernel` so small or hot that it should never be a call."""
    return _declare(_InnerKernel, function, no_cpython_wrapper=True, forceinline=True)


def entry(function: Function) -> Function:
    """Compile a function that Python may call too. It releases the GIL."""
    return _declare(_Kernel, function, nogil=True)
