"""A deal's log: the one account of what happened, behind moves, events and the history array."""

import functools
from typing import Annotated, Any

import numpy as np
from numba import from_dtype

from ..jit.compiling import array_of, entry, inlined, kernel
from ..jit.memory import ByteRows, Bytes, clear, copy_into
from .bidding import cards_to_deal
from .cards import action_for, card_at, cards_in, slot_of, split_pick
from .constants import (
    BID,
    BURY,
    CALL,
    CALLS,
    CARDS,
    DECK_SIZE,
    DECKS,
    FEWEST_SEATS,
    FINISH,
    LONGEST_SUIT,
    NOBODY,
    NOTHING,
    OVER,
    POINT_UNIT,
    PRINTED_SUITS,
    SEATS,
    STRAINS,
    SWAP,
)
from .friends import brings_friend, has_unplayed_call
from .house_rules import sizes_for
from .moves import apply_pick
from .seats import steps_between
from .state import State, States, Table, new_row
from .tricks import LINE, play_power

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
# These are in the log, but in no seat's history.
DEALER_NAMED, BURIER_JOINED, BOTTOM_WON = range(len(EVENT_KINDS), len(EVENT_KINDS) + 3)
EVENT_COLUMNS = ("kind", "seat", "card", "copies", "trick")


@functools.cache
def history_rows(seats: int, decks: int) -> int:
    """No deal at such a table has more events. Most tables share the default one's 1,024."""
    sizes, bids = sizes_for(seats, decks), PRINTED_SUITS * decks + 2 * max(1, decks - 2)
    hand, buries = sizes["hand_size"], (bids + 1) * (1 + 2 * sizes["bottom_size"])
    in_failed_throws = sum(min(cards, LONGEST_SUIT) for cards in range(2, hand + 1))
    rest = 1 + 2 * CALLS + 3  # a flip, the calls, the joins, and the three kinds above
    return max(1024, bids + buries + seats * hand + in_failed_throws + hand + rest)


MOST_EVENTS = history_rows(FEWEST_SEATS, DECKS)
_MOST_PASSES = DECK_SIZE + SEATS * (STRAINS * DECKS + 3)  # after each card, and round each bid
MOST_MOVES, MOST_PICKS = _MOST_PASSES + DECK_SIZE + 2 * STRAINS * DECKS, _MOST_PASSES + MOST_EVENTS

# A finished move. Its picks are the log's `actions` from the move before's `end` to its own.
MOVE = np.dtype([("end", "i2"), ("seat", "i1"), ("phase", "i1"), ("trump", "i1")], align=True)
LOG = np.dtype(
    [
        ("count", "i2"),
        ("tricks", "i2"),
        ("moves", "i2"),
        ("picks_kept", "i2"),  # these two begin at 0 in a log that was rebuilt from a history
        ("moves_kept", "i2"),
        ("made", MOVE, MOST_MOVES),
        ("move_of", "i2", MOST_EVENTS),  # the moves made by then
        ("events", "i1", (MOST_EVENTS, len(EVENT_COLUMNS))),
        # On a play's last row, its line if it went ahead (see tricks.py), or else NOTHING. On a
        # join, whether it played a called copy. On a win, the points in POINT_UNITs.
        ("details", "i1", MOST_EVENTS),
        ("actions", "u1", MOST_PICKS),
    ],
    align=True,
)
Log = Annotated[Any, from_dtype(LOG)]
Logs = Annotated[Any, array_of(LOG)]
HistoryRows = Annotated[Any, array_of(np.int8, 3)]


@kernel
def _note(log: Log, kind: int, seat: int, card: int, copies: int) -> None:
    log.count = min(log.count, MOST_EVENTS - 1)  # only one begun from a false history can be full
    event = log.events[log.count]
    event[0], event[1], event[2], event[3], event[4] = kind, seat, card, copies, log.tricks
    log.move_of[log.count] = log.moves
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
    for card in state.deck[cards_to_deal(state.table) : state.table.rules.decks * CARDS]:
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
    log.moves += 1
    if pick != FINISH:
        slot, copies = split_pick(pick)
        _note(log, BID_MADE, state.seat, card_at(table, slot), copies)
    contested = table.dealer == NOBODY
    apply_pick(state, pick)
    if contested and table.dealer != NOBODY:
        _note(log, DEALER_NAMED, table.dealer, NOTHING, 0)
    if table.phase == BURY:
        _note_taking(log, state, bottom_cards)


@inlined
def _add_detail(log: Log, detail: int) -> None:
    log.details[log.count - 1] = detail


@kernel
def _log_play(state: State, pick: int, move: Bytes, log: Log) -> bool:
    table, seat = state.table, int(state.seat)
    had_joined, points_before, line = table.dealer_side[seat], table.points.sum(), NOTHING
    answers = brings_friend(table, move)
    # The last play of a trick is swept up as it is made, so a follow is weighed beforehand.
    if table.plays and cards_in(move) == table.lead_size:
        power = play_power(table, move)
        line = power // LINE if power > table.power else NOTHING
    if not apply_pick(state, pick):
        return False
    log.moves += 1
    if pick == FINISH:
        line = table.power // LINE
        if cards_in(move) > table.lead_size:
            _note_row(log, table, FAILED, seat, move)
            copy_into(move, table.trick[seat])
    _note_row(log, table, PLAYED, seat, move)
    _add_detail(log, line)
    if table.dealer_side[seat] and not had_joined:
        _note(log, JOINED, seat, NOTHING, 0)
        _add_detail(log, answers)
    if table.winner == NOBODY:
        _note(log, WON, table.leader, NOTHING, 0)
        _add_detail(log, (table.points.sum() - points_before) // POINT_UNIT)
        log.tricks += 1
    if table.phase == OVER:
        _note(log, BOTTOM_WON, table.leader, NOTHING, 0)
        if has_unplayed_call(table):
            _note(log, BURIER_JOINED, table.burier, NOTHING, 0)
    return True


@inlined
def _log_events(state: State, pick: int, log: Log) -> bool:
    table, seat, phase = state.table, int(state.seat), int(state.table.phase)
    if phase == BID or phase == SWAP:
        _log_bid(state, pick, log)
        return True
    move = new_row()
    copy_into(move, state.seats[seat].picks)
    if pick != FINISH:
        slot, copies = split_pick(pick)
        move[slot] += copies
    if phase != BURY and phase != CALL:
        return _log_play(state, pick, move, log)
    if not apply_pick(state, pick):
        return False
    log.moves += 1
    if phase == BURY:
        _note_row(log, table, BURIED, seat, move)
    for call in range(table.rules.calls if phase == CALL else 0):
        _note(log, CALLED, seat, card_at(table, table.call_slot[call]), table.call_copy[call])
    return True


@kernel
def apply_logged(state: State, pick: int, log: Log) -> bool:
    """As `apply_pick`."""
    move = log.made[min(log.moves_kept, MOST_MOVES - 1)]
    move.seat, move.phase = state.seat, state.table.phase
    log.actions[min(log.picks_kept, MOST_PICKS - 1)] = action_for(state.table, pick)
    log.picks_kept += 1
    if not _log_events(state, pick, log):
        return False
    move.end, move.trump = log.picks_kept, state.table.trump
    log.moves_kept += 1
    return True


@inlined
def forget_unfinished(log: Log) -> None:
    log.picks_kept = log.made[min(log.moves_kept, MOST_MOVES) - 1].end if log.moves_kept else 0


@inlined
def apply_in_row(states: States, logs: Logs, row: int, pick: int) -> None:
    """Apply a pick to one of many deals. `logs` is empty if they keep none."""
    if len(logs):
        apply_logged(states[row], pick, logs[row])
    else:
        apply_pick(states[row], pick)


@kernel
def start_log(state: State, log: Log) -> None:
    """For a deal that has just started. If nobody could bid, the dealer already has the bottom."""
    log.count = log.tricks = log.moves = log.picks_kept = log.moves_kept = 0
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
        private = event[0] == RECEIVE or event[0] == BURIED
        if event[0] < DEALER_NAMED and (event[1] == observer or not private) and count < len(out):
            copy_into(out[count], event)
            out[count, 1] = steps_between(table, observer, event[1])
            out[count, 2] = 0 if event[2] == NOTHING else slot_of(table, event[2])
            count += 1


@entry
def open_log(states: States, logs: Logs) -> None:
    start_log(states[0], logs[0])


@entry
def observe_history(states: States, logs: Logs, seat: int, out: ByteRows) -> None:
    write_history(states[0].table, logs[0], seat, out)
