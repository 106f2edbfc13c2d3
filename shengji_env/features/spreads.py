"""How each suit lies across the six hands, which only a critic may see."""

from typing import Annotated, Any

import numpy as np
from numba import from_dtype

from ..engine.cards import points_of, slots_of, strength_of
from ..engine.constants import NOTHING, SEATS, SUITS
from ..engine.state import Table
from ..engine.tricks import LINE
from ..jit.compiling import array_of, inlined, kernel
from ..jit.memory import ByteRows, stack_allocator
from .layout import SeatRecords

SPREAD = np.dtype(
    [
        ("above", "i8", (SEATS, LINE)),  # a hand's cards that beat each strength
        ("length", "i8", SEATS),
        ("points", "i8", SEATS),
        ("best_pair", "i8", SEATS),
    ]
)
Spread = Annotated[Any, from_dtype(SPREAD)]
Spreads = Annotated[Any, array_of(SPREAD)]
new_spreads = stack_allocator(SPREAD, SUITS)


@inlined
def enmity(seats: SeatRecords, one: int, other: int) -> float:
    """The chance that two seats end on different sides."""
    mine, theirs = seats[one].side_chance, seats[other].side_chance
    return (mine + theirs - 2 * mine * theirs) * (one != other)


@kernel
def spread_suit(table: Table, hands: ByteRows, suit: int, out: Spread) -> None:
    start, stop = slots_of(table, suit)
    for place in range(SEATS):
        out.best_pair[place] = NOTHING
        for slot in range(start, stop):
            held, strength = hands[place, slot], strength_of(table, slot)
            if strength:
                out.above[place, strength - 1] += held
            out.length[place] += held
            out.points[place] += held * points_of(table, slot)
            if held > 1:
                out.best_pair[place] = strength
        for strength in range(LINE - 2, -1, -1):
            out.above[place, strength] += out.above[place, strength + 1]


@kernel
def stronger_cards(
    spread: Spread, seats: SeatRecords, place: int, strength: int
) -> tuple[int, float]:
    """The stronger cards in the other hands, and how many of those are enemies'."""
    cards, hostile = 0, 0.0
    for other in range(SEATS):
        cards += spread.above[other, strength] * (other != place)
        hostile += spread.above[other, strength] * enmity(seats, place, other)
    return cards, hostile
