"""Ready-made network inputs: the situation, each legal action, and the all-seeing state."""

import itertools
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np

from ..engine.constants import ACTIONS, SEATS
from ..engine.layout import ALL_SEEING
from ..observation import as_records, checked_states
from .batches import describe_decisions, describe_states, list_legal
from .layout import ACTION, DEAL, FEATURES_VERSION, SEAT, SITUATION

__all__ = [
    "ACTION_FEATURES",
    "DEAL_FEATURES",
    "FEATURES_VERSION",
    "SEAT_FEATURES",
    "SITUATION_FEATURES",
    "CriticFeatures",
    "Features",
    "Legal",
    "action_features",
    "critic_features",
    "legal_actions",
]


def _column_names(record: Any) -> tuple[str, ...]:
    return tuple(
        f"{name}.{index}" if record[name].shape else name
        for name in record.names
        for index in range(record[name].itemsize // 4)
    )


SITUATION_FEATURES = _column_names(SITUATION)
ACTION_FEATURES = _column_names(ACTION)
DEAL_FEATURES = _column_names(DEAL)
SEAT_FEATURES = _column_names(SEAT)
_ROWS_PER_THREAD = 512


class Legal(NamedTuple):
    """A batch's M legal actions in one flat list: row i has those from starts[i] to starts[i + 1]."""

    rows: Any  # int64[M]
    actions: Any  # int64[M]
    starts: Any  # int64[N + 1]

    def argmax(self, scores: Any) -> Any:
        """For each row, the index in the flat list of its highest score. No row may be empty."""
        best = np.maximum.reduceat(scores, self.starts[:-1])
        candidates = np.flatnonzero(~(scores < best[self.rows]))
        return candidates[np.searchsorted(candidates, self.starts[:-1])]


class Features(NamedTuple):
    situation: Any  # float32[N, len(SITUATION_FEATURES)]
    action: Any  # float32[M, len(ACTION_FEATURES)]
    legal: Legal


class CriticFeatures(NamedTuple):
    deal: Any  # float32[N, len(DEAL_FEATURES)]
    seats: Any  # float32[N, 6, len(SEAT_FEATURES)], from the seat to move


def legal_actions(masks: Any) -> Legal:
    masks = np.ascontiguousarray(masks, np.int8)
    if masks.ndim != 2 or masks.shape[1] != ACTIONS:
        raise ValueError(f"masks must have the shape (N, {ACTIONS}), not {masks.shape}")
    total = np.count_nonzero(masks)
    legal = Legal(
        np.empty(total, np.int64), np.empty(total, np.int64), np.empty(len(masks) + 1, np.int64)
    )
    list_legal(masks, *legal)
    return legal


def _in_parts(rows: int, threads: int, describe: Callable[[int, int], None]) -> None:
    parts = min(threads, rows // _ROWS_PER_THREAD)
    if parts <= 1:
        describe(0, rows)
        return
    with ThreadPoolExecutor(parts) as pool:
        edges = itertools.pairwise(rows * part // parts for part in range(parts + 1))
        for job in [pool.submit(describe, *edge) for edge in edges]:
            job.result()


def action_features(observations: Any, masks: Any, threads: int = 1) -> Features:
    """From observations alone, so they hold nothing that the seat may not know."""
    seen, legal = as_records(observations), legal_actions(masks)
    if len(masks) != len(seen):
        raise ValueError(f"there are {len(seen)} observations but {len(masks)} masks")
    situation = np.empty((len(seen), len(SITUATION_FEATURES)), np.float32)
    action = np.empty((len(legal.rows), len(ACTION_FEATURES)), np.float32)
    situations, actions = situation.view(SITUATION)[:, 0], action.view(ACTION)[:, 0]

    def describe(start: int, stop: int) -> None:
        describe_decisions(
            seen[start:stop], legal.starts[start:], legal.actions, situations[start:stop], actions
        )

    _in_parts(len(seen), threads, describe)
    return Features(situation, action, legal)


def critic_features(states: Any, threads: int = 1) -> CriticFeatures:
    """From what `state()` returns. They leave out unfinished picks and an unfinished trick."""
    records = checked_states(states).view(ALL_SEEING)[:, 0]
    deal = np.empty((len(records), len(DEAL_FEATURES)), np.float32)
    seats = np.empty((len(records), SEATS, len(SEAT_FEATURES)), np.float32)
    deals, seat_rows = deal.view(DEAL)[..., 0], seats.view(SEAT)[..., 0]

    def describe(start: int, stop: int) -> None:
        describe_states(records[start:stop], deals[start:stop], seat_rows[start:stop])

    _in_parts(len(records), threads, describe)
    return CriticFeatures(deal, seats)
