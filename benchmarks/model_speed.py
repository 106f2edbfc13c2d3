"""Speed with a model in the loop, on one thread of a quiet machine.

With `--before PYTHON`, another release's interpreter takes turns with this one, and each figure
is also given as a ratio. The probes use only what every release documents.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from time import perf_counter

from tabulate import tabulate
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
_WARM_START, _UPDATES = 4, 12

_FIRST_PICK = """
import agents, shengji_env
game = shengji_env.Game(7)
agents.load("pretrained").act(game.observe(game.seat))
print(next(line.split()[1] for line in open("/proc/self/status") if line.startswith("VmHWM")))"""

_ACTING = """
import json, statistics, timeit, agents, shengji_env
batch, model = shengji_env.BatchEnv(1024), agents.load("pretrained")
step, heuristic, many, one = batch.reset(), agents.load("heuristic"), [], []
for number in range(1000):
    seen = step.observation, step.action_mask
    if number >= 700 and number % 5 == 0:  # by now the deals are spread over all phases
        many.append(timeit.timeit(lambda: model.act_batch(*seen), number=1) / 1024)
        rows = [{"observation": row, "action_mask": mask} for row, mask in zip(*seen)][:32]
        one.append(timeit.timeit(lambda: [model.act(row) for row in rows], number=1) / 32)
    step = batch.step(heuristic.act_batch(*seen))
print(json.dumps([statistics.median(many), statistics.median(one)]))"""


def run(python: str, folder: str, *arguments: str) -> str:
    """From an empty folder, so that each interpreter imports its own release."""
    command, environment = [python, *arguments], os.environ | _ONE_THREAD
    return subprocess.check_output(command, cwd=folder, env=environment, text=True)


def training_rate(python: str, folder: str) -> float:
    options = f"--updates {_UPDATES} --warm-start {_WARM_START} --workers 1 --threads 1"
    options += " --evaluations 0 --final-deals 0 --run-dir run"
    run(python, folder, "-m", "train.selfplay", *options.split())
    events = EventAccumulator(os.path.join(folder, "run")).Reload()
    rates = [each.value for each in events.Scalars("speed/deals_per_second")]
    return statistics.median(rates[_WARM_START:])


def measure(python: str) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        many, one = json.loads(run(python, folder, "-c", _ACTING))
        run(python, folder, "-c", _FIRST_PICK)  # compiles, if it must
        started = perf_counter()
        peak = int(run(python, folder, "-c", _FIRST_PICK))
        return {
            "to the first pick, s": perf_counter() - started,
            "to the first pick, MiB": peak / 1024,
            "act_batch, µs a pick": many * 1e6,
            "act, µs": one * 1e6,
            "training, deals a second": training_rate(python, folder),
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--before", metavar="PYTHON", help="the interpreter of another release")
    parser.add_argument("--rounds", type=int, default=3, help="of each release (default: 3)")
    options = parser.parse_args()
    pythons = [sys.executable, *([os.path.abspath(options.before)] if options.before else [])]
    rounds = [[measure(python) for python in pythons] for _ in range(options.rounds)]
    rows = []
    for name in rounds[0][0]:
        figures = [[each[name] for each in turn] for turn in rounds]
        medians = [statistics.median(column) for column in zip(*figures, strict=True)]
        ratios = [now / before for now, before in figures] if options.before else []
        rows.append([name, *medians, *([statistics.median(ratios)] if ratios else [])])
    print(tabulate(rows, ["", "now", "before", "now / before"][: len(rows[0])], floatfmt=".2f"))


if __name__ == "__main__":
    main()
