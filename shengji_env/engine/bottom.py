"""Taking the bottom, and burying."""

from ..jit.compiling import kernel
from ..jit.memory import Ints, clear, copy_into
from .cards import offer_cards
from .constants import BURY, CARDS, TO_MOVE
from .seats import seats_at
from .state import Own, State, Table
from .turns import give_turn


@kernel
def take_bottom(state: State, seat: int) -> None:
    table, own = state.table, state.seats[seat]
    if table.has_buried[table.dealer]:
        last = state.seats[table.burier]
        for slot in range(CARDS):
            last.passed_on[slot] += state.bottom[slot]
        clear(last.bottom)
    for slot in range(CARDS):
        own.hand[slot] += state.bottom[slot]
        own.passed_on[slot] = max(0, own.passed_on[slot] - state.bottom[slot])
    clear(state.bottom)
    for other in range(seats_at(table)):
        if table.has_buried[other] and other != seat:
            state.seats[other].takers[seat] = 1
    table.phase = BURY
    table.burier = seat
    give_turn(state, seat, TO_MOVE)


@kernel
def legal_buries(table: Table, own: Own, picks: Ints) -> int:
    return offer_cards(own.hand, 0, CARDS, table.bottom_size - own.picked, picks, 0)


@kernel
def bury_picks(state: State) -> None:
    own = state.seats[state.seat]
    copy_into(state.bottom, own.picks)
    copy_into(own.bottom, own.picks)
    clear(own.picks)
    own.picked = 0
    state.table.has_buried[state.seat] = 1
    clear(state.table.shown[state.seat])  # shown cards may have been buried
