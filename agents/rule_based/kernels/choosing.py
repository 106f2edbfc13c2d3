"""The rule-based players on batches of observations."""

import numpy as np

from shengji_env.engine.cards import action_for
from shengji_env.engine.checking import FINE, count_allowed, read_decision
from shengji_env.engine.constants import ACTIONS, NOTHING, PASS
from shengji_env.engine.layout import ObservationRecords
from shengji_env.engine.state import Own, Table, new_own, new_picks, new_table
from shengji_env.jit.compiling import entry, kernel
from shengji_env.jit.memory import GivenByteRows, Ints, RealRows, stack_allocator

from .baseline import baseline_scores
from .heuristic import heuristic_scores

new_scores = stack_allocator(np.float64, ACTIONS)


@kernel
def choose_pick(table: Table, own: Own, picks: Ints, legal: int, as_baseline: bool) -> int:
    if legal == 1:
        return picks[0]
    scores, best = new_scores(), 0
    if as_baseline:
        baseline_scores(table, own, picks, legal, scores)
    else:
        heuristic_scores(table, own, picks, legal, scores)
    for index in range(1, legal):
        if scores[index] > scores[best]:
            best = index
    return picks[best]


@entry
def choose(
    seen: ObservationRecords, masks: GivenByteRows, as_baseline: bool, actions: Ints
) -> tuple[int, int]:
    """Return the first bad row, and its problem."""
    table, own, picks = new_table()[0], new_own()[0], new_picks()
    for row in range(len(seen)):
        if count_allowed(masks[row]) == 0:
            actions[row] = PASS
            continue
        allowed, problem = read_decision(seen[row], masks[row], table, own, picks)
        if problem:
            return row, problem
        actions[row] = action_for(table, choose_pick(table, own, picks, allowed, as_baseline))
    return NOTHING, FINE


@entry
def score_actions(
    seen: ObservationRecords, masks: GivenByteRows, action_scores: RealRows
) -> tuple[int, int]:
    """Write the heuristic's score of each allowed action, and leave the others."""
    table, own, picks, scores = new_table()[0], new_own()[0], new_picks(), new_scores()
    for row in range(len(seen)):
        if count_allowed(masks[row]) == 0:
            continue
        allowed, problem = read_decision(seen[row], masks[row], table, own, picks)
        if problem:
            return row, problem
        heuristic_scores(table, own, picks, allowed, scores)
        for index in range(allowed):
            action_scores[row, action_for(table, picks[index])] = scores[index]
    return NOTHING, FINE
