"""The policy: from a view to a logit for each pick, and players made of that."""

from typing import Annotated, Any

import numpy as np
from numba import from_dtype

from shengji_env.engine.cards import action_for, pick_for
from shengji_env.engine.checking import FINE, count_allowed, read_decision
from shengji_env.engine.constants import ACTIONS, NOTHING, PASS
from shengji_env.engine.layout import ObservationRecords
from shengji_env.engine.moves import apply_pick, legal_picks
from shengji_env.engine.state import Own, State, States, Table, new_own, new_picks, new_table
from shengji_env.features.actions import describe_action
from shengji_env.features.layout import ACTION, MATCH, SITUATION
from shengji_env.features.matches import describe_match
from shengji_env.features.situation import describe_situation, study
from shengji_env.features.suits import new_summaries
from shengji_env.jit.compiling import entry, inlined, kernel
from shengji_env.jit.memory import (
    GivenByteRows,
    GivenInts,
    Ints,
    RealRows,
    copy_into,
    stack_allocator,
)
from shengji_env.knowledge.counting import new_count
from shengji_env.knowledge.threats import new_threats

from .layers import TILE, ZERO, Layers, Tiles, apply_layer, apply_trunk, modulate
from .resting import is_at_rest
from .vectors import GivenReals, IndexRows

SITUATION_LAYER, TRUNK, CONTEXT, ACTION_LAYER, MIX = range(5)
WORK_TILES = 5

_SITUATION_ROW = np.dtype([("situation", SITUATION), ("match", MATCH)])
_MOST_PICKS = 2 * ACTIONS

# Decisions that wait to be scored together. Their picks lie in one list.
_WAITING = np.dtype(
    [
        ("rows", "i8"),
        ("picks", "i8"),
        ("batch_row", "i8", TILE),  # the caller's own number for each
        ("first", "i8", TILE + 1),  # of its picks
        ("row_of", "i8", _MOST_PICKS),
        ("action", "i8", _MOST_PICKS),
        ("hopeless", "f4", _MOST_PICKS),
        ("logit", "f4", _MOST_PICKS),
    ]
)
Waiting = Annotated[Any, from_dtype(_WAITING)]
new_waiting = stack_allocator(_WAITING, 1)
_new_situation, _new_action = stack_allocator(_SITUATION_ROW, 1), stack_allocator(ACTION, 1)
SITUATION_COLUMNS, ACTION_COLUMNS = _SITUATION_ROW.itemsize // 4, ACTION.itemsize // 4
PICK_FEATURES = (_MOST_PICKS, ACTION_COLUMNS)


@inlined
def is_full(waiting: Waiting) -> bool:
    return waiting.rows == TILE or waiting.picks + ACTIONS > _MOST_PICKS


@kernel
def add_decision(
    table: Table,
    own: Own,
    picks: Ints,
    legal: int,
    waiting: Waiting,
    work: Tiles,
    of_picks: RealRows,
) -> None:
    """Describe one more decision. There must be room for it."""
    count, threats, suits = new_count()[0], new_threats()[0], new_summaries()
    seen, action, row = _new_situation()[0], _new_action()[0], waiting.rows
    study(table, own, picks[:legal], count, threats, suits)
    describe_situation(table, own, count, threats, suits, seen.situation)
    describe_match(table, own.seat, seen.match)
    copy_into(work[0, row, :SITUATION_COLUMNS], seen)
    waiting.first[row] = waiting.picks
    for pick in picks[:legal]:
        describe_action(table, own, count, threats, suits, seen.situation, pick, action)
        copy_into(of_picks[waiting.picks, :ACTION_COLUMNS], action)
        waiting.row_of[waiting.picks], waiting.action[waiting.picks] = row, action_for(table, pick)
        waiting.hopeless[waiting.picks] = action.hopeless
        waiting.picks += 1
    waiting.rows, waiting.first[row + 1] = row + 1, waiting.picks


@kernel
def score_waiting(
    weights: GivenReals,
    layers: Layers,
    chosen: IndexRows,
    work: Tiles,
    of_picks: RealRows,
    aversion: float,
    waiting: Waiting,
) -> None:
    """Write a logit for each pick. The first six are a `CompiledPolicy`'s `arguments()`."""
    situations, hidden, context, head, mixed = work[0], work[1], work[2], work[3], work[4]
    apply_layer(weights, layers[SITUATION_LAYER], waiting.rows, situations, chosen, hidden)
    apply_trunk(weights, layers[TRUNK], waiting.rows, hidden, chosen, context)
    apply_layer(weights, layers[CONTEXT], waiting.rows, hidden, chosen, context)
    width, half = layers[ACTION_LAYER].outputs, layers[MIX].outputs
    for first in range(0, waiting.picks, TILE):
        picks = min(TILE, waiting.picks - first)
        apply_layer(weights, layers[ACTION_LAYER], picks, of_picks[first:], chosen, head)
        for index in range(picks):
            shift = context[waiting.row_of[first + index]]
            modulate(head[index], shift, shift[width:], width)
        apply_layer(weights, layers[MIX], picks, head, chosen, mixed)
        for index in range(picks):
            gate, values, total = (
                context[waiting.row_of[first + index], 2 * width :],
                mixed[index],
                ZERO,
            )
            for unit in range(np.uint64(half)):
                total += gate[unit] * max(values[unit], ZERO)
            waiting.logit[first + index] = total - aversion * waiting.hopeless[first + index]


@kernel
def best_action(waiting: Waiting, row: int) -> int:
    """The lowest action wins a tie, as it does in `argmax`."""
    best, logits = waiting.first[row], waiting.logit
    for index in range(best + 1, waiting.first[row + 1]):
        earlier = waiting.action[index] < waiting.action[best]
        if logits[index] > logits[best] or (logits[index] == logits[best] and earlier):
            best = index
    return waiting.action[best]


@entry
def score_decisions(
    weights: GivenReals,
    layers: Layers,
    chosen: IndexRows,
    work: Tiles,
    of_picks: RealRows,
    aversion: float,
    seen: ObservationRecords,
    masks: GivenByteRows,
    actions: Ints,
    scores: RealRows,
) -> tuple[int, int]:
    """Write each row's best action; and its allowed actions' logits, unless `scores` is empty.

    Return the first bad row, and its problem.
    """
    table, own, picks, waiting = new_table()[0], new_own()[0], new_picks(), new_waiting()[0]
    waiting.rows = waiting.picks = 0
    for row in range(len(seen)):
        actions[row] = PASS
        if count_allowed(masks[row]):
            allowed, problem = read_decision(seen[row], masks[row], table, own, picks)
            if problem:
                return row, problem
            waiting.batch_row[waiting.rows] = row
            add_decision(table, own, picks, allowed, waiting, work, of_picks)
        if is_full(waiting) or row == len(seen) - 1:
            score_waiting(weights, layers, chosen, work, of_picks, aversion, waiting)
            for each in range(waiting.rows):
                actions[waiting.batch_row[each]] = best_action(waiting, each)
            for index in range(waiting.picks if len(scores) else 0):
                scores[waiting.batch_row[waiting.row_of[index]], waiting.action[index]] = (
                    waiting.logit[index]
                )
            waiting.rows = waiting.picks = 0
    return NOTHING, FINE


@kernel
def choice_ahead(state: State, picks: Ints) -> int:
    """Make the forced picks, and return the number of legal ones: 0 at the end."""
    legal = legal_picks(state.table, state.seats[state.seat], picks)
    while legal == 1:
        apply_pick(state, picks[0])
        legal = legal_picks(state.table, state.seats[state.seat], picks)
    return legal


@kernel
def make_best_picks(
    weights: GivenReals,
    layers: Layers,
    chosen: IndexRows,
    work: Tiles,
    of_picks: RealRows,
    aversion: float,
    waiting: Waiting,
    states: States,
) -> None:
    """In the states that wait, which then wait no more."""
    score_waiting(weights, layers, chosen, work, of_picks, aversion, waiting)
    for row in range(waiting.rows):
        state = states[waiting.batch_row[row]]
        apply_pick(state, pick_for(state.table, best_action(waiting, row)))
    waiting.rows = waiting.picks = 0


@entry
def play_until(
    weights: GivenReals,
    layers: Layers,
    chosen: IndexRows,
    work: Tiles,
    of_picks: RealRows,
    aversion: float,
    states: States,
    seats: GivenInts,
    sizes: GivenInts,
) -> None:
    """In each state: to the end, to a choice of that row's seat, or to a rest below its hand size."""
    picks, waiting, moved = new_picks(), new_waiting()[0], True
    waiting.rows = waiting.picks = 0
    while moved:
        moved = False
        for row in range(len(states)):
            state = states[row]
            legal = choice_ahead(state, picks)
            rests = state.table.hand_size < sizes[row] and is_at_rest(state)
            if legal and state.seat != seats[row] and not rests:
                waiting.batch_row[waiting.rows], moved = row, True
                add_decision(
                    state.table, state.seats[state.seat], picks, legal, waiting, work, of_picks
                )
            if is_full(waiting) or row == len(states) - 1:
                make_best_picks(weights, layers, chosen, work, of_picks, aversion, waiting, states)
