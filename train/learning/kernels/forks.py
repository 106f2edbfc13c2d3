"""Choosing the picks to compare, and playing on from each."""

import math
from typing import Annotated, Any

import numpy as np
from numba import from_dtype

from agents.evaluator.kernels.layers import TILE, Layers, Tiles
from agents.evaluator.kernels.policy import (
    ACTION_COLUMNS,
    SITUATION_COLUMNS,
    Waiting,
    add_decision,
    choice_ahead,
    is_full,
    make_best_picks,
    new_waiting,
)
from agents.evaluator.kernels.resting import describe_state, is_at_rest
from agents.evaluator.kernels.vectors import GivenReals, IndexRows
from agents.rule_based.kernels.choosing import new_scores
from agents.rule_based.kernels.heuristic import heuristic_scores
from shengji_env.engine.chance import random_share
from shengji_env.engine.constants import NOTHING, OVER
from shengji_env.engine.moves import apply_pick
from shengji_env.engine.state import State, States, Table, new_picks
from shengji_env.features.layout import ACTION_FEATURES, Deals, SeatRows
from shengji_env.jit.compiling import array_of, entry, inlined, kernel
from shengji_env.jit.memory import (
    GivenByteRows,
    GivenInts,
    Ints,
    RealRows,
    Reals,
    copy_into,
    stack_allocator,
)

from .drawing import new_odds

MOST_OPTIONS = 3
SOFTENING = 2.0  # logits are divided by this, so that a confident blunder still has a gradient

_REACH = 7.0  # picks with a logit this far below the best are not tried
_CHANCE_PER_DOUBT = 4.0
# Picks that differ in none of these, such as two small cards, seldom differ much in value.
_TELLING = np.array([*map(ACTION_FEATURES.index, ("points", "takes", "trump", "answers_call"))])
_ANSWERS_CALL = ACTION_FEATURES.index("answers_call")
_CHANCE_IF_ALIKE = 0.3
_FEW_CARDS, _VERY_FEW_CARDS = 14, 8
_WINDOW = 4 * TILE  # the copies that move together, and so stay in the cache
_new_window = stack_allocator(np.int64, _WINDOW)

FORK = np.dtype(
    [
        ("deal", "i8"),
        ("options", "i8"),
        ("actions", "i8", MOST_OPTIONS),
        ("tricks", "i8"),  # to play on for
        ("weight", "f4"),
        ("is_lead", "?"),
        ("situation", "f4", SITUATION_COLUMNS),
        ("described", "f4", (MOST_OPTIONS, ACTION_COLUMNS)),
    ],
    align=True,
)
Fork = Annotated[Any, from_dtype(FORK)]
Forks = Annotated[Any, array_of(FORK)]


@inlined
def _are_alike(one: Reals, other: Reals) -> bool:
    alike = True
    for column in _TELLING:
        alike &= one[column] == other[column]
    return alike


@kernel
def _choose_options(logits: Reals, described: RealRows, stream: Ints, chosen: Ints) -> int:
    """The best pick, and rivals drawn by their odds, with a leaning to those unlike the others."""
    odds, count, best = new_odds(), 0, 0
    for index in range(len(logits)):
        best = index if logits[index] > logits[best] else best
    for index in range(len(logits)):
        gap = logits[best] - logits[index]
        # The highest of these is a draw by the odds, and so is the next highest.
        odds[index] = -math.exp(-gap / SOFTENING) / math.log(random_share(stream)) * (gap < _REACH)
    while best != NOTHING and count < len(chosen):
        chosen[count], odds[best], latest = best, 0, best
        count, best, highest = count + 1, NOTHING, 0.0
        for index in range(len(logits)):
            if _are_alike(described[index], described[latest]):
                odds[index] *= _CHANCE_IF_ALIKE
            if odds[index] > highest:
                best, highest = index, odds[index]
    return count


@inlined
def _tricks_for(table: Table, moves_sides: bool) -> int:
    """Each further trick costs time and adds noise, so it is played where the critic errs most."""
    if table.hand_size <= _VERY_FEW_CARDS:
        return 3
    return 2 if table.hand_size <= _FEW_CARDS or table.plays == 0 or moves_sides else 1


@kernel
def plan_fork(
    table: Table,
    waiting: Waiting,
    row: int,
    situation: Reals,
    of_picks: RealRows,
    share: float,
    stream: Ints,
    fork: Fork,
) -> bool:
    """For one of the waiting decisions, which are scored. Return whether to make this fork."""
    # A long follow costs more to play on from, and has a decision for each card.
    if random_share(stream) > share * min(1.0, 2 / table.lead_size if table.plays else 1.0):
        return False
    first, stop, chosen = waiting.first[row], waiting.first[row + 1], fork.actions
    logits, described = waiting.logit[first:stop], of_picks[first:stop]
    fork.options = _choose_options(logits, described, stream, chosen)
    best, odds, alike, moves_sides = described[chosen[0]], 0.0, table.plays > 0, False
    for index in chosen[: fork.options]:
        odds += math.exp((logits[index] - logits[chosen[0]]) / SOFTENING)
        alike &= _are_alike(described[index], best) and table.hand_size > _VERY_FEW_CARDS
        moves_sides |= described[index, _ANSWERS_CALL] != best[_ANSWERS_CALL]
    chance = min(1.0, _CHANCE_PER_DOUBT * (1 - 1 / odds)) * (_CHANCE_IF_ALIKE if alike else 1.0)
    if random_share(stream) > chance:
        return False
    fork.weight, fork.is_lead = 1 / chance, table.plays == 0
    fork.tricks = _tricks_for(table, moves_sides)
    copy_into(fork.situation, situation)
    for option in range(fork.options):
        copy_into(fork.described[option], described[chosen[option]])
        fork.actions[option] = waiting.action[first + chosen[option]]
    return True


@kernel
def _policys_choice(
    state: State, bot_seats: GivenByteRows, row: int, size: int, picks: Ints
) -> int:
    """Play on to the policy's next choice, and return its number of picks: 0 at the stop."""
    scores = new_scores()
    while True:
        legal = choice_ahead(state, picks)
        if not legal or (state.table.hand_size < size and is_at_rest(state)):
            return 0
        if not bot_seats[row, state.seat]:
            return legal
        heuristic_scores(state.table, state.seats[state.seat], picks, legal, scores)
        best = 0
        for index in range(legal):
            best = index if scores[index] > scores[best] else best
        apply_pick(state, picks[best])


@entry
def play_to_rest(
    weights: GivenReals,
    layers: Layers,
    chosen: IndexRows,
    work: Tiles,
    of_picks: RealRows,
    aversion: float,
    states: States,
    bot_seats: GivenByteRows,
    sizes: GivenInts,
    deals: Deals,
    seats: SeatRows,
) -> None:
    """With every seat's best picks, to the end or to a rest below these hand sizes; and describe it."""
    picks, waiting, going = new_picks(), new_waiting()[0], _new_window()
    count = begun = waiting.rows = waiting.picks = 0
    while count or begun < len(states):
        while count < _WINDOW and begun < len(states):
            going[count], count, begun = begun, count + 1, begun + 1
        listed, count = count, 0
        for index in range(listed):
            row = going[index]
            state = states[row]
            legal = _policys_choice(state, bot_seats, row, sizes[row], picks)
            if legal:
                waiting.batch_row[waiting.rows] = going[count] = row
                count += 1
                own = state.seats[state.seat]
                add_decision(state.table, own, picks, legal, waiting, work, of_picks)
            elif state.table.phase != OVER:
                describe_state(state, deals[row], seats[row])
            if is_full(waiting) or index == listed - 1:
                make_best_picks(weights, layers, chosen, work, of_picks, aversion, waiting, states)
