"""Replay finished deals with a log, and count what each seat did from its events."""

from typing import Annotated, Any

import numpy as np

from shengji_env.engine import history
from shengji_env.engine.cards import CARD_POINTS, pick_for, slot_of, strength_of, suit_of
from shengji_env.engine.constants import FINISH, OVER, PLAIN_RANKS, PLAY, POINT_UNIT, TRUMPS
from shengji_env.engine.history import LOG, Log, apply_logged, start_log
from shengji_env.engine.moves import legal_picks
from shengji_env.engine.seats import seats_at
from shengji_env.engine.state import UNITS, State, States, Table, new_picks, new_row
from shengji_env.engine.tricks import RUFF
from shengji_env.engine.units import split_units
from shengji_env.jit.compiling import array_of, entry, kernel
from shengji_env.jit.memory import GivenInts, clear, stack_allocator
from shengji_env.knowledge.proofs import picks_must_fail

_NAMES = (
    "games bid dealt undealt swapped buries buried_points calls ace_calls trump_calls first_copy_calls "
    "team_size dealt_alone dealt_with_one dealt_with_two joined joining_tricks throws failed_throws "
    "doomed_throws ruffs fed_own_side fed_other_side last_tricks bottoms bottom_points"
)
COUNTS = np.dtype([(name, "i2") for name in _NAMES.split()])  # of one seat in one game
Counts = Annotated[Any, array_of(COUNTS)]
CountRows = Annotated[Any, array_of(COUNTS, 2)]
Picks = Annotated[Any, array_of(np.int16, 2)]

_new_log = stack_allocator(LOG, 1)
_new_units = stack_allocator(UNITS, 1)


@kernel
def _play_goes_on(log: Log, index: int) -> bool:
    """A play has a row in the log for each of its different cards."""
    return (
        log.events[index + 1, 0] == history.PLAYED and log.move_of[index + 1] == log.move_of[index]
    )


@kernel
def _is_throw(table: Table, log: Log, first: int) -> bool:
    """Of the lead whose first row in the log this is."""
    lead, units, index = new_row(), _new_units()[0], first
    clear(lead)
    while index == first or _play_goes_on(log, index - 1):
        lead[slot_of(table, log.events[index, 2])] = log.events[index, 3]
        index += 1

    split_units(table, lead, units)
    return units.count > 1


@kernel
def _count_events(table: Table, log: Log, counts: Counts) -> None:
    swaps_open, to_lead = False, True
    for index in range(log.count):
        event = log.events[index]
        kind, own, card, copies = event[0], counts[event[1]], event[2], event[3]
        if kind == history.BID_MADE and swaps_open:
            own.swapped = 1
        elif kind == history.BID_MADE:
            own.bid = 1
        elif kind == history.TAKE:
            own.buries += 1
            swaps_open = True
        elif kind == history.BURIED:
            own.buried_points += copies * CARD_POINTS[card]
        elif kind == history.CALLED:
            slot = slot_of(table, card)
            trump = suit_of(table, slot) == TRUMPS
            own.calls += 1
            own.trump_calls += trump
            own.ace_calls += not trump and strength_of(table, slot) == PLAIN_RANKS - 1
            own.first_copy_calls += copies == 1
        elif kind == history.JOINED and log.details[index]:
            own.joined, own.joining_tricks = 1, event[4] + 1
        elif kind == history.WON:
            to_lead = True
        elif to_lead and (kind == history.FAILED or kind == history.PLAYED):
            own.failed_throws += kind == history.FAILED
            own.throws += kind == history.FAILED or _is_throw(table, log, index)
            to_lead = False
        elif kind == history.PLAYED and not _play_goes_on(log, index):
            own.ruffs += log.details[index] >= RUFF


@kernel
def _count_result(state: State, counts: Counts) -> None:
    table = state.table
    side = table.dealer_side.sum()
    for seat in range(seats_at(table)):
        own = counts[seat]
        own.games, own.dealt, own.undealt = 1, seat == table.dealer, seat != table.dealer
        own.team_size = side if table.dealer_side[seat] else seats_at(table) - side
        for taker in range(seats_at(table)):
            if table.dealer_side[taker] != table.dealer_side[seat]:
                own.fed_other_side += POINT_UNIT * table.fed[seat, taker]
            elif taker != seat:
                own.fed_own_side += POINT_UNIT * table.fed[seat, taker]
    dealer, last = counts[table.dealer], counts[table.leader]
    dealer.dealt_alone, dealer.dealt_with_one, dealer.dealt_with_two = (
        side == 1,
        side == 2,
        side == 3,
    )
    last.bottom_points = state.result.points[table.leader] - table.points[table.leader]
    last.last_tricks, last.bottoms = 1, last.bottom_points > 0


@entry
def count_behaviour(
    starts: States, picks: Picks, rows: GivenInts, columns: GivenInts, counts: CountRows
) -> None:
    """Play out each deal in `starts`. Its unforced picks begin at that row and column of `picks`."""
    log, legal = _new_log()[0], new_picks()
    for index in range(len(starts)):
        state, column = starts[index], columns[index]
        start_log(state, log)
        clear(counts[index])
        while state.table.phase != OVER:
            table, own = state.table, state.seats[state.seat]
            forced = legal_picks(table, own, legal) == 1
            pick = legal[0] if forced else pick_for(table, picks[rows[index], column])
            if table.phase == PLAY and pick == FINISH:
                counts[index, state.seat].doomed_throws += picks_must_fail(table, own)
            apply_logged(state, pick, log)
            column += not forced
        _count_events(state.table, log, counts[index])
        _count_result(state, counts[index])
