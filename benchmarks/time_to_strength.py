"""Runs of `--config quick`, each against the default run of another, on a quiet machine."""

import argparse
import os
import statistics
import subprocess
import sys
from pathlib import Path

from tabulate import tabulate

from agents.arena import compare
from shengji_env.cli import usable_cores

_DEALS, _ARENA_SEED = 10_000, 8


def trained(python: str, folder: Path, *flags: str) -> str:
    """From outside the checkout, so that each interpreter imports its own release."""
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        command = [python, "-m", "train.selfplay", "--run-dir", folder.name, *flags]
        subprocess.run(command, cwd=folder.parent, check=True, stdout=sys.stderr)
    return str(folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--before", required=True, metavar="PYTHON", help="that release's interpreter"
    )
    parser.add_argument(
        "--runs", type=Path, default=Path("runs/timed"), help="runs already here are used again"
    )
    options = parser.parse_args()
    reference, rows = trained(os.path.abspath(options.before), options.runs / "before"), []
    for seed in "012":
        flags = "--config", "quick", "--seed", seed, "--final-deals", "0"
        model = trained(sys.executable, options.runs / f"quick-{seed}", *flags)
        found = compare(model, reference, _DEALS, _ARENA_SEED, workers=usable_cores())
        rows.append([seed, found["mean"], found["low"], found["high"]])
    rows.append(["mean", statistics.mean(float(row[1]) for row in rows)])
    print(tabulate(rows, ["seed", "mean reward", "95% from", "to"], floatfmt="+.3f"))


if __name__ == "__main__":
    main()
