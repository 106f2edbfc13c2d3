"""Choosing the decisions to fork, and the picks to compare in each."""

import math

import numpy as np

from shengji_env.engine.chance import random_share
from shengji_env.engine.constants import ACTIONS, NOTHING
from shengji_env.engine.state import Table
from shengji_env.features.layout import ACTION_FEATURES
from shengji_env.features.likeness import are_alike
from shengji_env.jit.compiling import inlined, kernel
from shengji_env.jit.memory import Bools, GivenReals, Ints, RealRows, stack_allocator

FORK_OPTIONS = 3
FORK_SOFTENING = 2.0  # logits are divided by this, so that a confident blunder still has a gradient
FORK_REACH = 7.0  # picks with a logit this far below the best are not tried
FORK_CHANCE_PER_DOUBT, FORK_CHANCE_IF_ALIKE = 4.0, 0.3
FEW_CARDS, VERY_FEW_CARDS = 14, 8
TUNED = [name for name in dir() if name.startswith("FORK_") or name.endswith("FEW_CARDS")]

MOST_TRICKS = 3

_ANSWERS_CALL = ACTION_FEATURES.index("answers_call")

new_odds = stack_allocator(np.float32, ACTIONS)
_new_options = stack_allocator(np.int64, FORK_OPTIONS)


@kernel
def _choose_options(logits: GivenReals, described: RealRows, stream: Ints, chosen: Ints) -> int:
    """Choose the best pick, and rivals drawn by their odds, leaning to those unlike the others."""
    odds, count, best = new_odds(), 0, 0
    for index in range(len(logits)):
        best = index if logits[index] > logits[best] else best
    for index in range(len(logits)):
        gap = logits[best] - logits[index]
        # The highest of these is a draw by the odds, and so is the next highest.
        drawn = -math.exp(-gap / FORK_SOFTENING) / math.log(random_share(stream))
        odds[index] = drawn * (gap < FORK_REACH)
    while best != NOTHING and count < len(chosen):
        chosen[count], odds[best], latest = best, 0, best
        count, best, highest = count + 1, NOTHING, 0.0
        for index in range(len(logits)):
            if are_alike(described[index], described[latest]):
                odds[index] *= FORK_CHANCE_IF_ALIKE
            if odds[index] > highest:
                best, highest = index, odds[index]
    return count


@inlined
def _tricks_for(table: Table, moves_sides: bool) -> int:
    """Each further trick costs time and adds noise, so it is played where the critic errs most."""
    if table.hand_size <= VERY_FEW_CARDS:
        return MOST_TRICKS
    return 2 if table.hand_size <= FEW_CARDS or table.plays == 0 or moves_sides else 1


@kernel
def plan_fork(
    table: Table,
    logits: GivenReals,
    described: RealRows,
    share: float,
    stream: Ints,
    tried: Bools,
) -> tuple[float, int]:
    """Mark the picks to try. Return the fork's weight, 0 for no fork, and its number of tricks."""
    # A long follow costs more to play on from, and has a decision for each card.
    if random_share(stream) > share * min(1.0, 2 / table.lead_size if table.plays else 1.0):
        return 0.0, 0
    chosen = _new_options()
    options = _choose_options(logits, described, stream, chosen)
    best, odds, alike, moves_sides = described[chosen[0]], 0.0, table.plays > 0, False
    for index in chosen[:options]:
        odds += math.exp((logits[index] - logits[chosen[0]]) / FORK_SOFTENING)
        alike &= are_alike(described[index], best) and table.hand_size > VERY_FEW_CARDS
        moves_sides |= described[index, _ANSWERS_CALL] != best[_ANSWERS_CALL]
    chance = min(1.0, FORK_CHANCE_PER_DOUBT * (1 - 1 / odds))
    chance *= FORK_CHANCE_IF_ALIKE if alike else 1.0
    if random_share(stream) > chance:
        return 0.0, 0
    for index in chosen[:options]:
        tried[index] = True
    return 1 / chance, _tricks_for(table, moves_sides)
