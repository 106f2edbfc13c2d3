"""Whole deals between the built-in policy and the noisy heuristic, with no observation in between.

What learning needs is kept on the way, so no feature is computed twice.
"""

from typing import Annotated, Any

import numpy as np
from numba import from_dtype

from agents.evaluator.kernels.layers import TILE, Layers, Tiles
from agents.evaluator.kernels.policy import (
    Waiting,
    add_decision,
    choice_ahead,
    is_full,
    new_waiting,
    score_waiting,
)
from agents.evaluator.kernels.resting import describe_state, is_at_rest
from agents.evaluator.kernels.vectors import GivenReals, IndexRows
from agents.rule_based.kernels.choosing import new_scores
from agents.rule_based.kernels.heuristic import heuristic_scores
from shengji_env.engine.cards import pick_for
from shengji_env.engine.chance import random_share
from shengji_env.engine.constants import ACTIONS, BID, CALL, NOTHING, OVER, PLAY, SEATS, SWAP
from shengji_env.engine.moves import apply_pick
from shengji_env.engine.state import State, States, new_picks
from shengji_env.features.layout import Deals, SeatRows
from shengji_env.jit.compiling import array_of, entry, kernel
from shengji_env.jit.memory import Ints, RealRows, copy_into, stack_allocator

from .drawing import Picks, draw, new_odds, sample
from .forks import Forks, plan_fork

HEURISTIC_NOISE = 0.2
FITTED_BEFORE_PLAY = 0.3  # the share of those positions: there are many, and much alike
FINISHED, FULL, NOT_FINITE = range(3)
POSITIONS, PICKS, OPTIONS, FORKS = range(4)  # the counts in `filled`

# What goes with each state.
LANE = np.dtype(
    [("stream", "i8", (1,)), ("deal", "i8"), ("position", "i8"), ("bot_seats", "i1", SEATS)],
    align=True,
)
POSITION = np.dtype([("deal", "i8"), ("seat", "i8"), ("in_play", "?"), ("fitted", "?")], align=True)
Lane = Annotated[Any, from_dtype(LANE)]
Lanes = Annotated[Any, array_of(LANE)]
PositionRecords = Annotated[Any, array_of(POSITION)]

_WINDOW = 2 * TILE  # the most deals that move in a round
_new_flags = stack_allocator(np.bool_, ACTIONS)


@kernel
def _note_position(
    state: State,
    lane: Lane,
    is_baseline: bool,
    filled: Ints,
    positions: PositionRecords,
    deals: Deals,
    seats: SeatRows,
) -> None:
    """A position before a bid serves only that pick, so most need not be described."""
    if lane.position != NOTHING and not is_at_rest(state):
        return
    phase, row = state.table.phase, filled[POSITIONS]
    fitted = phase == PLAY or random_share(lane.stream) < FITTED_BEFORE_PLAY
    if fitted or is_baseline or (phase != BID and phase != SWAP):
        describe_state(state, deals[row], seats[row])
        kept = positions[row]
        kept.deal, kept.seat, kept.in_play, kept.fitted = (
            lane.deal,
            state.seat,
            phase == PLAY,
            fitted,
        )
        lane.position, filled[POSITIONS] = row, row + 1


@kernel
def _noisy_pick(state: State, lane: Lane, picks: Ints, legal: int) -> int:
    scores, logits = new_scores(), new_odds()
    heuristic_scores(state.table, state.seats[state.seat], picks, legal, scores)
    for index in range(legal):
        logits[index] = scores[index] / HEURISTIC_NOISE
    return picks[sample(logits[:legal], lane.stream, new_odds())]


@kernel
def _make_picks(
    waiting: Waiting,
    of_situations: RealRows,
    of_picks: RealRows,
    states: States,
    lanes: Lanes,
    filled: Ints,
    positions: PositionRecords,
    deals: Deals,
    seats: SeatRows,
    picks: Picks,
    situations: RealRows,
    options: RealRows,
    forks: Forks,
    origins: States,
    fork_share: float,
) -> bool:
    """Return whether the logits were finite."""
    is_option = _new_flags()
    for row in range(waiting.rows):
        state, lane = states[waiting.batch_row[row]], lanes[waiting.batch_row[row]]
        first, stop, pick = waiting.first[row], waiting.first[row + 1], picks[filled[PICKS]]
        chosen = draw(waiting.logit[first:stop], lane.stream, False, is_option, pick)
        if chosen == NOTHING:
            return False
        table, fork = state.table, forks[filled[FORKS]]
        if fork_share and table.phase == PLAY:
            pick.weight *= table.plays == 0  # forks alone teach the follows
            situation = of_situations[row]
            if plan_fork(table, waiting, row, situation, of_picks, fork_share, lane.stream, fork):
                fork.deal = lane.deal
                copy_into(origins[filled[FORKS]], state)
                filled[FORKS] += 1
        _note_position(state, lane, pick.weight > 0, filled, positions, deals, seats)
        if pick.weight > 0:
            pick.deal, pick.seat, pick.position = lane.deal, state.seat, lane.position
            pick.is_follow, pick.is_call = state.table.plays > 0, state.table.phase == CALL
            copy_into(situations[filled[PICKS]], of_situations[row])
            filled[PICKS] += 1
            for index in range(first, stop):
                if is_option[index - first]:
                    copy_into(options[filled[OPTIONS]], of_picks[index])
                    filled[OPTIONS] += 1
        apply_pick(state, pick_for(state.table, waiting.action[first + chosen]))
    return True


@entry
def play_out(
    weights: GivenReals,
    layers: Layers,
    chosen: IndexRows,
    work: Tiles,
    of_picks: RealRows,
    aversion: float,
    states: States,
    lanes: Lanes,
    filled: Ints,
    positions: PositionRecords,
    deals: Deals,
    seats: SeatRows,
    picks: Picks,
    situations: RealRows,
    options: RealRows,
    forks: Forks,
    origins: States,
    fork_share: float,
) -> int:
    """Only the first few unfinished deals move, so they stay in the cache and every tile is full.

    After FULL, call it again with longer arrays.
    """
    legal_picks, waiting, first = new_picks(), new_waiting()[0], 0
    while first < len(states):
        if (
            filled[POSITIONS] + _WINDOW > len(positions)
            or filled[PICKS] + TILE > len(picks)
            or filled[OPTIONS] + len(of_picks) > len(options)
            or filled[FORKS] + TILE > len(forks)
        ):
            return FULL
        waiting.rows = waiting.picks = moved = 0
        for row in range(first, len(states)):
            state, lane = states[row], lanes[row]
            legal = 0 if state.table.phase == OVER else choice_ahead(state, legal_picks)
            if legal and lane.bot_seats[state.seat]:
                _note_position(state, lane, False, filled, positions, deals, seats)
                apply_pick(state, _noisy_pick(state, lane, legal_picks, legal))
            elif legal:
                waiting.batch_row[waiting.rows], own = row, state.seats[state.seat]
                add_decision(state.table, own, legal_picks, legal, waiting, work, of_picks)
            elif row == first:
                first += 1
            moved += legal > 0
            if moved == _WINDOW or is_full(waiting):
                break
        score_waiting(weights, layers, chosen, work, of_picks, aversion, waiting)
        kept = filled, positions, deals, seats, picks, situations, options, forks, origins
        if not _make_picks(waiting, work[0], of_picks, states, lanes, *kept, fork_share):
            return NOT_FINITE
    return FINISHED
