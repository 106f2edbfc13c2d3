"""Compiling one kernel by itself, and linking it to the others as a C compiler would.

Numba would copy every callee into its caller, and there optimise it and make its machine code again:
once for each level of calls. Here only a small kernel is copied, so that it can be inlined. A large
one becomes machine code once, and is called by name.
"""

import re
from types import FunctionType
from typing import NamedTuple

import llvmlite.binding as llvm
from numba.core import compiler
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler_lock import global_compiler_lock
from numba.core.environment import Environment
from numba.core.funcdesc import FunctionDescriptor
from numba.core.registry import cpu_target
from numba.core.typing import Signature

_SMALL = 200  # instructions. LLVM inlines nothing much longer
_loaded: dict[str, bytes] = {}  # LLVM does not copy them
# Numba keeps a function out of its own cache if it has a variable of such a name.
_NOT_FOR_CACHING = '@"numba.dynamic.globals.kernel" = weak global i8 0'


class Code(NamedTuple):
    """A compiled kernel, as the cache keeps it."""

    description: FunctionDescriptor
    environment: Environment
    for_callers: bytes  # LLVM's bitcode: a small kernel's body, or a large one's declaration
    objects: dict[str, bytes]  # by name: the machine code of all that it may call by name


class Library(JITCodeLibrary):
    """What Numba lowers a kernel into, and what it links a kernel's callers to."""

    def __init__(self, name: str, code: Code | None = None) -> None:
        super().__init__(cpu_target.target_context.codegen(), name)
        self.objects = dict(code.objects) if code else {}
        if code:
            self._shared_module, self._finalized = llvm.parse_bitcode(code.for_callers), True

    def add_linking_library(self, library: JITCodeLibrary) -> None:
        library = library.for_kernels if isinstance(library, Callee) else library
        super().add_linking_library(library)
        self.objects |= getattr(library, "objects", {})

    def _optimize_functions(self, module: llvm.ModuleRef) -> None:
        module.data_layout = self._codegen._data_layout  # the passes below do all the rest

    def _optimize_final_module(self) -> None:
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)

    def _finalize_final_module(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True

    def load(self) -> None:
        """Give this process the machine code of all that is called by name."""
        engine = self._codegen._engine
        for each, data in self.objects.items():
            if each not in _loaded:
                engine._ee.add_object_file(llvm.ObjectFileRef.from_data(data))
                _loaded[each] = data
        engine.finalize_object()

    def get_pointer_to_function(self, name: str) -> int:
        self.load()
        return self._codegen._engine.get_function_address(name)


class Callee(Library):
    """A kernel, as Numba links it into a caller that is no kernel, such as a user's `@njit` function.

    That caller knows nothing of `objects`, so they are loaded for it. Nor may it be cached: another
    process would run it without them, or after the kernel had changed.
    """

    def __init__(self, name: str, code: Code) -> None:
        super().__init__(name)
        self.for_kernels, self._finalized = Library(name, code), True

    def _get_module_for_linking(self) -> llvm.ModuleRef:
        self.for_kernels.load()
        kernel = self.for_kernels._get_module_for_linking()
        marked = llvm.parse_assembly(_NOT_FOR_CACHING)
        marked.triple, marked.data_layout = kernel.triple, kernel.data_layout
        kernel = kernel.clone()
        kernel.link_in(marked)
        return kernel


def _declaration(function: llvm.ValueRef) -> llvm.ModuleRef:
    """It keeps what LLVM has proven of the function, such as which arguments it only reads."""
    found = re.search(r"^(?:; Function Attrs:(.*)\n)?define (.*\))", str(function), re.MULTILINE)
    assert found, "LLVM has changed how it prints a function"
    module = llvm.parse_assembly(f"declare {found[2]} {found[1] or ''}")
    module.triple, module.data_layout = function.module.triple, function.module.data_layout
    return module


@global_compiler_lock
def compile_alone(function: FunctionType, signature: Signature, options: dict[str, object]) -> Code:
    flags, library = compiler.Flags(), Library(function.__qualname__)
    cpu_target.options.parse_as_flags(flags, options)
    flags.no_compile = True
    contexts = cpu_target.typing_context, cpu_target.target_context
    result = compiler.compile_extra(
        *contexts, function, signature.args, signature.return_type, flags, {}, library
    )
    if library.has_dynamic_globals:
        raise TypeError(f"{function.__name__} holds an address, which another process cannot use")
    description = result.fndesc
    description.typemap = description.calltypes = None  # large, and not needed again
    body = library.get_function(description.mangled_name)
    size = sum(1 for block in body.blocks for _ in block.instructions)
    is_small = flags.forceinline or size <= _SMALL
    for_callers = (
        library._get_module_for_linking() if is_small else _declaration(body)
    ).as_bitcode()
    if not (is_small and flags.no_cpython_wrapper):
        library.objects[body.name] = library.codegen._tm.emit_object(library._final_module)
    return Code(description, result.environment, for_callers, library.objects)
