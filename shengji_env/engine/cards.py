"""Cards in trump-relative order.

The engine indexes cards by *slot*, so that every suit is one ascending run:

    0 … 11   12 … 23   24 … 35   36 … 47      48 49 50      51            52   53
    three side suits, D C H S    plain trumps level cards   trump level   LJ   BJ

In no-trump, 36 … 47 is a fourth side suit and 48 … 51 are equal. A *pick* is an action with its
card replaced by the slot: 4 × slot + copies − 1.
"""

import numpy as np

from ..jit.bits import byte_summer, lowest_bit, threshold_finder
from ..jit.compiling import inlined
from ..jit.memory import Bytes, Ints
from .constants import (
    BIG_JOKER,
    CARDS,
    DECKS,
    LEVEL_SLOT,
    LITTLE_JOKER,
    NO_TRUMP,
    PASS,
    PLAIN_RANKS,
    PRINTED_SUITS,
    RANKS,
    TRUMPS,
)
from .state import Table


def _slot_order(level: int, trump: int) -> list[int]:
    suits = sorted(range(PRINTED_SUITS), key=lambda suit: suit == trump)
    plain = [RANKS * suit + rank for suit in suits for rank in range(RANKS) if rank != level]
    return [*plain, *(RANKS * suit + level for suit in suits), LITTLE_JOKER, BIG_JOKER]


CARD_AT = np.array(
    [[_slot_order(level, trump) for trump in range(NO_TRUMP + 1)] for level in range(RANKS)], "i1"
)
ACTION_AT = np.full((RANKS, NO_TRUMP + 1, PASS + 1), PASS, "u1")  # by pick
ACTION_AT[..., :PASS] = DECKS * CARD_AT.astype(int).repeat(DECKS, -1) + np.arange(PASS) % DECKS
SLOT_OF = np.argsort(CARD_AT).astype("i1")
#                       2  3  4  5  6  7  8  9  T   J  Q  K   A
CARD_POINTS = np.array([0, 0, 0, 5, 0, 0, 0, 0, 10, 0, 0, 10, 0] * PRINTED_SUITS + [0, 0], "i1")
_POINTS_AT = np.ascontiguousarray(CARD_POINTS[CARD_AT[:, NO_TRUMP]])

# Both are indexed [no-trump?, slot].
_PLAIN = [*range(PLAIN_RANKS)] * PRINTED_SUITS
STRENGTH_AT = np.array([[*_PLAIN, 12, 12, 12, 13, 14, 15], [*_PLAIN, 12, 12, 12, 12, 13, 14]], "i1")
SUIT_AT = np.array(
    [
        [s // PLAIN_RANKS if s < sides * PLAIN_RANKS else TRUMPS for s in range(CARDS)]
        for sides in (3, 4)
    ],
    "i1",
)
LEVEL_STRENGTH = PLAIN_RANKS

# The slots of a row that have at least so many copies, as bits.
slots_with = threshold_finder(CARDS)
cards_in = byte_summer(CARDS)


@inlined
def card_at(table: Table, slot: int) -> int:
    return CARD_AT[table.level, table.trump, slot]


@inlined
def slot_of(table: Table, card: int) -> int:
    return SLOT_OF[table.level, table.trump, card]


@inlined
def points_of(table: Table, slot: int) -> int:
    return _POINTS_AT[table.level, slot]


@inlined
def strength_of(table: Table, slot: int) -> int:
    return STRENGTH_AT[int(table.trump == NO_TRUMP), slot]


@inlined
def suit_of(table: Table, slot: int) -> int:
    return SUIT_AT[int(table.trump == NO_TRUMP), slot]


@inlined
def slots_of(table: Table, suit: int) -> tuple[int, int]:
    """The suit's range of slots. The fourth side suit is empty unless it is no-trump."""
    first_trump = LEVEL_SLOT if table.trump == NO_TRUMP else LEVEL_SLOT - PLAIN_RANKS
    if suit == TRUMPS:
        return first_trump, CARDS
    return suit * PLAIN_RANKS, min((suit + 1) * PLAIN_RANKS, first_trump)


@inlined
def pick_of(slot: int, copies: int) -> int:
    return DECKS * slot + copies - 1


@inlined
def split_pick(pick: int) -> tuple[int, int]:
    """The slot and the copies."""
    return pick >> 2, (pick & 3) + 1


@inlined
def action_for(table: Table, pick: int) -> int:
    return ACTION_AT[table.level, table.trump, pick]


@inlined
def pick_for(table: Table, action: int) -> int:
    return PASS if action == PASS else DECKS * slot_of(table, action >> 2) + (action & 3)


@inlined
def offer_cards(hand: Bytes, start: int, stop: int, most: int, picks: Ints, count: int) -> int:
    """Append every pick of up to `most` copies in a range of slots; return the new count."""
    held = slots_with(hand, 1) & ((1 << stop) - (1 << start))
    while held:
        slot, held = lowest_bit(held), held & (held - 1)
        # Writing all four and keeping some avoids a branch that no processor can predict.
        for extra in range(DECKS):
            picks[count + extra] = DECKS * slot + extra
        count += min(hand[slot], most)
    return count


@inlined
def slots_held(table: Table, cards: Bytes, suit: int, copies: int) -> int:
    """As bits: the suit's slots with at least so many copies."""
    start, stop = slots_of(table, suit)
    return slots_with(cards, copies) & ((1 << stop) - (1 << start))


@inlined
def suit_length(table: Table, row: Bytes, suit: int) -> int:
    # Loops of fixed length compile to vector sums.
    first = min(suit, PRINTED_SUITS - 1) * PLAIN_RANKS
    plain = top = 0
    for step in range(PLAIN_RANKS):
        plain += row[np.uint64(first + step)]
    for slot in range(LEVEL_SLOT, CARDS):
        top += row[slot]
    return plain * (suit_of(table, first) == suit) + top * (suit == TRUMPS)


@inlined
def points_in(table: Table, row: Bytes) -> int:
    points, held = 0, slots_with(row, 1)
    while held:
        slot, held = lowest_bit(held), held & (held - 1)
        points += row[slot] * points_of(table, slot)
    return points


@inlined
def lowest_slot(row: Bytes) -> int:
    """Of a row that is not empty."""
    return lowest_bit(slots_with(row, 1))
