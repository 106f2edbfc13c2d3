"""Starting a deal."""

from ..jit.compiling import entry, kernel
from ..jit.memory import Bytes, clear, copy_into, stack_allocator
from .bidding import deal_on
from .chance import derive_seed, new_stream, random_below, shuffle
from .constants import (
    BID,
    CARDS,
    NO_TRUMP,
    NOBODY,
    NOTHING,
)
from .friends import name_dealer
from .house_rules import RULES
from .seats import seat_after, seats_at
from .state import State

DRAWN = -2  # a level, dealer or first seat that the seed chooses

_new_rules = stack_allocator(RULES, 1)


@entry
def shuffle_deck(seed: int, deck: Bytes) -> None:
    """`deck` has as many places as the table has cards."""
    for index in range(len(deck)):
        deck[index] = index * CARDS // len(deck)
    stream = new_stream()
    stream[0] = derive_seed(seed, 0)
    shuffle(stream, deck)


@entry
def draw_setting(
    seed: int, seats: int, last_level: int, level: int, dealer: int, first: int
) -> tuple[int, int, int]:
    """Fill in whatever is DRAWN. Half of the deals at level 2 are opening deals."""
    stream = new_stream()
    stream[0] = derive_seed(seed, 1)
    any_level = random_below(stream, last_level + 1)
    any_seat = random_below(stream, seats)
    opening = random_below(stream, 2) == 0
    if level == DRAWN:
        level = 0 if dealer == NOBODY else any_level
    if dealer == DRAWN:
        dealer = NOBODY if level == 0 and opening else any_seat
    return level, dealer, any_seat if first == DRAWN else first


@kernel
def lay_table(state: State, level: int, dealer: int, first: int) -> None:
    """Empty everything but the deck and the rules."""
    table = state.table
    kept = _new_rules()[0]
    copy_into(kept, table.rules)
    clear(table)
    clear(state.seats)
    clear(state.bottom)
    clear(state.result)
    copy_into(table.rules, kept)
    state.dealt = state.seat = 0
    table.phase, table.level, table.trump = BID, level, NO_TRUMP
    table.dealer, table.first = dealer, first if dealer == NOBODY else dealer
    table.round_end = seat_after(table, table.first, seats_at(table) - 1)
    table.bidder = table.burier = table.leader = table.winner = NOBODY
    table.bid_strain = table.flipped = NOTHING
    table.hand_size, table.bottom_size = kept.hand_size, kept.bottom_size
    for seat in range(seats_at(table)):
        state.seats[seat].seat = seat
        table.levels[seat] = level
    if dealer != NOBODY:
        name_dealer(table, dealer)


@kernel
def start_seeded_deal(state: State, seed: int, level: int, dealer: int) -> None:
    """Under the rules that the state already holds."""
    rules = state.table.rules
    level, dealer, first = draw_setting(seed, rules.seats, rules.last_level, level, dealer, DRAWN)
    lay_table(state, level, dealer, first)
    shuffle_deck(seed, state.deck[: rules.decks * CARDS])
    deal_on(state)
