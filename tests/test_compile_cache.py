"""On a copy of the source, with a cache of its own."""

import os
import shutil
import subprocess
import sys

import pytest
from helpers import ROOT, run_python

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
    return outcome(points)[1] + 0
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
    assert any("compiling" in errors for _, errors in outputs)

    warm = run_python(*ASK, cwd=tmp_path, env=env)
    assert (warm.stdout, warm.stderr) == ("3\n", "")
    for file, old, new, answer in (
        ("engine/scoring.py", "True, 3", "True, 7", "7\n"),
        ("features/probe.py", "+ 0", "+ 1", "8\n"),
    ):
        path = tmp_path / "shengji_env" / file
        path.write_text(path.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")
        assert run_python(*ASK, cwd=tmp_path, env=env).stdout == answer


@pytest.mark.slow
def test_no_kernel_reads_or_writes_out_of_bounds():
    files = [
        "tests/test_rule_properties.py",
        "tests/test_batch.py",
        "tests/test_features.py",
        "tests/test_agents.py",
        "tests/test_knowledge.py",
    ]
    done = run_python(
        "-m", "pytest", "-q", "-x", *files, env={"NUMBA_BOUNDSCHECK": "1"}, timeout=1800
    )
    assert done.returncode == 0, done.stdout[-3000:]
