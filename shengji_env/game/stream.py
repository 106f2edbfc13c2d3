"""The stream: a deal's public events, by card. A later moment only ever adds rows to it.

A seat's history cannot serve so, since its slots change their meaning with the trump.
"""

from collections.abc import Mapping

import numpy as np

from ..arrays import (
    ArrayLike,
    BadRow,
    Flags,
    Histories,
    Integers,
    Observations,
    Records,
    as_array,
    byte_rows,
)
from ..engine import history
from ..engine.cards import CARD_AT, CARD_POINTS
from ..engine.constants import NOTHING, POINT_UNIT
from ..engine.layout import OBSERVATION_SIZE
from ..observation import block, event_bounds, history_shape, one_observation
from .rules import Rules

KIND, SEAT, CARD, COPIES, TRICK = range(len(history.EVENT_COLUMNS))
_KINDS = np.arange(history.BOTTOM_WON + 1)
_IS_PUBLIC = (_KINDS < history.DEALER_NAMED) & ~np.isin(
    _KINDS, [0, history.RECEIVE, history.BURIED]
)
_BOUNDS = np.maximum(event_bounds(Rules()), event_bounds(Rules(seats=4)))  # of any table


def checked_histories(given: ArrayLike, count: int) -> Histories:
    array = as_array(given, "histories")
    least, columns = history_shape()
    if array.ndim != 3 or array.shape[::2] != (count, columns) or array.shape[1] < least:
        raise ValueError(
            f"histories must have the shape ({count}, {least} or more, {columns}), not {array.shape}"
        )
    size = array.shape[1] * columns
    events = byte_rows(array.reshape(count, size), size, "history").reshape(array.shape)
    if (bad := (events.view(np.uint8) > _BOUNDS).any((1, 2))).any():
        raise BadRow(int(bad.argmax()), "is no history: it is out of its bounds")
    return events


def _packed(events: Histories, kept: Flags) -> Histories:
    counts = kept.sum(1)
    packed = np.zeros((len(events), counts.max(initial=0), events.shape[2]), np.int8)
    packed[np.arange(packed.shape[1]) < counts[:, None]] = events[kept]
    return packed


def _by_card(observations: Observations, events: Histories) -> Histories:
    """In place."""
    cards = CARD_AT[tuple(block(observations, name).argmax(1) for name in ("level", "trump"))]
    events[..., CARD] = np.take_along_axis(cards, events[..., CARD], 1) * (events[..., COPIES] > 0)
    return events


def public_events(observations: ArrayLike, histories: ArrayLike) -> Histories:
    """Return each observer's stream, as `[N, T, 5]`, padded with zeros to the longest."""
    seen = byte_rows(observations, OBSERVATION_SIZE, "observation")
    events = checked_histories(histories, len(seen))
    return _by_card(seen, _packed(events, _IS_PUBLIC.take(events[..., KIND])))


def _logged(logs: Records, deals: Integers, starts: Integers | int) -> tuple[Histories, Flags]:
    counts = logs["count"][deals]
    places = np.reshape(starts, (-1, 1)) + np.arange((counts - starts).max(initial=0))
    events = logs["events"][deals[:, None], np.minimum(places, history.MOST_EVENTS - 1)]
    return events, (places < counts[:, None]) & _IS_PUBLIC.take(events[..., KIND])


def logged_events(
    states: Records, logs: Records, deals: Integers, seats: Integers, starts: Integers | int = 0
) -> Histories:
    """Return the same for these seats of these deals, from these rows of their logs on."""
    events, is_public = _logged(logs, deals, starts)
    at_table = states["table"]["rules"]["seats"][deals]
    events[..., SEAT] = (events[..., SEAT] - seats[:, None]) % at_table[:, None]
    events[..., CARD] *= events[..., COPIES] > 0
    return _packed(events, is_public)


def stream_lengths(logs: Records, deals: Integers) -> Integers:
    return _logged(logs, deals, 0)[1].sum(1)


def log_from(seen: Mapping[str, object] | ArrayLike) -> Records | None:
    """Return a log of an observation's history, if it has one. It lacks what others buried."""
    if not (isinstance(seen, Mapping) and "history" in seen):
        return None
    observation = one_observation(seen)
    events = checked_histories(as_array(seen["history"], "history")[None], 1)
    events = _by_card(observation, _packed(events, events[..., KIND] > 0))[0]
    rules = Rules.decode(block(observation[0], "rules"))
    events = events[: history.MOST_EVENTS]
    events[:, SEAT] = (events[:, SEAT] + block(observation[0], "seat").argmax()) % rules.seats
    kinds, has_cards = events[:, KIND], events[:, COPIES] > 0
    points = (
        (kinds == history.PLAYED) * CARD_POINTS[events[:, CARD]] * events[:, COPIES].astype(int)
    )
    by_trick = np.bincount(events[:, TRICK], points) // POINT_UNIT
    events[~has_cards, CARD] = NOTHING
    # Each event gets a move of its own, since the passes between them are unknown.
    starts = np.diff(events[:, [KIND, SEAT]], axis=0, prepend=NOTHING).any(1)
    moves = ((starts | (kinds == history.BID_MADE)) & (kinds != history.RECEIVE)).cumsum()
    log, count = np.zeros(1, history.LOG), len(events)
    log["count"], log["tricks"], log["moves"] = (
        count,
        (kinds == history.WON).sum(),
        moves.max(initial=1),  # more than `moves_kept`, which marks the moves as unknown
    )
    log["events"][0, :count], log["move_of"][0, :count] = events, moves
    log["details"][0, :count] = np.select(
        [kinds == history.WON, kinds == history.JOINED], [by_trick[events[:, TRICK]], 1], NOTHING
    )
    return log
