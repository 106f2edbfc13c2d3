"""The most that the actor can feed a GPU: its deals a second with a network that costs nothing.

That network replays the logits that `pretrained` gave in a first pass over the same deals. Like one
on a GPU, it is asked only on the calling thread. Rests and samples are kept as in training.
"""

import itertools
from time import perf_counter

import numpy as np
from tabulate import tabulate

from agents.actor import Actor, Batch, NetworkPlayer
from agents.inference.model import shipped_model
from agents.networks.inputs import Needs
from shengji_env import Rules
from shengji_env.arrays import Floats
from shengji_env.cli import usable_cores
from train.collecting.dealing import dealt
from train.collecting.samples import Keeper

_DEALS, _ROUNDS = 4096, 5  # an update of the GPU's config


class Replay(NetworkPlayer):
    def __init__(self, threads: int) -> None:
        super().__init__("the replay", shipped_model().policy, shipped_model().header, 1.0)
        self.batch_size, self.thread_safe, self._threads = 1024, False, threads
        self._answers: list[Floats] = []
        self.deals_per_second()

    def logits(self, batch: Batch) -> Floats:
        if (number := next(self._asked)) == len(self._answers):
            self._answers.append(super().logits(batch))
        return self._answers[number]

    def deals_per_second(self) -> float:
        self._asked, started = itertools.count(), perf_counter()
        keep = Keeper(Needs.FEATURES, False, thins=True, prunes=True).of_policy
        seeds, actor = np.arange(_DEALS), Actor([self], self._threads)
        actor.play(dealt(seeds, Rules()), 0, seeds, None, Needs.FEATURES, keep)
        return len(seeds) / (perf_counter() - started)


if __name__ == "__main__":
    counts = sorted({1, 2, min(8, usable_cores())})
    replays = [*map(Replay, counts)]
    speeds = np.array([[each.deals_per_second() for each in replays] for _ in range(_ROUNDS)])
    rows = zip(counts, np.median(speeds, 0), np.median(speeds / speeds[:, :1], 0), strict=True)
    print(tabulate(rows, ["threads", "deals/s", "ratio to one thread"], floatfmt=".2f"))
