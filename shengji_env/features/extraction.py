"""Python's way in to the features: checked arrays in, and float32 arrays out."""

import itertools
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from ..arrays import (
    Actions,
    ArrayLike,
    BadRow,
    Floats,
    Integers,
    Rows,
    as_array,
    byte_rows,
    records_in,
)
from ..engine.constants import ACTIONS, SEATS
from ..engine.layout import OBSERVATION_SIZE, STATE_SIZE
from ..observation import as_records, as_state_records, decision_arrays, refuse
from .batches import describe_decisions, describe_matches, describe_states, list_legal
from .layout import (
    ACTION,
    ACTION_FEATURES,
    DEAL,
    DEAL_FEATURES,
    MATCH,
    MATCH_FEATURES,
    SEAT,
    SEAT_FEATURES,
    SITUATION,
    SITUATION_FEATURES,
)

_ROWS_PER_THREAD = 512


class Legal(NamedTuple):
    """A batch's M legal actions in one flat list: row i has those from starts[i] to starts[i + 1]."""

    rows: Rows  # [M]
    actions: Actions  # [M]
    starts: Integers  # [N + 1]

    def argmax(self, scores: ArrayLike) -> Integers:
        """For each row, the index in the flat list of its highest score."""
        values, firsts = as_array(scores, "scores"), self.starts[:-1]
        if values.shape != self.actions.shape:
            raise ValueError(f"scores must have the shape {self.actions.shape}, not {values.shape}")
        if (empty := firsts == self.starts[1:]).any():
            raise BadRow(int(empty.argmax()), "has an empty mask, so it has no best action")
        best = np.maximum.reduceat(values, firsts)
        candidates = np.flatnonzero(~(values < best[self.rows]))
        return candidates[np.searchsorted(candidates, firsts)]


class Features(NamedTuple):
    situation: Floats  # [N, len(SITUATION_FEATURES)]
    action: Floats  # [M, len(ACTION_FEATURES)]
    legal: Legal


class CriticFeatures(NamedTuple):
    deal: Floats  # [N, len(DEAL_FEATURES)]
    seats: Floats  # [N, 6, len(SEAT_FEATURES)], from the seat to move


def legal_actions(masks: ArrayLike) -> Legal:
    allowed = byte_rows(masks, ACTIONS, "mask")
    total = np.count_nonzero(allowed)
    legal = Legal(
        np.empty(total, np.int64), np.empty(total, np.int64), np.empty(len(allowed) + 1, np.int64)
    )
    refuse(list_legal(allowed, *legal), allowed)
    return legal


def _in_parts(
    rows: int, threads: int, describe: Callable[[slice], tuple[int, int]]
) -> tuple[int, int]:
    """Describe all the rows, and return the first bad one with its problem."""
    count = min(threads, rows // _ROWS_PER_THREAD)
    if count <= 1:
        return describe(slice(0, rows))
    edges = itertools.pairwise(rows * part // count for part in range(count + 1))
    parts = list(itertools.starmap(slice, edges))
    with ThreadPoolExecutor(count) as pool:
        found = list(pool.map(describe, parts))
    bad = [
        (part.start + row, problem)
        for part, (row, problem) in zip(parts, found, strict=True)
        if problem
    ]
    return (bad or found)[0]


def action_features(observations: ArrayLike, masks: ArrayLike, threads: int = 1) -> Features:
    """From observations alone, so they hold nothing that the seat may not know."""
    rows, allowed = decision_arrays(observations, masks)
    seen, legal = as_records(rows), legal_actions(allowed)
    situation = np.empty((len(seen), len(SITUATION_FEATURES)), np.float32)
    action = np.empty((len(legal.rows), len(ACTION_FEATURES)), np.float32)
    situations, actions = records_in(situation, SITUATION), records_in(action, ACTION)

    def describe(part: slice) -> tuple[int, int]:
        starts = legal.starts[part.start :]
        return describe_decisions(
            seen[part], allowed[part], starts, legal.actions, situations[part], actions
        )

    refuse(_in_parts(len(seen), threads, describe), rows, allowed)
    return Features(situation, action, legal)


def critic_features(states: ArrayLike, threads: int = 1) -> CriticFeatures:
    """From what `state()` returns. They leave out unfinished picks and an unfinished trick."""
    rows = byte_rows(states, STATE_SIZE, "state")
    records = as_state_records(rows)
    deal = np.empty((len(rows), len(DEAL_FEATURES)), np.float32)
    seats = np.empty((len(rows), SEATS, len(SEAT_FEATURES)), np.float32)
    deals, seat_rows = records_in(deal, DEAL), records_in(seats, SEAT)

    def describe(part: slice) -> tuple[int, int]:
        return describe_states(records[part], deals[part], seat_rows[part])

    refuse(_in_parts(len(rows), threads, describe), rows)
    return CriticFeatures(deal, seats)


def match_features(observations: ArrayLike) -> Floats:
    """[N, len(MATCH_FEATURES)], from observations or from all-seeing states."""
    array = as_array(observations, "observations")
    if array.shape[1:] == (STATE_SIZE,):
        array = array[:, :OBSERVATION_SIZE]
    rows = byte_rows(array, OBSERVATION_SIZE, "observation")
    match = np.empty((len(rows), len(MATCH_FEATURES)), np.float32)
    refuse(describe_matches(as_records(rows), records_in(match, MATCH)), rows)
    return match
