"""Where each unseen card can be, by all that the seat to move knows.

The *places* are the other hands, the bottom, and the rest: cards not dealt yet, or out of a set position.
"""

from typing import Annotated, Any

import numpy as np
from numba import from_dtype

from ..engine.bidding import strain_slot
from ..engine.cards import slot_of, suit_of
from ..engine.checking import FINE, read_checked
from ..engine.constants import CARDS, DECK_SIZE, NOTHING, PLACES, SEATS, STRAINS
from ..engine.layout import ObservationRecords
from ..engine.restoring import bottom_is_hidden, cards_held
from ..engine.seats import seats_at, steps_between
from ..engine.state import Own, Table, new_own, new_table
from ..jit.bits import count_bits, lowest_bit
from ..jit.compiling import array_of, entry, inlined, kernel
from ..jit.memory import clear, stack_allocator
from .counting import count_cards, new_count

BOTTOM, REST = SEATS, SEATS + 1

GUESS = np.dtype(
    [
        ("cards", "i8"),
        ("room", "i8", PLACES),
        ("slot", "u1", DECK_SIZE),
        ("allowed", "u1", DECK_SIZE),  # a bit for each place
        ("place", "u1", DECK_SIZE),
        ("rows", "i1", (PLACES, CARDS)),
    ],
    align=True,
)
Guess = Annotated[Any, from_dtype(GUESS)]
new_guess = stack_allocator(GUESS, 1)

# The same in counts, with the seats from the observer. Copies that could be in several places are
# of two kinds: those that a bury has bound to a few hands, and the free ones.
HIDDEN = np.dtype(
    [
        ("certain", "i1", (PLACES, CARDS)),
        ("room", "u1", PLACES),  # beside those
        ("copies", "i1", (2, CARDS)),
        ("allowed", "i1", (PLACES, 2, CARDS)),
    ]
)
HiddenRecords = Annotated[Any, array_of(HIDDEN)]


@kernel
def _add_cards(guess: Guess, slot: int, copies: int, allowed: int, left: int) -> int:
    """Add up to `left` copies, and return how many were added."""
    copies = max(0, min(copies, left)) if allowed else 0
    for index in range(guess.cards, guess.cards + copies):
        guess.slot[index], guess.allowed[index] = slot, allowed
    guess.cards += copies
    return copies


@kernel
def _once_shown(table: Table, seat: int, slot: int) -> int:
    """Copies that a seat had when it bid, or got with the flipped bottom."""
    copies = int(
        seat == table.dealer and table.flipped != NOTHING and slot_of(table, table.flipped) == slot
    )
    for strain in range(STRAINS):
        if strain_slot(table, strain) == slot:
            copies = max(copies, table.bids[seat, strain])
    return copies


@inlined
def _open_places(table: Table, guess: Guess, slot: int) -> int:
    places = 0
    for place in range(PLACES):
        void = place < SEATS and table.void[place, suit_of(table, slot)]
        places |= int(guess.room[place] > 0 and not void) << place
    return places


@kernel
def _list_copies(
    table: Table, own: Own, guess: Guess, slot: int, left: int, trusting: bool
) -> None:
    anywhere = _open_places(table, guess, slot)
    takers = buriers = 1 << BOTTOM
    passed_on, most_shown, accounted = int(own.passed_on[slot]), 0, int(own.bottom[slot])
    for seat in range(seats_at(table)):
        known = table.played[seat, slot]
        if seat == own.seat:
            known += own.hand[slot] + own.picks[slot]
        else:
            certain = _add_cards(guess, slot, table.shown[seat, slot], 1 << seat, left)
            known, left = known + certain, left - certain
        if seat != own.seat and own.takers[seat]:
            takers, passed_on = takers | 1 << seat, passed_on - known
        if table.has_buried[seat] or seat == table.burier:
            buriers, accounted = buriers | 1 << seat, accounted + known
            most_shown = max(most_shown, _once_shown(table, seat, slot))
    added = _add_cards(guess, slot, passed_on, takers & anywhere, left)
    # A card shown before a bury is most likely still in that hand, and surely among the buriers'.
    for seat in range(seats_at(table) if trusting and most_shown else 0):
        if seat != own.seat and table.has_buried[seat]:
            kept = (
                _once_shown(table, seat, slot) - table.played[seat, slot] - table.shown[seat, slot]
            )
            added += _add_cards(guess, slot, kept, 1 << seat & anywhere, left - added)
    added += _add_cards(
        guess, slot, most_shown - accounted - added, buriers & anywhere, left - added
    )
    _add_cards(guess, slot, left - added, anywhere, left - added)


@kernel
def list_cards(table: Table, own: Own, guess: Guess, trusting: bool) -> None:
    count = new_count()[0]
    count_cards(table, own, count)
    clear(guess)
    for seat in range(seats_at(table)):
        guess.room[seat] = 0 if seat == own.seat else cards_held(table, own, seat)
    guess.room[BOTTOM] = table.bottom_size if bottom_is_hidden(table, own) else 0
    guess.room[REST] = count.unseen_length.sum() - guess.room.sum()
    for slot in range(CARDS):
        _list_copies(table, own, guess, slot, count.unseen[slot], trusting)


@inlined
def from_observer(table: Table, observer: int, place: int) -> int:
    return steps_between(table, observer, place) if place < table.rules.seats else place


@entry
def count_hidden(seen: ObservationRecords, out: HiddenRecords) -> tuple[int, int]:
    """Of seats that are to move. Return the first bad row, and its problem."""
    table, own, guess = new_table()[0], new_own()[0], new_guess()[0]
    for row in range(len(seen)):
        problem = read_checked(seen[row], table, own)
        if problem:
            return row, problem
        list_cards(table, own, guess, False)
        hidden = out[row]
        clear(hidden)
        for index in range(guess.cards):
            slot, allowed = guess.slot[index], int(guess.allowed[index])
            if count_bits(allowed) == 1:
                hidden.certain[from_observer(table, own.seat, lowest_bit(allowed)), slot] += 1
                continue
            kind = int(allowed == _open_places(table, guess, slot))
            hidden.copies[kind, slot] += 1
            is_new = (
                index == 0 or slot != guess.slot[index - 1] or allowed != guess.allowed[index - 1]
            )
            for place in range(PLACES if is_new else 0):
                hidden.allowed[from_observer(table, own.seat, place), kind, slot] |= (
                    allowed >> place & 1
                )
        for place in range(PLACES):
            where = from_observer(table, own.seat, place)
            hidden.room[where] = max(0, guess.room[place] - hidden.certain[where].sum())
    return NOTHING, FINE
