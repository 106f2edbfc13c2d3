"""Forks: a few picks of one decision, each played on in its own copy of the deal.

The copies have the same cards, so their luck cancels, where PPO must average it away.
"""

import copy

import numpy as np
from numpy.random import Generator

from agents.actor import Actor, RulePlayer, Until, values_ahead
from shengji_env import SEATS, Positions
from shengji_env.arrays import Floats, Records, Seating, Seeds

from .. import tuning
from .kernels.forks import MOST_TRICKS
from .payoffs import Payoffs
from .samples import Kept

_COPIES_AT_ONCE = 3072  # for each thread
_STEPS = np.arange(MOST_TRICKS)
# Of the value after each trick. A fork of fewer tricks repeats its last value.
_TRICK_WEIGHTS = tuning.FORK_LAMBDA**_STEPS * np.where(
    _STEPS[-1] > _STEPS, 1 - tuning.FORK_LAMBDA, 1
)


def fork_values(
    kept: Kept, actor: Actor, seating: Seating, payoffs: Payoffs, random: Generator, is_quick: bool
) -> Floats:
    """Return the value of each option that is tried, in order, for the seat that picks."""
    (picks, inputs, targets, _), origins = kept
    assert origins is not None
    is_tried, is_forked = ~np.isnan(targets), picks["fork_weight"] > 0
    owners = np.arange(len(picks)).repeat(picks["options"])[is_tried]  # of each copy
    seeds, actions = random.integers(2**63, size=len(picks))[owners], inputs.actions[is_tried]
    forks, values = (is_forked.cumsum() - 1)[owners], np.empty(len(owners))
    by_rule, size = is_quick & picks["is_follow"][owners], _COPIES_AT_ONCE * actor.threads
    for playout, is_its in ((_greedy(actor), ~by_rule), (_by_rule(actor), by_rule)):
        rows = np.flatnonzero(is_its)
        for part in (rows[start : start + size] for start in range(0, len(rows), size)):
            copies = origins.take(forks[part]).after(actions[part])
            values[part] = _played_on(
                copies, picks[owners[part]], seeds[part], playout, seating, payoffs
            )
    return values


def _greedy(actor: Actor) -> Actor:
    players = [copy.copy(player) for player in actor.players]
    for player in players:
        player.temperature = 0.0
    return Actor(players, actor.threads)


def _by_rule(actor: Actor) -> Actor:
    """The heuristic plays for everyone, and the critic is still told whose seats they are."""
    return Actor([RulePlayer("heuristic") for _ in actor.players], actor.threads)


def _played_on(
    copies: Positions,
    picks: Records,
    seeds: Seeds,
    actor: Actor,
    seating: Seating,
    payoffs: Payoffs,
) -> Floats:
    assert payoffs.critic
    seats, until = seating[picks["deal"]], Until(rests=picks["tricks"])
    ends, rests, _ = actor.play(copies, seats, seeds, until, payoffs.critic.needs)
    finals = np.full((len(ends), SEATS), np.nan)
    if len(over := np.flatnonzero(ends.over)):
        finals[over] = payoffs.of(ends.take(over), seats[over] != 0, seeds[over])[1]
    values = _TRICK_WEIGHTS @ values_ahead(rests, payoffs.critic, finals, MOST_TRICKS)
    return values[np.arange(len(picks)), picks["seat"]]
