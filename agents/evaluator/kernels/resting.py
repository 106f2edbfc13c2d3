"""A state as the critic sees it, with no observation in between."""

import numpy as np

from shengji_env.engine.cards import seat_after
from shengji_env.engine.constants import CARDS, SEATS
from shengji_env.engine.state import State
from shengji_env.features.critic import describe_for_critic
from shengji_env.features.layout import Deal, SeatRecords
from shengji_env.jit.compiling import inlined, kernel
from shengji_env.jit.memory import copy_into, stack_allocator

PLAYED_OUT = 2  # with so few cards in each hand, playing on is cheap and exact

_new_hands = stack_allocator(np.dtype([("rows", "i1", (SEATS, CARDS))]), 1)


@inlined
def is_at_rest(state: State) -> bool:
    """Whether no trick and no move is under way: the critic's inputs would leave those out."""
    own = state.seats[state.seat]
    moving = own.picked > 0 or own.first_call_copy > 0 or state.table.plays > 0
    return state.table.hand_size > PLAYED_OUT and not moving


@kernel
def describe_state(state: State, deal: Deal, seats: SeatRecords) -> None:
    hands = _new_hands()[0].rows
    for place in range(SEATS):
        copy_into(hands[place], state.seats[seat_after(state.seat, place)].hand)
    describe_for_critic(state.table, state.seat, hands, state.bottom, deal, seats)
