"""The most that the actor can feed a GPU: its deals a second with a network that costs nothing.

The network is asked only on the calling thread, as one on a GPU is. Its logits follow two features,
so that its deals are about as long as a trained model's. Rests and samples are kept as in training.
"""

import argparse
import statistics
from time import perf_counter

import numpy as np
from tabulate import tabulate

from agents.actor import Actor, Batch, Player
from agents.networks.inputs import Needs
from shengji_env import Rules
from shengji_env.arrays import Floats
from shengji_env.cli import usable_cores
from shengji_env.features import ACTION_FEATURES
from train.collecting.dealing import dealt
from train.collecting.samples import Keeper

_DEALS, _ROUNDS = 2048, 5
_PASSES = ACTION_FEATURES.index("passes")


class FreeNetwork(Player):
    def logits(self, batch: Batch) -> Floats:
        return 4 * batch.inputs.action[:, _PASSES]


def deals_per_second(threads: int) -> tuple[float, float]:
    """Also return the picks in a deal."""
    player = FreeNetwork("free", 1.0, needs=Needs.FEATURES, batch_size=1024, thread_safe=False)
    keeper, seeds = Keeper(Needs.FEATURES, False, thins=True, prunes=True), np.arange(_DEALS)
    started, picks = perf_counter(), []

    def keep(batch: Batch, logits: Floats, positions: object) -> object:
        picks.append(len(batch.decisions))
        return keeper.of_policy(batch, logits, positions)

    Actor([player], threads).play(dealt(seeds, Rules()), 0, seeds, None, Needs.FEATURES, keep)
    return _DEALS / (perf_counter() - started), sum(picks) / _DEALS
