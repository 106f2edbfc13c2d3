"""How near acting and learning come to this processor's rate of multiplying matrices, on one thread.

The work counted is that of the dense layers, with a multiply-add as two operations. The time is
all that the job takes, so it includes the features.
"""

import statistics
import timeit
from collections.abc import Callable

import numpy as np
import torch
from tabulate import tabulate
from torch.utils.flop_counter import FlopCounterMode

import agents
from agents.evaluator.files import PRETRAINED
from agents.neural.model import Model
from shengji_env import BatchEnv
from train.learning.learner import Learner
from train.learning.stopwatch import Stopwatch
from train.ranks import Ranks
from train.running.starting import first_model

_REPEATS = 5


def operations(job: Callable[[], object]) -> int:
    with FlopCounterMode(display=False) as counter:
        job()
    return counter.get_total_flops()


def seconds(job: Callable[[], object]) -> float:
    return statistics.median(timeit.repeat(job, number=1, repeat=_REPEATS))


def peak() -> float:
    matrix = torch.randn(1024, 1024)
    return operations(lambda: matrix @ matrix) / seconds(lambda: matrix @ matrix)


def acting() -> float:
    batch, player, policy = BatchEnv(1024), agents.load("pretrained"), Model.load(PRETRAINED).policy
    step = batch.reset()
    for _ in range(700):  # which spreads the deals over all phases
        step = batch.step(player.act_batch(step.observation, step.action_mask))
    seen = step.observation, step.action_mask
    return operations(lambda: policy(*seen)) / seconds(lambda: player.act_batch(*seen))


def learning(ranks: Ranks) -> float:
    """Both networks' passes and the optimizer, in a default update."""
    learner, random = Learner(*first_model({}, ranks.device), ranks), np.random.default_rng(0)
    for _ in range(2):
        learner.imitate(random, Stopwatch())
    watch = Stopwatch()
    for update in range(_REPEATS):
        learner.improve(random, watch, update, 0.0)
    work = operations(lambda: learner.improve(random, Stopwatch(), _REPEATS, 0.0))
    return work * _REPEATS / (watch.seconds["learning"] + watch.seconds["critic"])


def main() -> None:
    with Ranks().computing_on("cpu", 1) as ranks:
        rates = {"1024 × 1024 matrices": (most := peak()), "acting": acting()}
        rates["learning"] = learning(ranks)
    rows = [[name, rate / 1e9, rate / most] for name, rate in rates.items()]
    print(tabulate(rows, ["", "GFLOP/s", "share"], floatfmt=("", ".1f", ".0%")))


if __name__ == "__main__":
    main()
