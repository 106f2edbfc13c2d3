"""From logits to a pick."""

import math

import numpy as np

from shengji_env.engine.cards import pick_for
from shengji_env.engine.constants import ACTIONS, NOTHING
from shengji_env.engine.state import States
from shengji_env.jit.compiling import entry, inlined, kernel
from shengji_env.jit.memory import GivenInts, GivenReals, IntRows, Ints

from .best_picks import note_best
from .records import READY, Decisions, Lanes


@inlined
def _uniform(seed: int, action: int) -> float:
    """From the seed and the action alone, by SplitMix64, since seeds may be consecutive."""
    bits = np.uint64(seed * ACTIONS + action) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return ((bits >> np.uint64(12)) + 0.5) / 2**52


@kernel
def choose(logits: GivenReals, actions: GivenInts, temperature: float, seed: int) -> int:
    """Return the index of the first best logit, or of a draw from softmax(logits / temperature).

    It is NOTHING if the logits have overflowed.
    """
    best, highest = NOTHING, -math.inf
    for index in range(len(logits)):
        score = float(logits[index])
        if not score < math.inf:
            return NOTHING
        if temperature:
            share = _uniform(seed, actions[index])
            if score + temperature * share / (1 - share) <= highest:  # above its Gumbel noise
                continue
            score -= temperature * math.log(-math.log(share))
        if score > highest:
            best, highest = index, score
    return best


@entry
def choose_each(
    logits: GivenReals,
    rows: GivenInts,
    actions: GivenInts,
    temperature: float,
    seeds: GivenInts,
    chosen: Ints,
) -> bool:
    """Write an action for each of the `rows`, and return whether the logits were finite."""
    first = 0
    for stop in range(1, len(rows) + 1):
        if stop == len(rows) or rows[stop] != rows[first]:
            index = choose(logits[first:stop], actions[first:stop], temperature, seeds[rows[first]])
            if index == NOTHING:
                return False
            chosen[rows[first]], first = actions[first + index], stop
    return True


@entry
def commit(
    states: States,
    lanes: Lanes,
    best_picks: IntRows,
    decisions: Decisions,
    logits: GivenReals,
    actions: GivenInts,
    temperature: float,
) -> bool:
    """Choose each decision's pick, for `advance` to make. Return whether the logits were finite."""
    for decision in decisions:
        first, stop, lane = decision.first, decision.first + decision.count, lanes[decision.lane]
        own_logits, own = logits[first:stop], actions[first:stop]
        decision.choice = choose(own_logits, own, temperature, decision.seed)
        if decision.choice == NOTHING:
            return False
        if decision.view_hash:
            best = own[choose(own_logits, own, 0.0, 0)]
            note_best(best_picks[lane.family], decision.view_hash, best)
        lane.pick = pick_for(states[decision.lane].table, own[decision.choice])
        lane.waits_for = READY
    return True
