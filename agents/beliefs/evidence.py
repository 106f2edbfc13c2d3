"""The belief network's inputs, from observations alone.

The 54 slots are cut into five *runs* of 12: four of plain cards, and one of level cards and jokers,
padded. A *cell* is one run in one place: a seat, counted from the observer, or the bottom.
"""

from collections.abc import Sequence
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from shengji_env import SEATS, block
from shengji_env.arrays import Array, Floats, Integers, Observations
from shengji_env.knowledge.guessing import hidden_cards
from shengji_env.observation import rule_values, slot_cards

RUNS, RUN, SLOTS, PLACES = 5, 12, 54, SEATS + 1
_NO_TRUMP = 4

Numbers = TypeVar("Numbers")  # NumPy's arrays, or PyTorch's tensors


class Evidence(NamedTuple, Generic[Numbers]):
    cells: Numbers  # [N, 7, 5, ...]
    runs: Numbers  # [N, 5, ...]
    places: Numbers  # [N, 7, ...]
    # The limits that `HIDDEN` sets, with an eighth place for cards that are not dealt
    certain: Numbers
    room: Numbers
    copies: Numbers
    allowed: Numbers


def _in_runs(cards: Array) -> Floats:
    runs = np.zeros((*cards.shape[:-1], RUNS * RUN), np.float32)
    runs[..., :SLOTS] = cards
    return runs.reshape(*cards.shape[:-1], RUNS, RUN)


def _joined(parts: Sequence[Array], axes: int, rows: int | None = None) -> Floats:
    """A part with only the leading `axes` is one column. Any further `rows` of axis 1 are zeros."""
    columns = [each if each.ndim > axes else each[..., None] for each in parts]
    count, given, *others = *columns[0].shape[:-1], sum(each.shape[-1] for each in columns)
    joined = np.zeros((count, rows or given, *others), np.float32)
    np.concatenate(columns, -1, out=joined[:, :given], casting="unsafe")
    return joined


def _median(counts: Floats, seats: Integers) -> Floats:
    """Over the seats that each table has. The missing ones' zeros sort first."""
    middle = SEATS - 1 - np.stack([seats // 2, (seats - 1) // 2], 1)
    return np.take_along_axis(np.sort(counts, 1), middle[..., None], 1).mean(1, keepdims=True)


def _cells(seen: Observations, is_trump: Array, printed_suits: Integers) -> Floats:
    played, trick = (_in_runs(block(seen, name)) for name in ("played", "trick"))
    seats = rule_values(seen, "seats")
    suits = np.where(is_trump, 4, np.arange(RUNS))[:, None]
    void, no_pair = (
        np.take_along_axis(block(seen, name), suits, 2) for name in ("void", "no_pair")
    )
    bids, printed = block(seen, "bids"), printed_suits[:, None, : (RUNS - 1) * RUN : RUN]
    bid = np.dstack([np.take_along_axis(bids, printed, 2), bids[..., 4:].max(2)])
    ones = np.ones(RUN, np.float32)  # a product is far quicker than a sum over so short an axis
    count, in_trick, leaders = played @ ones, trick @ ones, block(seen, "leader")[..., None]
    led = (leaders * in_trick).sum(1, keepdims=True) * in_trick.any(2, keepdims=True)
    parts: list[Array] = [
        played,
        trick,
        _in_runs(block(seen, "shown")),
        void,
        no_pair,
        bid / 2,
        bid > 0,
    ]
    parts += [count / 4, count == 0, (count - _median(count, seats)) / 2, led / 2]
    return _joined(parts, 3, PLACES)


def _runs(seen: Observations, unseen: Floats, is_trump: Array, points: Integers) -> Floats:
    calls, gone = block(seen, "calls"), block(seen, "called_gone")[..., None]
    waits = np.maximum(0, calls - gone)
    rows: list[Array] = [
        unseen / 2,
        block(seen, "hand") + block(seen, "picks"),
        block(seen, "bottom"),
    ]
    rows += [block(seen, "passed_on"), (waits == 1).sum(1), (waits > 1).sum(1), calls.max(1) > 0]
    rows += [points / 10]
    parts = [_in_runs(each) for each in rows]
    is_top = np.broadcast_to(np.arange(RUNS) == RUNS - 1, is_trump.shape)
    return _joined([*parts, parts[0].sum(2) / 12, is_trump, is_top], 2)


def _places(seen: Observations) -> Floats:
    marks = "dealer bidder burier has_buried takers dealer_side leader winner first"
    parts: list[Array] = [block(seen, name) for name in marks.split()]
    fed, side = block(seen, "fed") / 8, block(seen, "dealer_side")[:, None]
    to_others = fed * (1 - np.eye(SEATS, dtype=np.float32))
    parts += [
        block(seen, "points") / 16,
        (to_others * side).sum(2),
        (to_others * (1 - side)).sum(2),
    ]
    parts += [(to_others * block(seen, "dealer")[:, None]).sum(2), fed.diagonal(0, 1, 2)]
    parts += [block(seen, "bids").max(2) / 2]
    size = block(seen, "hand_size")
    of_deal: list[Array] = [
        block(seen, "phase"),
        size / 35,
        4 / (2 + size),
        block(seen, "trump")[:, _NO_TRUMP],
    ]
    deal = _joined([*of_deal, block(seen, "bid").max(1) / 2], 1)[:, None].repeat(PLACES, 1)
    which = np.broadcast_to(np.eye(PLACES), (len(seen), PLACES, PLACES))
    return _joined([_joined(parts, 2, PLACES), deal, which], 2)


def evidence_in(seen: Observations) -> Evidence[Floats]:
    hidden = hidden_cards(seen)
    limits = [hidden[name].astype(np.float32) for name in ("certain", "room", "copies", "allowed")]
    unseen = limits[0].sum(1) + limits[2].sum(1)
    printed_suits, points = slot_cards(seen)
    is_trump = np.arange(RUNS) >= 3 + block(seen, "trump")[:, _NO_TRUMP, None]
    return Evidence(
        _cells(seen, is_trump, printed_suits),
        _runs(seen, unseen, is_trump, points),
        _places(seen),
        *limits,
    )
