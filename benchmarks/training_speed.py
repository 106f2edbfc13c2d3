"""Deals a second after the warm start, and an update's peak memory, on a quiet machine."""

import csv
import statistics
import sys
import tempfile
from pathlib import Path

from releases import compare, run

_PLAIN = "--workers 1 --threads 1 --evaluations 0 --final-deals 0 --run-dir run"
_PPO = "--updates 8 --warm-start 2 --forks 0 --deals 256 --minibatch 1024"
_REFINE = "--config refine --init pretrained --updates 4 --minibatch 2048"
_SPEEDS = {"PPO": _PPO, "refine": f"{_REFINE} --deals 512"}
_ONLY_NOW = {
    "the default run": "--updates 5 --warm-start 2",
    "PPO with the same network as --network": f"{_PPO} --network own_network:Network",
    "refine, 256 deals on two threads": f"{_REFINE} --updates 8 --deals 256 --threads 2",
    "refine, two processes of 512": f"{_REFINE} --deals 1024 --minibatch 4096 --workers 2",
}
_MEMORIES = {
    "the warm start": "--updates 1 --warm-start 1",
    "PPO": "--updates 1 --warm-start 0 --forks 0",
    "forks": "--init pretrained-v1 --updates 1 --forks 0.5",
}
_WITH_PEAK = """
import runpy
runpy.run_module("train.selfplay", run_name="__main__")
print(next(line.split()[1] for line in open("/proc/self/status") if line.startswith("VmHWM")))"""


def trained(python: str, flags: str) -> tuple[float, float]:
    """Return the median deals a second after the warm start, and the peak in GiB."""
    with tempfile.TemporaryDirectory() as folder:
        printed = run(python, folder, "-c", _WITH_PEAK, *_PLAIN.split(), *flags.split())
        rows = [*csv.DictReader(Path(folder, "run/metrics.csv").read_text().splitlines())]
    learning = [row for row in rows if not row.get("losses/imitation")] or rows
    speed = statistics.median(float(row["speed/deals_per_second"]) for row in learning)
    return speed, int(printed.split()[-1]) / 2**20


def measure(python: str) -> dict[str, float]:
    cases = _SPEEDS | (_ONLY_NOW if python == sys.executable else {})
    speeds = {f"{name}, deals/s": trained(python, flags)[0] for name, flags in cases.items()}
    return speeds | {
        f"2,560 deals of {name}, GiB": trained(python, f"{flags} --deals 2560")[1]
        for name, flags in _MEMORIES.items()
    }


if __name__ == "__main__":
    compare(__doc__, measure)
