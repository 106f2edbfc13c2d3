"""Card counting: what a careful player works out from its view before it chooses."""

from typing import Annotated, Any

import numpy as np
from numba import from_dtype

from ..engine.cards import slot_of, slots_of, strength_of, suit_length, suit_of
from ..engine.constants import (
    CALLS,
    CARDS,
    LEVEL_SLOT,
    PRINTED_SUITS,
    RANKS,
    SEATS,
    SUITS,
    TRUMPS,
)
from ..engine.friends import copies_until_call
from ..engine.restoring import bottom_is_hidden, cards_held
from ..engine.seats import seats_at
from ..engine.state import Own, Table
from ..jit.compiling import inlined, kernel
from ..jit.memory import stack_allocator

COUNT = np.dtype(
    [
        ("share", "f8", (SEATS, SUITS)),  # the chance that a given unseen card of a suit is there
        ("void_chance", "f8", (SEATS, SUITS)),
        ("side", "f8", SEATS),  # the chance of ending on the dealer's side
        ("ally", "f8", SEATS),  # the chance of ending on the counter's side
        ("length", "i8", SUITS),  # of the hand, less the picks
        ("unseen_length", "i8", SUITS),
        ("hand_size", "i8"),
        ("unseen", "i1", CARDS),
    ],
    align=True,
)
Count = Annotated[Any, from_dtype(COUNT)]
new_count = stack_allocator(COUNT, 1)


@inlined
def count_cards(table: Table, own: Own, count: Count) -> None:
    """Fill in the lengths and the unseen cards."""
    for slot in range(CARDS):
        seen = table.gone[slot] + own.hand[slot] + own.picks[slot] + own.bottom[slot]
        count.unseen[slot] = table.rules.decks - seen
    count.hand_size = 0
    for suit in range(SUITS):
        count.length[suit] = suit_length(table, own.hand, suit)
        count.unseen_length[suit] = suit_length(table, count.unseen, suit)
        count.hand_size += count.length[suit]


@inlined
def estimate_suit(table: Table, own: Own, count: Count, suit: int) -> None:
    """Spread a suit's unseen cards evenly over the places that can still hold them."""
    room = 0.01 + (table.bottom_size if bottom_is_hidden(table, own) else 0)
    for seat in range(seats_at(table)):
        open_to_it = seat != own.seat and not table.void[seat, suit]
        count.share[seat, suit] = cards_held(table, own, seat) if open_to_it else 0
        room += count.share[seat, suit]
    for seat in range(seats_at(table)):
        count.share[seat, suit] /= room
        count.void_chance[seat, suit] = (1.0 - count.share[seat, suit]) ** count.unseen_length[suit]


@inlined
def estimate_sides(table: Table, own: Own, count: Count) -> None:
    for seat in range(seats_at(table)):
        count.side[seat] = table.dealer_side[seat]
    for call in range(CALLS):
        slot, wait = table.call_slot[call], copies_until_call(table, call)
        if wait <= 0:
            continue
        mine = own.hand[slot] + own.picks[slot]
        in_play = mine + count.unseen[slot]
        if wait > in_play:
            count.side[table.burier] = 1.0
            continue
        # Whoever holds the next copy can have the place; later copies are anybody's.
        my_chance = 0.75 if wait <= mine < in_play and own.seat != table.dealer else mine / in_play
        rivals = 0
        for seat in range(seats_at(table)):
            rivals += seat != own.seat and not table.void[seat, suit_of(table, slot)]
        for seat in range(seats_at(table)):
            if seat == own.seat:
                count.side[seat] += (1.0 - count.side[seat]) * my_chance
            elif not table.void[seat, suit_of(table, slot)]:
                count.side[seat] += (1.0 - count.side[seat]) * (1.0 - my_chance) / rivals
    me = count.side[own.seat]
    for seat in range(seats_at(table)):
        together = me * count.side[seat] + (1.0 - me) * (1.0 - count.side[seat])
        count.ally[seat] = 1.0 if seat == own.seat else together


@inlined
def stronger_unseen(table: Table, count: Count, suit: int, strength: int, copies: int) -> int:
    """Over each stronger card of the suit with u ≥ copies unseen, the sum of u − copies + 1."""
    start, stop = slots_of(table, suit)
    total = 0
    for slot in range(start, stop):
        if strength_of(table, slot) > strength:
            total += max(0, count.unseen[slot] - copies + 1)
    return total


@inlined
def known_ruffers(table: Table, own: Own, suit: int) -> int:
    """The other seats known to be void in a side suit, and not known to be out of trumps."""
    ruffers = 0
    for seat in range(seats_at(table)):
        ruffers += seat != own.seat and table.void[seat, suit] > table.void[seat, TRUMPS]
    return ruffers


@kernel
def hand_for_strain(table: Table, own: Own, strain: int) -> tuple[int, int]:
    """The plain cards that a bid would make trumps, and the pairs among them."""
    cards = pairs = 0
    if strain < PRINTED_SUITS:
        for rank in range(RANKS):
            if rank != table.level:
                held = own.hand[slot_of(table, RANKS * strain + rank)]
                cards += held
                pairs += held // 2
    return cards, pairs


@kernel
def top_trumps(own: Own) -> int:
    """Level cards and jokers: trumps whatever is bid."""
    return own.hand[LEVEL_SLOT:].sum()


@kernel
def size_up(table: Table, own: Own, count: Count, every_suit: bool) -> None:
    """Count and estimate. A follower may ask for only the suits that can win this trick."""
    count_cards(table, own, count)
    estimate_sides(table, own, count)
    for suit in range(SUITS):
        if every_suit or suit == table.lead_suit or suit == TRUMPS:
            estimate_suit(table, own, count, suit)
