"""Every name of Numba's that we use and that its manual does not promise.

To move the pin: install the new Numba, run this file, mend what it names, and then run the whole
suite with `--slow`. This file imports none of our packages, so it runs even if they cannot load.
"""

import ast
import inspect
import pkgutil
import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
USERS = [*ROOT.glob("shengji_env/jit/*.py"), ROOT / "agents/networks/kernels/vectors.py"]
PUBLIC_MODULES = ("numba", "numba.extending")

# Each object, with the attributes of it that we read, set or override.
PRIVATE = {
    "numba.core.base:BaseContext": "insert_user_function get_abi_sizeof get_data_type",
    "numba.core.cgutils": """alloca_once alloca_once_value false_bit for_range get_or_insert_function
        int32_t intp_t memset raw_memcpy unpack_tuple voidptr_t""",
    "numba.core.cgutils:_StructProxy": "_getvalue",
    "numba.core.codegen:JITCodeLibrary": """_codegen _final_module _finalize_dynamic_globals
        _finalize_final_module _finalized _get_module_for_linking _optimize_final_module
        _optimize_functions _shared_module add_linking_library get_function
        get_pointer_to_function has_dynamic_globals""",
    "numba.core.codegen:JITCPUCodegen": "_data_layout _engine _module_pass_manager _tm magic_tuple",
    "numba.core.codegen:JitEngine": "_ee finalize_object get_function_address",
    "numba.core.compiler": "Flags compile_extra",
    "numba.core.compiler:Flags": "forceinline no_compile no_cpython_wrapper",
    "numba.core.compiler_lock:global_compiler_lock": "",
    "numba.core.cpu:CPUContext": "codegen get_executable",
    "numba.core.cpu:CPUTargetOptions": "_nrt no_cfunc_wrapper no_cpython_wrapper parse_as_flags",
    "numba.core.environment:Environment": "",
    "numba.core.funcdesc:FunctionDescriptor": "calltypes mangled_name typemap",
    "numba.core.registry:CPUDispatcher": """_can_compile _compile_for_args _insert compile
        get_call_template overloads targetctx targetoptions""",
    "numba.core.registry:cpu_target": "options target_context typing_context",
    "numba.core.serialize:dumps": "",
    "numba.core.types:int64": "_code",
    "numba.core.typing:Signature": "",
    "numba.cpython.unsafe.numbers": "trailing_zeros",
    "numba.np.arrayobj:make_array": "",
    "numba.np.arrayobj:populate_array": "",
}
OUR_OWN = "_callees _compiled _function _is_compiled _is_linked _missing _name _signature _sources"
OUR_OWN += " _try_compiling"


def has(owner, name):
    """An attribute of a class's instances is found where its source sets it."""
    bases = owner.__mro__ if inspect.isclass(owner) else ()
    written_in_python = [each for each in bases if "__init__" in vars(each)]
    sources = [inspect.getsource(x) for x in written_in_python if inspect.isfunction(x.__init__)]
    return hasattr(owner, name) or any(re.search(rf"self\.{name} =", each) for each in sources)


def lacking(listed):
    for path, names in listed.items():
        try:
            owner = pkgutil.resolve_name(path)
        except (ImportError, AttributeError):
            yield path
        else:
            yield from (f"{path}.{name}" for name in names.split() if not has(owner, name))


def test_numba_has_every_private_name_that_we_use():
    assert [*lacking(PRIVATE)] == []


def test_a_name_that_numba_lacks_is_found():
    listed = {"numba.core.gone:Thing": "", "numba.core.codegen:JitEngine": "_ee _gone"}
    assert [*lacking(listed)] == ["numba.core.gone:Thing", "numba.core.codegen:JitEngine._gone"]


def test_the_list_is_whole():
    paths = {path.replace(":", ".") for path in PRIVATE}
    names = {*" ".join([*PRIVATE.values(), OUR_OWN]).split()}
    for file in USERS:
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("numba"):
                for each in () if node.module in PUBLIC_MODULES else node.names:
                    assert f"{node.module}.{each.name}" in paths, file
            elif isinstance(node, ast.Attribute) and ast.unparse(node.value) != "os":
                is_private = re.match("_[a-z]", node.attr) or ast.unparse(node.value) == "cgutils"
                assert node.attr in names or not is_private, file


def test_no_other_file_reaches_into_numba():
    files = [x for each in ("shengji_env", "agents", "train") for x in (ROOT / each).rglob("*.py")]
    reach = re.compile(r"numba\.(core|np|cpython)\b")
    assert {each for each in files if reach.search(each.read_text(encoding="utf-8"))} <= {*USERS}
