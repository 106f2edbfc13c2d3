"""A deal's events in order. Only callers that ask for a history run this code."""

from typing import Annotated, Any

import numpy as np
from numba import from_dtype

from ..jit.compiling import array_of, entry, inlined, kernel
from ..jit.memory import ByteRows, Bytes, GivenInts, clear, copy_into
from .cards import card_at, pick_for, slot_of, split_pick, steps_between
from .constants import BID, BURY, CALL, CALLS, CARDS, FINISH, NOBODY, NOTHING, SWAP
from .moves import apply_pick
from .state import State, States, Table, new_row

EVENT_KINDS = (
    "padding",
    "bid",
    "flip",
    "take",
    "receive",
    "bury",
    "call",
    "play",
    "fail",
    "join",
    "win",
)
_, BID_MADE, FLIP, TAKE, RECEIVE, BURIED, CALLED, PLAYED, FAILED, JOINED, WON = range(
    len(EVENT_KINDS)
)
EVENT_COLUMNS = ("kind", "seat", "card", "copies", "trick")

# No deal has more: 20 bids, a flip, 21 buries of 13 events, 2 calls, 210 cards played,
# 476 cards in failed throws, 2 joins and 35 tricks make 1,019.
MOST_EVENTS = 1024

LOG = np.dtype(
    [("count", "i2"), ("tricks", "i2"), ("events", "i1", (MOST_EVENTS, len(EVENT_COLUMNS)))]
)
Log = Annotated[Any, from_dtype(LOG)]
Logs = Annotated[Any, array_of(LOG)]
Histories = Annotated[Any, array_of(np.int8, 3)]


@kernel
def _note(log: Log, kind: int, seat: int, card: int, copies: int) -> None:
    event = log.events[log.count]
    event[0], event[1], event[2], event[3], event[4] = kind, seat, card, copies, log.tricks
    log.count += 1


@kernel
def _note_row(log: Log, table: Table, kind: int, seat: int, row: Bytes) -> None:
    """In slot order, so that a move's spelling leaves no trace."""
    for slot in range(CARDS):
        if row[slot]:
            _note(log, kind, seat, card_at(table, slot), row[slot])


@kernel
def _note_taking(log: Log, state: State, bottom_cards: Bytes) -> None:
    table = state.table
    if table.flipped != NOTHING and not table.has_buried[table.dealer]:
        _note(log, FLIP, table.dealer, table.flipped, 1)
    _note(log, TAKE, state.seat, NOTHING, 0)
    for card in range(CARDS):
        if bottom_cards[card]:
            _note(log, RECEIVE, state.seat, card, bottom_cards[card])


@inlined
def _dealt_bottom(state: State, bottom_cards: Bytes) -> None:
    for card in state.deck[-state.table.bottom_size :]:
        bottom_cards[card] += 1


@kernel
def _log_bid(state: State, pick: int, log: Log) -> None:
    table, bottom_cards = state.table, new_row()
    clear(bottom_cards)
    if table.phase == BID:
        _dealt_bottom(state, bottom_cards)
    else:
        for slot in range(CARDS):
            bottom_cards[card_at(table, slot)] = state.bottom[slot]
    if pick != FINISH:
        slot, copies = split_pick(pick)
        _note(log, BID_MADE, state.seat, card_at(table, slot), copies)
    apply_pick(state, pick)
    if table.phase == BURY:
        _note_taking(log, state, bottom_cards)


@kernel
def apply_logged(state: State, pick: int, log: Log) -> None:
    table, seat, phase = state.table, int(state.seat), int(state.table.phase)
    if phase == BID or phase == SWAP:
        _log_bid(state, pick, log)
        return
    move = new_row()
    copy_into(move, state.seats[seat].picks)
    if pick != FINISH:
        slot, copies = split_pick(pick)
        move[slot] += copies
    had_joined = table.dealer_side[seat]
    if not apply_pick(state, pick):
        return
    if phase == BURY:
        _note_row(log, table, BURIED, seat, move)
    elif phase == CALL:
        for call in range(CALLS):
            _note(log, CALLED, seat, card_at(table, table.call_slot[call]), table.call_copy[call])
    else:
        if pick == FINISH and move.sum() > table.lead_size:
            _note_row(log, table, FAILED, seat, move)
            copy_into(move, table.trick[seat])
        _note_row(log, table, PLAYED, seat, move)
        if table.dealer_side[seat] and not had_joined:
            _note(log, JOINED, seat, NOTHING, 0)
        if table.winner == NOBODY:
            _note(log, WON, table.leader, NOTHING, 0)
            log.tricks += 1


@kernel
def start_log(state: State, log: Log) -> None:
    """For a deal that has just started. If nobody could bid, the dealer already has the bottom."""
    log.count = log.tricks = 0
    if state.table.phase == BURY:
        bottom_cards = new_row()
        clear(bottom_cards)
        _dealt_bottom(state, bottom_cards)
        _note_taking(log, state, bottom_cards)


@kernel
def write_history(table: Table, log: Log, observer: int, out: ByteRows) -> None:
    """The events that one seat has seen, with relative seats, and slots for cards."""
    clear(out)
    count = 0
    for index in range(log.count):
        event = log.events[index]
        if event[1] == observer or (event[0] != RECEIVE and event[0] != BURIED):
            copy_into(out[count], event)
            out[count, 1] = steps_between(observer, event[1])
            out[count, 2] = 0 if event[2] == NOTHING else slot_of(table, event[2])
            count += 1


@entry
def replay_log(states: States, actions: GivenInts, logs: Logs, from_deck: bool) -> None:
    """Play legal actions from the start of a deal, and log them."""
    if from_deck:
        start_log(states[0], logs[0])
    for action in actions:
        apply_logged(states[0], pick_for(states[0].table, action), logs[0])


@entry
def observe_history(states: States, logs: Logs, seat: int, out: ByteRows) -> None:
    write_history(states[0].table, logs[0], seat, out)
