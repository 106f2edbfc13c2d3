"""The rule-based players on batches of observations."""

import numpy as np

from shengji_env.engine.cards import action_for
from shengji_env.engine.constants import ACTIONS, PASS
from shengji_env.engine.layout import Observations
from shengji_env.engine.moves import legal_picks
from shengji_env.engine.observing import read_observation
from shengji_env.engine.state import Own, Table, new_own, new_picks, new_table
from shengji_env.jit.compiling import entry, kernel
from shengji_env.jit.memory import FloatRows, Ints, stack_allocator

from .baseline import baseline_scores
from .heuristic import heuristic_scores

new_scores = stack_allocator(np.float64, ACTIONS)


@kernel
def choose_pick(table: Table, own: Own, picks: Ints, legal: int, as_baseline: bool) -> int:
    if legal <= 1:
        return picks[0] if legal else PASS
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
def choose(seen: Observations, as_baseline: bool, actions: Ints) -> None:
    table, own, picks = new_table()[0], new_own()[0], new_picks()
    for row in range(len(seen)):
        read_observation(seen[row], table, own)
        legal = legal_picks(table, own, picks)
        actions[row] = action_for(table, choose_pick(table, own, picks, legal, as_baseline))


@entry
def score_actions(seen: Observations, action_scores: FloatRows) -> None:
    """Write the heuristic's score of each legal action, and leave the others."""
    table, own, picks, scores = new_table()[0], new_own()[0], new_picks(), new_scores()
    for row in range(len(seen)):
        read_observation(seen[row], table, own)
        legal = legal_picks(table, own, picks)
        heuristic_scores(table, own, picks, legal, scores)
        for index in range(legal):
            action_scores[row, action_for(table, picks[index])] = scores[index]
