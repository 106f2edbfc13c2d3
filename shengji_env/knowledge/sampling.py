"""Guessing the hidden cards, in agreement with all that the seat to move knows.

Each unseen card gets the set of *places* where it can be: the other hands, the bottom, and the
rest (cards not dealt yet, or out of a set position). Cards go to random allowed places with room;
then random exchanges repair the few conflicts that a full place or a proven lack of pairs leaves.
"""

from typing import Annotated, Any

import numpy as np
from numba import from_dtype

from ..engine.bidding import strain_slot
from ..engine.cards import card_at, slot_of, suit_of
from ..engine.chance import derive_seed, new_stream, random_below, shuffle
from ..engine.constants import BID, CARDS, DECK_SIZE, DECKS, NOTHING, SEATS, STRAINS
from ..engine.restoring import bottom_is_hidden, cards_held, restore
from ..engine.state import Own, Owns, State, States, Table, Tables
from ..jit.bits import count_bits
from ..jit.compiling import entry, inlined, kernel
from ..jit.memory import Ints, clear, copy_into, stack_allocator
from .counting import count_cards, new_count

BOTTOM, REST, PLACES = SEATS, SEATS + 1, SEATS + 2
_EXCHANGES = 4000
_ATTEMPTS = 20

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
_new_guess = stack_allocator(GUESS, 1)
_new_counts = stack_allocator(np.int8, DECK_SIZE)
_new_order = stack_allocator(np.int64, DECK_SIZE)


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


@kernel
def _list_copies(
    table: Table, own: Own, guess: Guess, slot: int, left: int, trusting: bool
) -> None:
    anywhere = 0
    for place in range(PLACES):
        void = place < SEATS and table.void[place, suit_of(table, slot)]
        anywhere |= int(guess.room[place] > 0 and not void) << place
    takers = buriers = 1 << BOTTOM
    passed_on, most_shown, accounted = int(own.passed_on[slot]), 0, int(own.bottom[slot])
    for seat in range(SEATS):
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
    for seat in range(SEATS if trusting and most_shown else 0):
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
def _list_cards(table: Table, own: Own, guess: Guess, trusting: bool) -> None:
    count = new_count()[0]
    count_cards(table, own, count)
    clear(guess)
    for seat in range(SEATS):
        guess.room[seat] = 0 if seat == own.seat else cards_held(table, own, seat)
    guess.room[BOTTOM] = table.bottom_size if bottom_is_hidden(table, own) else 0
    guess.room[REST] = count.unseen_length.sum() - guess.room.sum()
    for slot in range(CARDS):
        _list_copies(table, own, guess, slot, count.unseen[slot], trusting)


@kernel
def _random_place(guess: Guess, allowed: int, stream: Ints) -> int:
    """With odds in proportion to the room left; a forbidden place only if the others are full."""
    room = 0
    for place in range(PLACES):
        room += guess.room[place] * (allowed >> place & 1)
    if room == 0:
        allowed, room = (1 << PLACES) - 1, guess.room.sum()
    draw, place = random_below(stream, room), -1
    while draw >= 0:
        place += 1
        draw -= guess.room[place] * (allowed >> place & 1)
    return place


@kernel
def _place_cards(guess: Guess, stream: Ints) -> None:
    """The cards with the fewest choices go first."""
    order = _new_order()[: guess.cards]
    for index in range(guess.cards):
        other = random_below(stream, index + 1)
        order[index] = order[other]
        order[other] = index
    open_places = _new_counts()
    for index in range(guess.cards):
        open_places[index] = count_bits(guess.allowed[index])
    for fewest in range(1, PLACES + 1):
        for index in order:
            if open_places[index] == fewest:
                place = _random_place(guess, guess.allowed[index], stream)
                guess.place[index] = place
                guess.room[place] -= 1
                guess.rows[place, guess.slot[index]] += 1


@inlined
def _forbidden_pair(table: Table, guess: Guess, place: int, slot: int) -> int:
    if guess.rows[place, slot] != 2 or place >= SEATS:
        return 0
    return int(table.no_pair[place, suit_of(table, slot)] and table.played[place, slot] == 0)


@inlined
def _misplaced(guess: Guess, index: int) -> int:
    return 1 - (guess.allowed[index] >> guess.place[index] & 1)


@kernel
def _move(table: Table, guess: Guess, index: int, to: int) -> int:
    """Move a card, and return the change in the number of conflicts."""
    slot, place = guess.slot[index], guess.place[index]
    before = (
        _misplaced(guess, index)
        + _forbidden_pair(table, guess, place, slot)
        + _forbidden_pair(table, guess, to, slot)
    )
    guess.rows[place, slot] -= 1
    guess.rows[to, slot] += 1
    guess.place[index] = to
    return (
        _misplaced(guess, index)
        + _forbidden_pair(table, guess, place, slot)
        + _forbidden_pair(table, guess, to, slot)
        - before
    )


@kernel
def _repair(table: Table, guess: Guess, stream: Ints) -> bool:
    if guess.cards == 0:
        return True
    index = clean = 0
    for _ in range(_EXCHANGES):
        while not (
            _misplaced(guess, index)
            or _forbidden_pair(table, guess, guess.place[index], guess.slot[index])
        ):
            index, clean = (index + 1) % guess.cards, clean + 1
            if clean >= guess.cards:
                return True
        mover, other, clean = index, random_below(stream, guess.cards), 0
        # A pair is also mended by a third copy, and a card's copies are listed together.
        near = index + random_below(stream, 2 * DECKS - 1) - (DECKS - 1)
        if 0 <= near < guess.cards and guess.slot[near] == guess.slot[index]:
            mover = near
        here, there = guess.place[mover], guess.place[other]
        change = _move(table, guess, mover, there) + _move(table, guess, other, here)
        # Taking a worse exchange now and then gets out of dead ends.
        if change > 0 and (change > 1 or random_below(stream, 50)):
            _move(table, guess, other, there)
            _move(table, guess, mover, here)
        elif random_below(stream, 4) == 0:
            index = other
    return False


@kernel
def _finish_deck(state: State, guess: Guess, stream: Ints) -> None:
    """While bids are open, the cards not dealt and the bottom still lie in the deck."""
    filled = int(state.dealt)
    for slot in range(CARDS):
        for _ in range(guess.rows[BOTTOM, slot] + guess.rows[REST, slot]):
            state.deck[filled] = card_at(state.table, slot)
            filled += 1
    shuffle(stream, state.deck[state.dealt :])


@entry
def sample_states(tables: Tables, owns: Owns, seed: int, states: States) -> int:
    """Fill `states` with guesses from one checked view, and return how many could be made."""
    table, own, stream = tables[0], owns[0], new_stream()
    likely, certain, guess = _new_guess()[0], _new_guess()[0], _new_guess()[0]
    _list_cards(table, own, likely, True)
    _list_cards(table, own, certain, False)
    if certain.cards != certain.room.sum() or certain.room[REST] < 0:
        return 0  # no real game gives this observation
    stream[0] = derive_seed(seed, 0)
    made = failures = 0
    while made < len(states) and failures < _ATTEMPTS + made:
        copy_into(guess, likely if failures < 2 + made // 8 else certain)
        _place_cards(guess, stream)
        if not _repair(table, guess, stream):
            failures += 1
            continue
        restore(states[made], table, own, guess.rows, guess.rows[BOTTOM])
        if table.phase == BID:
            _finish_deck(states[made], guess, stream)
        made += 1
    return made
