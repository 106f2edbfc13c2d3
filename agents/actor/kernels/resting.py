"""From the rests that were noted to a critic's inputs, and from its values back to the seats."""

import numpy as np

from shengji_env.engine.checking import read_checked_state
from shengji_env.engine.constants import CARDS, NOTHING, SEATS
from shengji_env.engine.layout import AllSeeingRows
from shengji_env.engine.observing import write_all_seeing
from shengji_env.engine.seats import seat_after, seats_at
from shengji_env.engine.state import States, new_own, new_table
from shengji_env.features.critic import describe_for_critic
from shengji_env.features.layout import Deals, MatchRecords, SeatRows
from shengji_env.features.matches import describe_match
from shengji_env.jit.compiling import entry
from shengji_env.jit.memory import (
    BoolRows,
    Doubles,
    GivenInts,
    Ints,
    RealRows,
    clear,
    copy_into,
    stack_allocator,
)

from .advancing import is_at_rest
from .best_picks import state_hash
from .records import Lanes, RestRecords

_new_hands = stack_allocator(np.dtype([("rows", "i1", (SEATS, CARDS))]), 1)
_new_firsts = stack_allocator(np.dtype([("hash", "i8"), ("row", "i8")]), 2**13)


@entry
def share_rests(rests: RestRecords, states: States, deals: Lanes, chosen: Ints, rows: Ints) -> int:
    """List and count the distinct rests, and write each one's row among them.

    Copies of a deal often come to the same rest.
    """
    firsts, count = _new_firsts(), 0
    clear(firsts)
    for index in range(len(rests)):
        hashed = state_hash(states[index], deals[rests[index].deal]) | 1 << 62
        first = firsts[hashed % len(firsts)]
        if first.hash != hashed:
            chosen[count], first.hash, first.row = index, hashed, count
            count += 1
        rows[index] = first.row
    return count


@entry
def describe_resting(
    states: States,
    rows: GivenInts,
    bots: BoolRows,
    deals: Deals,
    seats: SeatRows,
    bot_seats: BoolRows,
    matches: MatchRecords,
    all_seeing: AllSeeingRows,
) -> None:
    """Describe these rows of the states for a critic."""
    hands = _new_hands()[0].rows
    clear(bot_seats)
    for row in range(len(rows)):
        state = states[rows[row]]
        clear(hands)
        for place in range(seats_at(state.table)):
            seat = seat_after(state.table, state.seat, place)
            copy_into(hands[place], state.seats[seat].hand)
            bot_seats[row, place] = bots[row, seat]
        describe_for_critic(state.table, state.seat, hands, state.bottom, deals[row], seats[row])
        if len(matches):
            describe_match(state.table, state.seat, matches[row])
        if len(all_seeing):
            write_all_seeing(state, all_seeing[row])


@entry
def spread_values(rests: RestRecords, rows: GivenInts, found: RealRows, values: RealRows) -> None:
    """`found` counts from the seat to move. A deal's row of `values` has six for each of its rests."""
    for index in range(len(rests)):
        rest = rests[index]
        for place in range(SEATS):
            seat = (rest.seat + place) % rest.seats if place < rest.seats else place
            values[rest.deal, SEATS * rest.order + seat] = found[rows[index], place]


@entry
def weigh_values(values: RealRows, weights: Doubles, weighted: Doubles) -> None:
    """Sum each seat's values. In place of a NaN, the one before counts again."""
    for cell in range(len(weighted)):
        (deal, seat), value, weighted[cell] = divmod(cell, SEATS), np.nan, 0.0
        for order in range(len(weights)):
            found = values[deal, SEATS * order + seat]
            value = value if np.isnan(found) else found
            weighted[cell] += weights[order] * value


@entry
def first_not_at_rest(states: AllSeeingRows) -> int:
    """Return such a row of these checked states, or NOTHING."""
    table, own = new_table()[0], new_own()[0]
    for row in range(len(states)):
        read_checked_state(states[row], table, own)
        if not is_at_rest(table, own):
            return row
    return NOTHING
