"""The rule-based players on batches of observations, and of whole deals."""

import numpy as np

from shengji_env.engine.batch import play_to_choice
from shengji_env.engine.cards import action_for
from shengji_env.engine.checking import FINE, count_allowed, read_decision
from shengji_env.engine.constants import ACTIONS, NOTHING, PASS
from shengji_env.engine.history import Logs
from shengji_env.engine.layout import ObservationRecords
from shengji_env.engine.state import Own, States, Table, new_own, new_picks, new_table
from shengji_env.jit.compiling import entry, kernel
from shengji_env.jit.memory import (
    Doubles,
    GivenByteRows,
    GivenInts,
    Ints,
    RealRows,
    stack_allocator,
)

from .baseline import baseline_scores
from .heuristic import heuristic_scores

new_scores = stack_allocator(np.float64, ACTIONS)


@kernel
def choose_pick(
    table: Table, own: Own, picks: Ints, legal: int, as_baseline: bool, scores: Doubles
) -> int:
    """Score the picks, and return the first best."""
    if as_baseline:
        baseline_scores(table, own, picks, legal, scores)
    else:
        heuristic_scores(table, own, picks, legal, scores)
    best = 0
    for index in range(1, legal):
        best = index if scores[index] > scores[best] else best
    return picks[best]


@entry
def choose(
    seen: ObservationRecords, masks: GivenByteRows, as_baseline: bool, actions: Ints, out: RealRows
) -> tuple[int, int]:
    """Return the first bad row, and its problem. Unless it is empty, `out` gets the actions' scores."""
    table, own, picks, scores = new_table()[0], new_own()[0], new_picks(), new_scores()
    for row in range(len(seen)):
        if count_allowed(masks[row]) == 0:
            actions[row] = PASS
            continue
        allowed, problem = read_decision(seen[row], masks[row], table, own, picks)
        if problem:
            return row, problem
        pick = choose_pick(table, own, picks, allowed, as_baseline, scores)
        actions[row] = action_for(table, pick)
        for index in range(allowed if len(out) else 0):
            out[row, action_for(table, picks[index])] = scores[index]
    return NOTHING, FINE


@entry
def play_until(states: States, logs: Logs, seats: GivenInts, as_baseline: bool) -> None:
    """Play each deal until it ends, or that row's seat has a choice."""
    picks, scores = new_picks(), new_scores()
    for row in range(len(states)):
        state, pick = states[row], NOTHING
        while True:
            legal = play_to_choice(states, logs, row, pick, picks)
            if not legal or state.seat == seats[row]:
                break
            own = state.seats[state.seat]
            pick = choose_pick(state.table, own, picks, legal, as_baseline, scores)
