"""On a copy of the source, with a cache of its own."""

import ast
import importlib
import inspect
import os
import shutil
import subprocess
import sys
from pathlib import Path

import filelock
import pytest
from helpers import ROOT, run_python

from shengji_env.jit.cache import KEPT_FOLDERS
from shengji_env.jit.compiling import REACH

# A kernel among the agents' that reaches an engine file through another folder's kernel.
PROBE = """
from shengji_env.jit.compiling import entry
from shengji_env.features.probe import levels

@entry
def probe(points: int) -> int:
    return levels(points)
"""
MIDDLE = """
from ..jit.compiling import kernel
from ..engine.scoring import outcome

@kernel
def levels(points: int) -> int:
    return outcome(points, 4)[1] + 0
"""
ASK = ["-c", "from agents.rule_based.kernels.probe import probe; print(probe(0))"]


def test_an_edit_changes_the_next_run_and_cold_starts_may_race(tmp_path):
    for package in ("shengji_env", "agents"):
        shutil.copytree(
            ROOT / package, tmp_path / package, ignore=shutil.ignore_patterns("__pycache__")
        )
    (tmp_path / "agents/rule_based/kernels/probe.py").write_text(PROBE)
    (tmp_path / "shengji_env/features/probe.py").write_text(MIDDLE)
    env = {"NUMBA_CACHE_DIR": str(tmp_path / "cache"), "PYTHONDONTWRITEBYTECODE": "1"}
    options = {
        "cwd": tmp_path,
        "env": os.environ | env,
        "stdout": subprocess.PIPE,
        "stderr": subprocess.PIPE,
        "text": True,
    }
    racers = [subprocess.Popen([sys.executable, *ASK], **options) for _ in range(2)]
    outputs = [racer.communicate() for racer in racers]
    assert [out for out, _ in outputs] == ["3\n"] * 2
    assert sum(errors.count("compiling") for _, errors in outputs) == 1

    warm = run_python(*ASK, cwd=tmp_path, env=env)
    assert (warm.stdout, warm.stderr) == ("3\n", "")
    for file, old, new, answer in (
        ("engine/scoring.py", "True, 3", "True, 7", "7\n"),
        ("features/probe.py", "+ 0", "+ 1", "8\n"),
    ):
        path = tmp_path / "shengji_env" / file
        path.write_text(path.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")
        assert run_python(*ASK, cwd=tmp_path, env=env).stdout == answer


SMALL = ["-c", "from shengji_env.engine.chance import derive_seed; print(derive_seed(1, 2) > 0)"]


def test_a_damaged_or_unwritable_cache_costs_only_a_compilation(tmp_path):
    env = {"NUMBA_CACHE_DIR": str(tmp_path)}
    assert run_python(*SMALL, env=env).stdout == "True\n"
    files = sorted(tmp_path.rglob("*.kernel"))
    for number, path in enumerate(files):
        path.write_bytes([b"", path.read_bytes()[:-9], path.read_bytes()[::-1]][number % 3])
    assert [run_python(*SMALL, env=env).stderr.count("compiling") for _ in range(2)] == [1, 0]

    shutil.rmtree(files[0].parent)
    files[0].parent.touch()  # so that nobody, root included, can write there
    for _ in range(2):  # the second would not compile if the first had kept its code elsewhere
        blocked = run_python("-c", COUNTING + SMALL[1], 300, env=env | {"LOKY_MAX_CPU_COUNT": "1"})
        assert blocked.stdout.endswith("derive_seed\nTrue\n")
        assert blocked.stderr.count("cannot keep compiled code") == 1


@pytest.mark.skipif(sys.platform != "linux", reason="limits the size of files")
def test_a_full_disk_leaves_no_half_written_kernel(tmp_path):
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)); "
    done = run_python("-Bc", limit + SMALL[1], env={"NUMBA_CACHE_DIR": str(tmp_path)})
    left = [path for path in tmp_path.rglob("*") if path.is_file() and path.suffix != ".lock"]
    assert done.stdout == "True\n" and not left


COUNTING = """
import sys
from shengji_env.jit import compiling
alone = compiling.compile_alone
compiling.compile_alone = lambda function, *rest: print(function.__name__) or alone(function, *rest)
compiling._PATIENCE_SECONDS = float(sys.argv[1])
"""


def test_processes_that_start_together_compile_each_kernel_once(tmp_path):
    env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path), "LOKY_MAX_CPU_COUNT": "1"}
    command = [sys.executable, "-c", f"{COUNTING}import shengji_env; shengji_env.Game(1)", "300"]
    racers = [subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) for _ in "ab"]
    compiled = [name for racer in racers for name in racer.communicate()[0].split()]
    assert len(compiled) == len([*tmp_path.rglob("*.kernel")]) > 20
    assert [racer.returncode for racer in racers] == [0, 0]


def test_a_helper_compiles_the_kernel_that_it_is_named(tmp_path):
    asking = """
import time
from shengji_env.engine.chance import derive_seed
from shengji_env.jit import sharing
sharing.loky.cpu_count = lambda: 2
sharing._ask_helpers("shengji_env.engine.chance:derive_seed")
while not derive_seed.cache.path.exists() and sharing._helpers[0].poll() is None:
    time.sleep(0.05)
print(derive_seed(1, 2) > 0)"""
    done = run_python("-c", COUNTING + asking, 300, env={"NUMBA_CACHE_DIR": str(tmp_path)})
    assert (done.stdout, done.stderr) == ("True\n", "")


def test_a_helper_imports_scipy_before_a_thread_reads_its_pipe():
    spying = """
import os, sys, threading
from shengji_env.jit import sharing
threading.Thread.start = lambda _: print("scipy.linalg" in sys.modules, flush=True) or os._exit(0)
sharing.serve()"""
    assert run_python("-c", spying).stdout == "True\n"


USERS = """
import numba, numpy as np
from shengji_env import Game, Rules
from shengji_env.engine.state import STATE
from shengji_env.engine.dealing import start_seeded_deal
from shengji_env.engine.chance import derive_seed

@numba.njit(cache=True)
def dealt(states, seed):
    start_seeded_deal(states[0], derive_seed(seed, 0), 0, 0)
    return states[0].deck.copy()

states = np.zeros(1, STATE)
states["table"]["rules"] = Rules().record
deck = dealt(states, 7)
print((deck == Game(derive_seed(7, 0)).raw.state["deck"]).all())
"""


def test_a_users_compiled_function_may_call_large_kernels(tmp_path):
    (tmp_path / "own.py").write_text(USERS)
    for _ in range(2):  # Numba's own cache must not keep a call to code that is not loaded
        done = run_python(tmp_path / "own.py", env={"PYTHONPATH": str(ROOT)})
        assert (done.returncode, done.stdout) == (0, "True\n"), done.stderr


def test_a_process_that_is_stopped_in_a_kernel_holds_up_no_other(tmp_path):
    env = {"NUMBA_CACHE_DIR": str(tmp_path), "LOKY_MAX_CPU_COUNT": "1"}
    run_python(*SMALL, env=env)
    (kernel,) = tmp_path.rglob("*derive_seed.kernel")
    kernel.unlink()
    with filelock.FileLock(f"{kernel}.lock"):
        assert run_python("-c", COUNTING + SMALL[1], 0.2, env=env).stdout == "derive_seed\nTrue\n"


def test_each_processor_has_its_own_cache_and_old_ones_go(tmp_path):
    root, env = tmp_path / "shengji-env", {"NUMBA_CACHE_DIR": str(tmp_path)}
    for name in (*(f"{age:016x}" for age in range(40)), "notes"):
        (root / name).mkdir(parents=True)
        os.utime(root / name, (1e9, 1e9 - (name.isalpha() or int(name, 16))))
    for processor in ({}, {"NUMBA_CPU_NAME": "generic"}):
        assert run_python(*SMALL, env=env | processor).stderr.count("compiling") == 1
    assert len({path.parent for path in root.rglob("*.kernel")}) == 2
    assert sum(each.is_dir() for each in root.iterdir()) == KEPT_FOLDERS + 1
    assert (root / "notes").exists() and (root / f"{0:016x}").exists()


def test_a_kernel_imports_only_from_folders_that_its_cache_follows():
    import agents  # noqa: F401
    import train.loop  # noqa: F401

    assert len(REACH) > 30
    for name, folders in REACH.items():
        module = sys.modules[name]
        for node in ast.walk(ast.parse(inspect.getsource(module))):
            if isinstance(node, ast.ImportFrom):
                source = importlib.import_module(
                    "." * node.level + (node.module or ""), module.__package__
                )
                if source.__name__.startswith(("shengji_env", "agents")):
                    assert Path(source.__file__).parent in folders, (name, source.__name__)


def test_disabling_the_compiler_gets_a_clear_line():
    done = run_python(*SMALL, env={"NUMBA_DISABLE_JIT": "1"})
    assert "cannot run with NUMBA_DISABLE_JIT" in done.stderr.splitlines()[-1]


@pytest.mark.slow
def test_no_kernel_reads_or_writes_out_of_bounds():
    files = [
        "tests/shengji_env/test_rule_properties.py",
        "tests/shengji_env/test_batch.py",
        "tests/shengji_env/test_features.py",
        "tests/agents/test_agents.py",
        "tests/shengji_env/test_knowledge.py",
        "tests/agents/test_actor.py",
        "tests/train/test_forks.py::test_each_option_is_worth_what_stepping_through_its_tricks_finds",
        "tests/train/test_cuda.py::test_pytorch_on_the_device_finds_what_our_kernel_does",
    ]
    done = run_python(
        "-m", "pytest", "-q", "-x", *files, env={"NUMBA_BOUNDSCHECK": "1"}, timeout=1800
    )
    assert done.returncode == 0, done.stdout[-3000:]
