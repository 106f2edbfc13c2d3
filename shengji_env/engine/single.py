"""Python's way in to one deal. A state is passed as an array of one: that is 20 times faster."""

from typing import Annotated, Any

import numpy as np

from ..jit.compiling import array_of, entry
from ..jit.memory import ByteRows, Bytes, GivenByteRows, GivenBytes, GivenInts, Ints
from .bidding import deal_on, fewest_copies
from .cards import pick_for
from .constants import AFTER_PACKET, NOTHING
from .dealing import lay_table
from .layout import SPANS, AllSeeingRows, Observations
from .moves import apply_pick, legal_picks, restart_move
from .observing import read_observation, write_all_seeing, write_mask, write_observation
from .restoring import cards_held, restore
from .state import OWN, TABLE, States, new_own, new_picks, new_table

Tables = Annotated[Any, array_of(TABLE)]
Owns = Annotated[Any, array_of(OWN)]

# These one-hot blocks index tables.
_ALWAYS_MARKED = tuple(
    (SPANS[name].start, SPANS[name].stop) for name in ("seat", "phase", "level", "trump")
)


@entry
def lay(states: States, level: int, dealer: int, first: int) -> None:
    lay_table(states[0], level, dealer, first)


@entry
def deal(states: States) -> None:
    deal_on(states[0])


@entry
def legal_mask(states: States, seat: int, mask: Bytes) -> None:
    state, picks = states[0], new_picks()
    write_mask(state.table, picks, legal_picks(state.table, state.seats[seat], picks), mask)


@entry
def step(states: States, action: int) -> bool:
    """Apply a legal action, and return whether it completed a move."""
    return apply_pick(states[0], pick_for(states[0].table, action))


@entry
def drop_picks(states: States) -> None:
    restart_move(states[0].table, states[0].seats[states[0].seat])


@entry
def smallest_bid(states: States, strain: int) -> int:
    state = states[0]
    after_packet = state.seats[state.seat].turn == AFTER_PACKET
    return fewest_copies(state.table, state.seat, strain, after_packet)


@entry
def observe(states: States, seat: int, out: Observations) -> None:
    write_observation(states[0].table, states[0].seats[seat], out[0])


@entry
def observe_all(states: States, rows: GivenInts, out: AllSeeingRows) -> None:
    for index in range(len(rows)):
        write_all_seeing(states[rows[index]], out[index])


@entry
def read_view(seen: Observations, tables: Tables, owns: Owns) -> None:
    read_observation(seen[0], tables[0], owns[0])


@entry
def rebuild(
    seen: Observations, hands: ByteRows, bottom: Bytes, states: States, sizes: Ints
) -> None:
    """Also report how many cards each other seat ought to hold."""
    table, own = new_table()[0], new_own()[0]
    read_observation(seen[0], table, own)
    restore(states[0], table, own, hands, bottom)
    for seat in range(len(sizes)):
        sizes[seat] = cards_held(table, own, seat)


@entry
def view_mask(tables: Tables, owns: Owns, mask: Bytes) -> None:
    picks = new_picks()
    write_mask(tables[0], picks, legal_picks(tables[0], owns[0], picks), mask)


@entry
def first_malformed(rows: GivenByteRows, bounds: GivenBytes) -> int:
    """Kernels have no bounds checks, so observations from outside are checked here first."""
    for index in range(len(rows)):
        outside = False
        for column in range(len(bounds)):
            outside |= bool(np.uint8(rows[index, column]) > np.uint8(bounds[column]))
        marked = True
        for start, stop in _ALWAYS_MARKED:
            marked &= rows[index, start:stop].sum() == 1
        if outside or not marked:
            return index
    return NOTHING
