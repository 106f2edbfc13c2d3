"""How quickly `pretrained` picks, on one thread of a quiet machine."""

import json
import tempfile
from time import perf_counter

from releases import compare, run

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
        }


if __name__ == "__main__":
    compare(__doc__, measure)
