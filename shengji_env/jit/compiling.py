"""The `kernel` and `entry` decorators: each compiles on first use, for its annotated types."""

import functools
import inspect
import time
from collections.abc import Callable
from pathlib import Path
from types import FunctionType
from typing import Annotated, NamedTuple, TypeVar, cast, get_args, get_origin

import numba
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher
from numba.core.typing import Signature
from numpy.typing import DTypeLike

from .cache import KernelCache, locked, source_of
from .linking import Callee, Code, Library, compile_alone
from .sharing import shared_work

if numba.config.DISABLE_JIT:
    raise ImportError(
        "shengji-env cannot run with NUMBA_DISABLE_JIT set, since its engine exists only as "
        "compiled code: unset it, and use NUMBA_BOUNDSCHECK=1 to debug a kernel"
    )

Function = TypeVar("Function", bound=Callable[..., object])

_PATIENCE_SECONDS = 30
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

    cache: KernelCache
    code: Code | None = None
    _can_compile: bool  # Numba's: whether a call from Python may still ask for code
    _is_linked = False

    @functools.cached_property
    def _signature(self) -> Signature:
        annotated = inspect.signature(self.py_func)
        arguments = [_numba_type(each.annotation) for each in annotated.parameters.values()]
        return _numba_type(annotated.return_annotation)(*arguments)

    @functools.cached_property
    def _callees(self) -> list["_Kernel"]:
        named = map(self.py_func.__globals__.get, self.py_func.__code__.co_names)
        return [each for each in named if isinstance(each, _Kernel)]

    def _is_compiled(self) -> bool:
        self.code = self.code or self.cache.load()
        return self.code is not None

    def _missing(self) -> list["_Kernel"]:
        """This kernel and all that it calls, as far as they are not compiled: the deepest first."""
        found: dict[_Kernel, None] = {}
        level = [self]
        while level := [each for each in dict.fromkeys(level) if not each._is_compiled()]:
            found = dict.fromkeys(level) | found
            level = [callee for each in level for callee in each._callees]
        return [*found]

    def _try_compiling(self, waited: float) -> bool:
        """Compile it, unless another process is at it. One that takes too long may be stopped."""
        with locked(self.cache.path) as is_free:
            if (is_free or waited > _PATIENCE_SECONDS) and not self._is_compiled():
                self.code = compile_alone(self.py_func, self._signature, self.targetoptions)
                self.cache.save(self.code)
        return self.code is not None

    def build(self, advance: Callable[[], object]) -> None:
        """Compile what is missing. Processes that do so at once each take a part."""
        left, last_done = self._missing(), time.monotonic()
        while left:
            ready = (each for each in left if all(callee.code for callee in each._callees))
            waited = time.monotonic() - last_done
            if done := next((each for each in ready if each._try_compiling(waited)), None):
                left.remove(done)
                last_done = time.monotonic()
                advance()
            else:
                time.sleep(0.02)

    def _compiled(self) -> Code:
        if missing := self._missing():
            name = f"{self.py_func.__module__}:{self.py_func.__qualname__}"
            with shared_work(name, len(missing)) as advance:
                self.build(advance)
        assert self.code
        self.overloads[self._signature.args] = _Overload(self._signature, self)
        return self.code

    def compile(self, passed: object) -> None:
        """Numba calls this when other compiled code is about to call this kernel."""
        if not self._is_linked:
            code, name = self._compiled(), self.py_func.__qualname__
            self.targetctx.insert_user_function(self, code.description, [Callee(name, code)])
            self._is_linked = True

    def get_call_template(self, args: object, kws: object) -> object:
        self.compile(args)
        return super().get_call_template(args, kws)

    def _compile_for_args(self, *args: object, **kws: object) -> object:
        """Numba calls this when Python first calls this kernel."""
        with global_compiler_lock:
            if self._can_compile:
                code, library = self._compiled(), Library(self.py_func.__qualname__)
                library.objects = code.objects
                self._function = self.targetctx.get_executable(library, *code[:2])  # kept alive
                self._insert([each._code for each in self._signature.args], self._function, False)
                self._can_compile = False
        return self


class _Overload(NamedTuple):
    """All that Numba reads of a compiled function in order to call it from another."""

    signature: Signature
    entry_point: _Kernel
    objectmode: bool = False


class _InnerKernel(_Kernel):
    def __call__(self, *args: object, **kws: object) -> object:
        raise TypeError(f"{self.__name__} is a kernel: only an @entry can be called from Python")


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
    dispatcher.cache = KernelCache(name, _reachable_folders(cast(FunctionType, function)))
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
