"""The `kernel` and `entry` decorators: lazy compilation with a cache that is never stale.

Numba's own cache looks only at a function's file, so it runs old code after a callee changes.
Here the cache folder is named by a hash of all the source that a kernel can reach: the engine,
the kernel's own folder, and the folders of the kernels that its module imports.
"""

import atexit
import contextlib
import functools
import hashlib
import inspect
import os
import shutil
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, TypeVar, cast, get_args, get_origin

import numba
import platformdirs
from numba.core.registry import CPUDispatcher

Function = TypeVar("Function", bound=Callable[..., Any])

_ENGINE = Path(__file__).parent
_SCALARS = {int: numba.int64, float: numba.float64, bool: numba.boolean, None: numba.void}
_reach: dict[str, set[Path]] = {}


def array_of(dtype: Any, dimensions: int = 1, *, readonly: bool = False) -> Any:
    """The Numba type of a C-contiguous array, for use in an `Annotated` alias."""
    return numba.types.Array(numba.from_dtype(dtype), dimensions, "C", readonly=readonly)


def _numba_type(annotation: Any) -> Any:
    if get_origin(annotation) is Annotated:
        return get_args(annotation)[1]
    if get_origin(annotation) is tuple:
        return numba.types.Tuple([_numba_type(item) for item in get_args(annotation)])
    return _SCALARS[annotation]


class _Kernel(CPUDispatcher):
    """Compiles on first use, for the annotated types alone.

    Numba would otherwise compile again for each integer width and literal that a caller passes,
    and two processes that cache different signatures at once can mix up their files.
    """

    def _compile_once(self) -> None:
        with numba.core.compiler_lock.global_compiler_lock:
            if self.overloads:
                return
            signature = inspect.signature(self.py_func)
            arguments = [_numba_type(each.annotation) for each in signature.parameters.values()]
            self.compile(_numba_type(signature.return_annotation)(*arguments))
            self.disable_compile()

    def get_call_template(self, args: Any, kws: Any) -> Any:
        _announce_compiling()
        self._compile_once()
        return super().get_call_template(args, kws)

    def _compile_for_args(self, *args: Any, **kws: Any) -> Any:
        self._compile_once()
        return self


class _InnerKernel(_Kernel):
    def __call__(self, *args: Any, **kws: Any) -> Any:
        raise TypeError(f"{self.__name__} is a kernel: only an @entry can be called from Python")


@functools.cache
def _announce_compiling() -> None:
    print("shengji-env: compiling, once only; this takes up to a minute", file=sys.stderr)


@functools.cache
def _cache_root() -> Path:
    root = Path(numba.config.CACHE_DIR or platformdirs.user_cache_dir("shengji-env"))
    with contextlib.suppress(OSError):
        root.mkdir(parents=True, exist_ok=True)
    if not os.access(root, os.W_OK):  # Numba would fall back to a folder that goes stale
        root = Path(tempfile.mkdtemp(prefix="shengji-env-"))
        atexit.register(shutil.rmtree, root, ignore_errors=True)
    return root


@functools.cache
def _source_of(folder: Path) -> bytes:
    """Read once, as it is imported: an edit made after that is not what this process runs."""
    return b"".join(path.name.encode() + path.read_bytes() for path in sorted(folder.glob("*.py")))


@functools.cache
def _digest(folders: frozenset[Path]) -> str:
    compiler = f"{numba.__version__} {numba.config.BOUNDSCHECK}".encode()
    return hashlib.sha256(compiler + b"".join(map(_source_of, sorted(folders)))).hexdigest()[:16]


def _reachable_folders(function: Callable[..., Any]) -> frozenset[Path]:
    folders = _reach.setdefault(function.__module__, {_ENGINE})
    folders.add(Path(function.__code__.co_filename).parent)
    for value in function.__globals__.values():
        if isinstance(value, _Kernel):
            folders |= _reach[value.py_func.__module__]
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
    folder = _cache_root() / _digest(_reachable_folders(function))
    users_folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
    try:
        dispatcher.enable_caching()
    finally:
        numba.config.CACHE_DIR = users_folder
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
