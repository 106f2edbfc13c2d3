"""Deals a second after the warm start, and an update's peak memory, on one core of a quiet machine."""

import csv
import statistics
import sys
import tempfile
from pathlib import Path

from releases import compare, run

_PLAIN = "--workers 1 --threads 1 --evaluations 0 --final-deals 0 --run-dir run"
_DEFAULT, _TRAINED = "--updates 14 --warm-start 4", "--init pretrained-v1"
_PPO = f"{_DEFAULT} --forks 0"
_SPEEDS = {
    "the default run": _DEFAULT,
    "PPO": _PPO,
    "one seat against pretrained": f"{_PPO} --learner-seats 1 --opponents pretrained",
    "--config refine": f"{_TRAINED} --config refine --updates 3",
}
_OWN_NETWORK = {"the same network as --network": f"{_PPO} --network own_network:Network"}
_MEMORIES = {
    "the warm start": "--updates 1 --warm-start 1",
    "PPO": "--updates 1 --warm-start 0",
    "forks": f"{_TRAINED} --updates 1 --forks 0.5",
}
_WITH_PEAK = """
import runpy
runpy.run_module("train.selfplay", run_name="__main__")
print(next(line.split()[1] for line in open("/proc/self/status") if line.startswith("VmHWM")))"""


def trained(python: str, flags: str) -> tuple[float, float]:
    """Return the median deals a second after the warm start, and the peak in GiB."""
    with tempfile.TemporaryDirectory() as folder:
        printed = run(python, folder, "-c", _WITH_PEAK, *flags.split(), *_PLAIN.split())
        rows = [*csv.DictReader(Path(folder, "run/metrics.csv").read_text().splitlines())]
    learning = [row for row in rows if not row.get("losses/imitation")] or rows
    speed = statistics.median(float(row["speed/deals_per_second"]) for row in learning)
    return speed, int(printed.split()[-1]) / 2**20


def measure(python: str) -> dict[str, float]:
    cases = _SPEEDS | (_OWN_NETWORK if python == sys.executable else {})
    speeds = {f"{name}, deals/s": trained(python, flags)[0] for name, flags in cases.items()}
    return speeds | {
        f"2,560 deals of {name}, GiB": trained(python, f"{flags} --deals 2560")[1]
        for name, flags in _MEMORIES.items()
    }


if __name__ == "__main__":
    compare(__doc__, measure)
