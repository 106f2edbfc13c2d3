"""Going round the table. Arrays have room for SEATS, and the rows of missing seats stay empty."""

import numpy as np

from ..jit.compiling import inlined
from .constants import SEATS
from .state import Table

# [seats, start]: the seats in playing order. Unsigned, so that indexing by them checks no sign.
ORDER_FROM = np.fromfunction(
    lambda seats, start, steps: (start + steps) % np.maximum(seats, 1), (SEATS + 1, SEATS, SEATS)
).astype(np.uint8)


@inlined
def seats_at(table: Table) -> int:
    return min(table.rules.seats, SEATS)  # a known limit lets the compiler unroll a loop


@inlined
def seat_after(table: Table, seat: int, steps: int) -> int:
    """For steps from 0 to once round."""
    seats = table.rules.seats
    return seat + steps - seats if seat + steps >= seats else seat + steps


@inlined
def steps_between(table: Table, start: int, seat: int) -> int:
    return seat - start + table.rules.seats if seat < start else seat - start
