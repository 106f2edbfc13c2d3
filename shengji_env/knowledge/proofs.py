"""What a seat can be sure of, from counting alone."""

from ..engine.cards import slots_of, strength_of, suit_of
from ..engine.leading import can_beat
from ..engine.restoring import cards_held
from ..engine.seats import seats_at
from ..engine.state import UNITS, Own, Table, Units
from ..engine.units import split_units
from ..jit.compiling import kernel
from ..jit.memory import stack_allocator
from .counting import Count, count_cards, new_count

_new_units = stack_allocator(UNITS, 1)


@kernel
def must_fail(table: Table, own: Own, count: Count, lead: Units) -> bool:
    """Whether a shown card beats a unit of a throw, or too many that would are unseen to be out of play."""
    if lead.count < 2:
        return False
    suit = suit_of(table, lead.top[0])
    holders, out_of_play = 0, count.unseen_length.sum()
    for seat in range(seats_at(table)):
        if seat != own.seat:
            holders += not table.void[seat, suit]
            out_of_play -= cards_held(table, own, seat)
    start, stop = slots_of(table, suit)
    for unit in range(lead.count):
        for seat in range(seats_at(table)):
            if seat != own.seat and can_beat(table, table.shown[seat], suit, lead, unit):
                return True
        surplus = 0  # the stronger cards that no hand could take without beating the unit
        for slot in range(start, stop):
            if strength_of(table, slot) > strength_of(table, lead.top[unit]):
                surplus += max(0, count.unseen[slot] - holders * (lead.width[unit] - 1))
        if lead.length[unit] == 1 and surplus > out_of_play:
            return True
    return False


@kernel
def picks_must_fail(table: Table, own: Own) -> bool:
    """Of a leader."""
    count, lead = new_count()[0], _new_units()[0]
    count_cards(table, own, count)
    split_units(table, own.picks, lead)
    return must_fail(table, own, count, lead)
