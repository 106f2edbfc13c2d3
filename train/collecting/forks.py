"""Forks: a few picks of one decision, each played on in its own copy of the deal.

The copies have the same cards, so their luck cancels, where PPO must average it away.
"""

import copy
from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from agents.actor import Actor, Until, values_ahead
from shengji_env import SEATS, Positions
from shengji_env.arrays import Floats, Seating
from shengji_env.game.positions import joined_rows

from .. import tuning
from .kernels.forks import MOST_TRICKS
from .payoffs import Payoffs
from .samples import Kept

_FORKS_AT_ONCE = 1024  # for each thread
_STEPS = np.arange(MOST_TRICKS)
# Of the value after each trick. A fork of fewer tricks repeats its last value.
_TRICK_WEIGHTS = tuning.FORK_LAMBDA**_STEPS * np.where(
    _STEPS[-1] > _STEPS, 1 - tuning.FORK_LAMBDA, 1
)


def fork_values(
    kept: Sequence[Kept], actor: Actor, seating: Seating, payoffs: Payoffs, random: Generator
) -> Floats:
    """Return the value of each option that is tried, in order, for the seat that picks."""
    greedy = Actor([copy.copy(player) for player in actor.players], actor.threads)
    for player in greedy.players:
        player.temperature = 0.0
    values, start, count = [], 0, 0
    for stop, each in enumerate(kept, 1):
        count += len(each.origins or ())
        if count >= _FORKS_AT_ONCE * actor.threads or stop == len(kept):
            values.append(_played_on(kept[start:stop], greedy, seating, payoffs, random))
            start, count = stop, 0
    return np.concatenate(values)


def _played_on(
    kept: Sequence[Kept], actor: Actor, seating: Seating, payoffs: Payoffs, random: Generator
) -> Floats:
    parts = [(each.picks, each.inputs.actions, each.targets) for each, _ in kept]
    picks, actions, targets = (joined_rows(column) for column in zip(*parts, strict=True))
    is_tried, is_forked = ~np.isnan(targets), picks["fork_weight"] > 0
    owners = np.arange(len(picks)).repeat(picks["options"])[is_tried]  # of each copy
    origins = Positions.joined(each.origins for each in kept if each.origins is not None)
    copies = origins.take((is_forked.cumsum() - 1)[owners]).after(actions[is_tried])
    seats, seeds = seating[picks["deal"][owners]], random.integers(2**63, size=len(picks))[owners]
    assert payoffs.critic
    until = Until(rests=picks["tricks"][owners])
    ends, rests, _ = actor.play(copies, seats, seeds, until, payoffs.critic.needs)
    finals = np.full((len(ends), SEATS), np.nan)
    if len(over := np.flatnonzero(ends.over)):
        finals[over] = payoffs.of(ends.take(over), seats[over] != 0, seeds[over])[1]
    values = _TRICK_WEIGHTS @ values_ahead(rests, payoffs.critic, finals, MOST_TRICKS)
    return values[np.arange(len(owners)), picks["seat"][owners]]
