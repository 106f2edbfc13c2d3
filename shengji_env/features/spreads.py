"""How each suit lies across the hands, which only a critic may see."""

from typing import Annotated, Any

import numpy as np
from numba import from_dtype

from ..engine.cards import points_of, slots_held, strength_of
from ..engine.constants import NOTHING, SEATS, SUITS
from ..engine.seats import seats_at
from ..engine.state import Table
from ..engine.tricks import LINE
from ..jit.bits import lowest_bit
from ..jit.compiling import array_of, inlined
from ..jit.memory import ByteRows, clear, copy_into, stack_allocator
from .layout import SeatRecords

SPREAD = np.dtype(
    [
        # For each strength, the cards that beat it: in each hand, in all, and on the dealer's side
        ("own_above", "f4", (SEATS, LINE)),
        ("above", "f4", LINE),
        ("dealers_above", "f4", LINE),
        ("side_chance", "f4", SEATS),
        ("length", "i8", SEATS),
        ("points", "i8", SEATS),
        ("best_pair", "i8", SEATS),
    ]
)
Spread = Annotated[Any, from_dtype(SPREAD)]
Spreads = Annotated[Any, array_of(SPREAD)]
new_spreads = stack_allocator(SPREAD, SUITS)
_new_line = stack_allocator(np.float32, LINE)
_IS_BELOW = np.tri(LINE, k=-1, dtype=np.float32)


@inlined
def enmity(seats: SeatRecords, one: int, other: int) -> float:
    """The chance that two seats end on different sides."""
    mine, theirs = seats[one].side_chance, seats[other].side_chance
    return (mine + theirs - 2 * mine * theirs) * (one != other)


@inlined
def spread_suit(table: Table, hands: ByteRows, seats: SeatRecords, suit: int, out: Spread) -> None:
    """`out` must be clear, and each seat's `side_chance` known."""
    for place in range(seats_at(table)):
        out.best_pair[place], side, above = NOTHING, seats[place].side_chance, _new_line()
        clear(above)
        slots = slots_held(table, hands[place], suit, 1)
        while slots:
            slot, slots = lowest_bit(slots), slots & (slots - 1)
            held, strength = hands[place, slot], strength_of(table, slot)
            for weaker in range(LINE):
                above[weaker] += np.float32(held) * _IS_BELOW[np.uint64(strength), weaker]
            out.length[place] += held
            out.points[place] += held * points_of(table, slot)
            if held > 1:
                out.best_pair[place] = strength
        out.side_chance[place] = side
        copy_into(out.own_above[place], above)
        for strength in range(LINE):
            out.above[strength] += above[strength]
            out.dealers_above[strength] += side * above[strength]


@inlined
def stronger_cards(spread: Spread, place: int, strength: int) -> tuple[int, float]:
    """Than a card of this hand: those in the other hands, and how many of them are enemies'."""
    own, side = spread.own_above[place, strength], spread.side_chance[place]
    others, dealers = spread.above[strength] - own, spread.dealers_above[strength] - side * own
    return int(others), max(0.0, side * (others - dealers) + (1 - side) * dealers)
