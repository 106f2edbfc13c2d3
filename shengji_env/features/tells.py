"""What the other seats' bids and plays give away about their hands."""

from ..engine.cards import (
    card_at,
    points_in,
    points_of,
    slots_held,
    slots_of,
    strength_of,
    suit_length,
    suit_of,
)
from ..engine.constants import CALLS, CARDS, LEVEL_SLOT, NO_TRUMP, PLAIN_RANKS, RANKS, TRUMPS
from ..engine.friends import copies_until_call
from ..engine.seats import seat_after, seats_at
from ..engine.state import Own, Table
from ..jit.bits import lowest_bit
from ..jit.compiling import inlined
from ..jit.memory import Bytes, Reals
from .layout import Situation


@inlined
def _bid_in_suit(table: Table, seat: int, suit: int) -> float:
    if suit == TRUMPS:
        return table.bids[seat, table.trump] / 2 if table.trump != NO_TRUMP else 0.0
    return table.bids[seat, card_at(table, suit * PLAIN_RANKS) // RANKS] / 2


@inlined
def read_suit(table: Table, me: int, suit: int, bids: Reals, cards: Reals, weakest: Reals) -> None:
    """A seat that follows with high cards is often short. The rows must be clear."""
    start, stop = slots_of(table, suit)
    for place in range(seats_at(table) - 1 if start < stop else 0):
        seat = seat_after(table, me, place + 1)
        bids[place], played = _bid_in_suit(table, seat, suit), table.played[seat]
        slots = slots_held(table, played, suit, 1)
        if slots:
            weakest[place] = (1 + strength_of(table, lowest_bit(slots))) / 8
            cards[place] = suit_length(table, played, suit) / 6


@inlined
def _points_in_suit(table: Table, cards: Bytes, suit: int) -> int:
    points, slots = 0, slots_held(table, cards, suit, 1)
    while slots:
        slot, slots = lowest_bit(slots), slots & (slots - 1)
        points += cards[slot] * points_of(table, slot)
    return points


@inlined
def describe_tells(table: Table, own: Own, out: Situation) -> None:
    out.has_buried = table.has_buried[own.seat]
    for place in range(seats_at(table) - 1):
        seat = seat_after(table, own.seat, place + 1)
        played, top_trumps = table.played[seat], 0
        for slot in range(LEVEL_SLOT, CARDS):
            top_trumps += played[slot]
        out.seat_top_trumps_played[place] = top_trumps / 3
        out.seat_has_buried[place] = table.has_buried[seat]
        out.seat_bid_trump[place] = _bid_in_suit(table, seat, TRUMPS)
        for call in range(CALLS):
            if copies_until_call(table, call) > 0:
                passed = suit_length(table, played, suit_of(table, table.call_slot[call]))
                out.seat_passed_call[place] += min(3, passed) / 3
        if table.plays:
            out.seat_trick_points[place] = points_in(table, table.trick[seat]) / 10
            out.seat_led_points[place] = _points_in_suit(table, played, table.lead_suit) / 20
    if table.plays:
        read_suit(
            table,
            own.seat,
            table.lead_suit,
            out.seat_bid_led,
            out.seat_led_played,
            out.seat_led_weakest,
        )
