"""A deal's state, as NumPy records: what all see, what each seat sees, and the referee's part.

A seat's *view* is the pair (table, own). Players are handed nothing else, so they cannot cheat.
Every row of CARDS counts is indexed by slot (see cards.py).
"""

from typing import Annotated, Any

import numpy as np
from numba import from_dtype

from ..jit.compiling import array_of
from ..jit.memory import stack_allocator
from .constants import (
    ACTIONS,
    BOMB,
    CALLS,
    CARDS,
    DECK_SIZE,
    DECKS,
    LONGEST_SUIT,
    SEATS,
    STRAINS,
    SUITS,
)
from .house_rules import RULES

# A play's units, the biggest first. `top` is the slot of a unit's strongest card.
UNITS = np.dtype(
    [
        ("count", "i1"),
        ("width", "i1", LONGEST_SUIT),
        ("length", "i1", LONGEST_SUIT),
        ("top", "i1", LONGEST_SUIT),
    ]
)

TABLE = np.dtype(
    [
        ("points", "i2", SEATS),  # from tricks; the bottom's are added in the result
        ("trick_points", "i2"),
        ("rules", RULES),
        ("phase", "i1"),
        ("level", "i1"),
        ("levels", "i1", SEATS),
        ("trump", "i1"),  # NO_TRUMP until there is a bid
        ("dealer", "i1"),
        ("first", "i1"),  # who gets the first packet
        ("round_end", "i1"),  # the last seat with a chance in this round of bids or swaps
        ("bidder", "i1"),
        ("bid_strain", "i1"),
        ("bid_copies", "i1"),
        ("bids", "i1", (SEATS, STRAINS)),  # the most copies that each seat has shown
        ("flipped", "i1"),  # the bottom card that set the trump; a card, not a slot
        ("burier", "i1"),
        ("has_buried", "i1", SEATS),
        ("bottom_size", "i1"),
        ("hand_size", "i1"),  # of every hand, when this trick began
        ("call_slot", "i1", CALLS),
        ("call_copy", "i1", CALLS),  # 0 until the calls are made
        ("dealer_side", "i1", SEATS),  # as far as it is known
        ("multiplier", "i1"),  # the bottom's, once the deal is over
        ("leader", "i1"),
        ("winner", "i1"),
        ("power", "i1"),  # of the winning play (see tricks.py)
        ("plays", "i1"),  # made in this trick
        ("lead_size", "i1"),
        ("lead_suit", "i1"),
        ("void", "i1", (SEATS, SUITS)),
        ("no_pair", "i1", (SEATS, SUITS)),
        ("fed", "i1", (SEATS, SEATS)),  # [giver, taker], in units of five points
        ("lead", UNITS),
        ("gone", "i1", CARDS),  # `played`, summed over the seats
        ("played", "i1", (SEATS, CARDS)),  # this trick included
        ("trick", "i1", (SEATS, CARDS)),
        ("shown", "i1", (SEATS, CARDS)),  # known to all to be in that hand
    ],
    align=True,
)

# How far a follow has come through the steps under Following.
OWED = np.dtype(
    [
        ("width", "i1"),  # of the next pick; 0 in the fill
        ("length", "i1"),  # groups still to play in the owed tractor; 1 for a lone group
        ("next_strength", "i1"),  # that the owed tractor goes on with; 0 before it starts
        ("unit", "i1"),  # the lead's unit being answered
        ("unit_left", "i1"),  # its unanswered groups
        ("groups", "i1", BOMB),  # unanswered groups for step 2, by width - 1
    ]
)

OWN = np.dtype(
    [
        ("seat", "i1"),
        ("turn", "i1"),
        ("picked", "i1"),  # cards in `picks`
        ("first_call_slot", "i1"),
        ("first_call_copy", "i1"),
        ("owed", OWED),
        ("takers", "i1", SEATS),  # who has taken the bottom since this seat first buried
        ("hand", "i1", CARDS),  # less the picks
        ("picks", "i1", CARDS),
        ("bottom", "i1", CARDS),  # if this seat buried last, or the deal is over
        ("passed_on", "i1", CARDS),  # buried earlier, and picked up by another seat
    ]
)

RESULT = np.dtype(
    [
        ("rewards", "f4", SEATS),
        ("points", "i2", SEATS),
        ("opponent_points", "i2"),
        ("level_gains", "i2", SEATS),
        ("levels", "i1", SEATS),  # with the gains, and at most the last level
        ("won_match", "i1", SEATS),
        ("dealer_won", "i1"),
        ("next_dealer", "i1"),
    ],
    align=True,
)

STATE = np.dtype(
    [
        ("dealt", "i2"),
        ("seat", "i1"),
        ("table", TABLE),
        ("seats", OWN, SEATS),
        ("bottom", "i1", CARDS),
        ("deck", "i1", DECK_SIZE),  # cards, not slots
        ("result", RESULT),
    ],
    align=True,
)

Units = Annotated[Any, from_dtype(UNITS)]
Table = Annotated[Any, from_dtype(TABLE)]
Own = Annotated[Any, from_dtype(OWN)]
Tables = Annotated[Any, array_of(TABLE)]
Owns = Annotated[Any, array_of(OWN)]
State = Annotated[Any, from_dtype(STATE)]
States = Annotated[Any, array_of(STATE)]

new_row = stack_allocator(np.int8, CARDS)
new_picks = stack_allocator(np.int64, ACTIONS + DECKS)  # offer_cards writes a little ahead
new_table = stack_allocator(TABLE, 1)
new_own = stack_allocator(OWN, 1)
