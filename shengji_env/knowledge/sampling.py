"""Guessing the hidden cards, in agreement with all that the seat to move knows.

Cards go to random allowed places with room; then random exchanges repair the few conflicts that a
full place or a proven lack of pairs leaves. Given odds, more exchanges lean the guess their way.
"""

import numpy as np

from ..engine.cards import card_at, suit_of
from ..engine.chance import derive_seed, new_stream, random_below, random_share, shuffle
from ..engine.constants import BID, CARDS, DECK_SIZE, DECKS, PLACES, SEATS
from ..engine.restoring import restore
from ..engine.state import Owns, State, States, Table, Tables
from ..jit.bits import count_bits
from ..jit.compiling import entry, inlined, kernel
from ..jit.memory import Ints, RealRows, copy_into, stack_allocator
from .listing import BOTTOM, REST, Guess, from_observer, list_cards, new_guess

_EXCHANGES = 4000
_LEANS_PER_CARD = 8
_ATTEMPTS = 20

_new_counts = stack_allocator(np.int8, DECK_SIZE)
_new_order = stack_allocator(np.int64, DECK_SIZE)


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
def _lean(table: Table, observer: int, guess: Guess, odds: RealRows, stream: Ints) -> None:
    """Metropolis's method, among the guesses that have no conflict."""
    for _ in range(_LEANS_PER_CARD * guess.cards):
        one, other = random_below(stream, guess.cards), random_below(stream, guess.cards)
        here, there = guess.place[one], guess.place[other]
        ours, theirs = (
            odds[from_observer(table, observer, here)],
            odds[from_observer(table, observer, there)],
        )
        given, taken = guess.slot[one], guess.slot[other]
        if ours[taken] * theirs[given] < random_share(stream) * ours[given] * theirs[taken]:
            continue
        if _move(table, guess, one, there) + _move(table, guess, other, here) > 0:
            _move(table, guess, other, there)
            _move(table, guess, one, here)


@kernel
def _finish_deck(state: State, guess: Guess, stream: Ints) -> None:
    """While bids are open, the cards not dealt and the bottom still lie in the deck."""
    filled = int(state.dealt)
    for slot in range(CARDS):
        for _ in range(guess.rows[BOTTOM, slot] + guess.rows[REST, slot]):
            state.deck[filled] = card_at(state.table, slot)
            filled += 1
    shuffle(stream, state.deck[state.dealt : filled])


@entry
def sample_states(tables: Tables, owns: Owns, seed: int, odds: RealRows, states: States) -> int:
    """Fill `states` with guesses from one checked view, and return how many could be made.

    `odds` has a row for each place, from the observer; or none.
    """
    table, own, stream = tables[0], owns[0], new_stream()
    likely, certain, guess = new_guess()[0], new_guess()[0], new_guess()[0]
    list_cards(table, own, likely, len(odds) == 0)  # odds say for themselves what is likely
    list_cards(table, own, certain, False)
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
        if len(odds):
            _lean(table, own.seat, guess, odds, stream)
        restore(states[made], table, own, guess.rows, guess.rows[BOTTOM])
        if table.phase == BID:
            _finish_deck(states[made], guess, stream)
        made += 1
    return made
