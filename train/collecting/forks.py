"""Forks: a few picks of one decision, each played on in its own copy of the deal.

The copies have the same cards, so their luck cancels, where PPO must average it away.
"""

import numpy as np
from numpy.random import Generator

from agents.actor import Actor, Tries, Until
from shengji_env import Positions
from shengji_env.arrays import Floats, Rows, Seating

from .. import tuning
from .kernels.forks import MOST_TRICKS
from .payoffs import Payoffs
from .samples import Kept

RECALLS_A_DEAL = 2048  # several times the picks that a deal and its forks ask for
_STEPS = np.arange(MOST_TRICKS)
# Of the value after each trick. A fork of fewer tricks repeats its last value.
_TRICK_WEIGHTS = tuning.FORK_LAMBDA**_STEPS * np.where(
    _STEPS[-1] > _STEPS, 1 - tuning.FORK_LAMBDA, 1
)


def value_forks(
    kept: Kept, actor: Actor, seating: Seating, payoffs: Payoffs, random: Generator
) -> None:
    """Write as its target the value of each option that is tried, for the seat that picks."""
    (picks, inputs, targets, *_), origins = kept
    assert origins is not None
    owners = np.arange(len(picks)).repeat(picks["options"])
    tried = np.flatnonzero(~np.isnan(targets))
    tried = tried[picks["deal"][owners[tried]].argsort(kind="stable")]  # a deal's tries together
    owners = owners[tried]  # of each try
    forks, deals = (picks["fork_weight"] > 0).cumsum()[owners] - 1, picks["deal"][owners]
    tries = Tries(forks, inputs.actions[tried, None], deals)
    seats, seeds = seating[deals], random.integers(2**63, size=len(picks))[owners]

    def payoff(ends: Positions, rows: Rows) -> Floats:
        return payoffs.of(ends, seats[rows] != 0, seeds[rows])[1]

    until, weights = Until(rests=picks["tricks"][owners]), _TRICK_WEIGHTS.tolist()
    values = actor.greedy().look_ahead(
        origins.positions(), payoff, tries, payoffs.critic, until, weights, seats, seeds
    )
    targets[tried] = values[np.arange(len(owners)), picks["seat"][owners]]
