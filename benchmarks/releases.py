"""Measuring this release and an earlier one in turns, with only what both document."""

import argparse
import os
import statistics
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from tabulate import tabulate

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")


def run(python: str, folder: str | Path, *arguments: str) -> str:
    """Return the output. The folder must be no checkout, so that each imports its own release."""
    environment = os.environ | _ONE_THREAD | {"PYTHONPATH": str(Path(__file__).resolve().parent)}
    return subprocess.check_output([python, *arguments], cwd=folder, env=environment, text=True)


def compare(description: str | None, measure: Callable[[str], dict[str, float]]) -> None:
    """Print the medians of what `measure` finds for each interpreter, and of their ratios."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--before", metavar="PYTHON", help="the interpreter of another release")
    parser.add_argument("--rounds", type=int, default=3, help="of each release (default: 3)")
    options = parser.parse_args()
    pythons = [sys.executable, *([os.path.abspath(options.before)] if options.before else [])]
    rounds = [[measure(python) for python in pythons] for _ in range(options.rounds)]
    rows = []
    for name in rounds[0][0]:
        figures = [[each[name] for each in turn if name in each] for turn in rounds]
        medians = [statistics.median(column) for column in zip(*figures, strict=True)]
        ratios = [turn[0] / turn[1] for turn in figures if len(turn) > 1]
        rows.append([name, *medians, *([statistics.median(ratios)] if ratios else [])])
    print(tabulate(rows, ["", "now", "before", "now / before"][: len(rows[0])], floatfmt=".2f"))
