"""Whose turn it is, and the picks of the move that it has begun."""

from ..jit.compiling import inlined, kernel
from ..jit.memory import clear
from .constants import CARDS, WAITING
from .state import Own, State


@inlined
def give_turn(state: State, seat: int, turn: int) -> None:
    state.seats[state.seat].turn = WAITING
    state.seat = seat
    state.seats[seat].turn = turn


@inlined
def add_pick(own: Own, slot: int, copies: int) -> None:
    own.hand[slot] -= copies
    own.picks[slot] += copies
    own.picked += copies


@kernel
def return_picks(own: Own) -> None:
    for slot in range(CARDS):
        own.hand[slot] += own.picks[slot]
    clear(own.picks)
    own.picked = 0
