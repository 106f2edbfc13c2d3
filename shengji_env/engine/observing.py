"""A seat's view to its observation and back, without loss."""

import numpy as np

from ..jit.bits import lowest_bit
from ..jit.compiling import inlined, kernel
from ..jit.memory import Bytes, Ints, clear, copy_into
from .cards import (
    ACTION_AT,
    card_at,
    cards_in,
    lowest_slot,
    points_in,
    slot_of,
    slots_with,
    suit_length,
    suit_of,
)
from .constants import (
    CALL,
    CALLS,
    CARDS,
    DECK_POINTS,
    NOBODY,
    NOTHING,
    POINT_UNIT,
    SEATS,
)
from .house_rules import RulesRecord
from .layout import AllSeeing, ObservationRecord
from .seats import ORDER_FROM, seat_after, seats_at, steps_between
from .state import Own, State, Table
from .tricks import play_power
from .units import split_units


@inlined
def _mark_seat(table: Table, block: Bytes, observer: int, seat: int) -> None:
    if seat != NOBODY:
        block[steps_between(table, observer, seat)] = 1


@kernel
def write_observation(table: Table, own: Own, out: ObservationRecord) -> None:
    me = own.seat
    clear(out)
    out.seat[me] = out.phase[table.phase] = out.level[table.level] = out.trump[table.trump] = 1
    out.turn, out.multiplier = own.turn, table.multiplier
    out.bottom_size, out.hand_size = table.bottom_size, table.hand_size
    copy_into(out.rules, table.rules.code)
    copy_into(out.owed, own.owed)
    _mark_seat(table, out.dealer, me, table.dealer)
    _mark_seat(table, out.first, me, table.first)
    _mark_seat(table, out.round_end, me, table.round_end)
    _mark_seat(table, out.bidder, me, table.bidder)
    _mark_seat(table, out.burier, me, table.burier)
    _mark_seat(table, out.leader, me, table.leader)
    _mark_seat(table, out.winner, me, table.winner)
    if table.bidder != NOBODY:
        out.bid[table.bid_strain] = table.bid_copies
    if table.flipped != NOTHING:
        out.flipped[slot_of(table, table.flipped)] = 1
    for call in range(CALLS):
        if table.call_copy[call]:
            out.calls[call, table.call_slot[call]] = table.call_copy[call]
            out.called_gone[call] = table.gone[table.call_slot[call]]
    if own.first_call_copy:
        out.calls[0, own.first_call_slot] = own.first_call_copy
    copy_into(out.hand, own.hand)
    copy_into(out.picks, own.picks)
    copy_into(out.bottom, own.bottom)
    copy_into(out.passed_on, own.passed_on)
    if table.rules.seats == SEATS:  # a constant lets the compiler unroll the default table's loops
        _write_seats(table, own, SEATS, out)
    else:
        _write_seats(table, own, seats_at(table), out)


@inlined
def _write_seats(table: Table, own: Own, seats: int, out: ObservationRecord) -> None:
    order, all_points = ORDER_FROM[seats, own.seat], table.rules.decks * DECK_POINTS
    for place in range(seats):
        seat = order[place]
        out.levels[place] = table.levels[seat]
        out.has_buried[place] = table.has_buried[seat]
        out.takers[place] = own.takers[seat]
        out.dealer_side[place] = table.dealer_side[seat]
        # A guess at a set position can bring back cards whose points were already taken.
        out.points[place] = min(table.points[seat], all_points) // POINT_UNIT
        for other in range(seats):
            out.fed[place, other] = table.fed[seat, order[other]]
        copy_into(out.bids[place], table.bids[seat])
        copy_into(out.void[place], table.void[seat])
        copy_into(out.no_pair[place], table.no_pair[seat])
        copy_into(out.played[place], table.played[seat])
        copy_into(out.trick[place], table.trick[seat])
        copy_into(out.shown[place], table.shown[seat])


@inlined
def write_mask(table: Table, picks: Ints, count: int, mask: Bytes) -> None:
    clear(mask)
    actions = ACTION_AT[table.level, table.trump]
    for index in range(count):
        mask[actions[np.uint64(picks[index])]] = 1


@kernel
def write_all_seeing(state: State, out: AllSeeing) -> None:
    write_observation(state.table, state.seats[state.seat], out.observation)
    clear(out.hands)
    for place in range(seats_at(state.table)):
        copy_into(out.hands[place], state.seats[seat_after(state.table, state.seat, place)].hand)
    copy_into(out.true_bottom, state.bottom)


@inlined
def _marked(block: Bytes) -> int:
    """Of a block with at most one mark. A sum, since no processor could predict a search."""
    index = NOTHING
    for place in range(len(block)):
        index += (place + 1) * (block[place] != 0)
    return index


@inlined
def _marked_slot(row: Bytes) -> int:
    slots = slots_with(row, 1)
    return lowest_bit(slots) if slots else NOTHING


@inlined
def _marked_seat(table: Table, block: Bytes, observer: int) -> int:
    place = _marked(block)
    return NOBODY if place == NOTHING else seat_after(table, observer, place)


@kernel
def read_trick(table: Table) -> None:
    """Work out again what the engine keeps about the trick in progress."""
    for distance in range(seats_at(table)):
        play = table.trick[seat_after(table, table.leader, distance)]
        if _marked_slot(play) == NOTHING:
            break
        table.plays += 1
        table.trick_points += points_in(table, play)
    lead = table.trick[table.leader]
    table.lead_suit = suit_of(table, lowest_slot(lead))
    table.lead_size = suit_length(table, lead, table.lead_suit)
    split_units(table, lead, table.lead)
    table.power = play_power(table, table.trick[table.winner])


@kernel
def read_fields(seen: ObservationRecord, rules: RulesRecord, table: Table, own: Own) -> None:
    """All but what `read_trick` works out. checking.py calls both, with its checks between."""
    clear(table)
    clear(own)
    me = _marked(seen.seat)
    own.seat, own.turn = me, seen.turn
    table.phase, table.level = _marked(seen.phase), _marked(seen.level)
    table.trump, table.multiplier = _marked(seen.trump), seen.multiplier
    table.bottom_size, table.hand_size = seen.bottom_size, seen.hand_size
    copy_into(table.rules, rules)
    copy_into(own.owed, seen.owed)
    table.dealer = _marked_seat(table, seen.dealer, me)
    table.first = _marked_seat(table, seen.first, me)
    table.round_end = _marked_seat(table, seen.round_end, me)
    table.bidder = _marked_seat(table, seen.bidder, me)
    table.burier = _marked_seat(table, seen.burier, me)
    table.leader = _marked_seat(table, seen.leader, me)
    table.winner = _marked_seat(table, seen.winner, me)
    table.bid_strain = _marked(seen.bid)
    if table.bid_strain != NOTHING:
        table.bid_copies = seen.bid[table.bid_strain]
    flipped = _marked_slot(seen.flipped)
    table.flipped = NOTHING if flipped == NOTHING else card_at(table, flipped)
    for call in range(CALLS):
        slot = _marked_slot(seen.calls[call])
        if slot != NOTHING and table.phase == CALL:
            own.first_call_slot, own.first_call_copy = slot, seen.calls[call, slot]
        elif slot != NOTHING:
            table.call_slot[call], table.call_copy[call] = slot, seen.calls[call, slot]
    copy_into(own.hand, seen.hand)
    copy_into(own.picks, seen.picks)
    copy_into(own.bottom, seen.bottom)
    copy_into(own.passed_on, seen.passed_on)
    own.picked = cards_in(seen.picks)
    seats, order = seats_at(table), ORDER_FROM[seats_at(table), me]
    for place in range(seats):
        seat = order[place]
        table.levels[seat] = seen.levels[place]
        table.has_buried[seat] = seen.has_buried[place]
        own.takers[seat] = seen.takers[place]
        table.dealer_side[seat] = seen.dealer_side[place]
        table.points[seat] = seen.points[place] * POINT_UNIT
        for other in range(seats):
            table.fed[seat, order[other]] = seen.fed[place, other]
        copy_into(table.bids[seat], seen.bids[place])
        copy_into(table.void[seat], seen.void[place])
        copy_into(table.no_pair[seat], seen.no_pair[place])
        copy_into(table.played[seat], seen.played[place])
        copy_into(table.trick[seat], seen.trick[place])
        copy_into(table.shown[seat], seen.shown[place])
    for slot in range(CARDS):
        gone = np.int8(0)
        for place in range(SEATS):
            gone = np.int8(gone + seen.played[place, slot])
        table.gone[slot] = gone
