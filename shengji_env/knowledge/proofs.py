"""What a seat can be sure of, from counting alone."""

from ..engine.cards import slots_of, strength_of, suit_of
from ..engine.checking import FINE, read_checked
from ..engine.constants import NOBODY, NOTHING, PLAY, SEATS
from ..engine.friends import copies_until_call
from ..engine.layout import ObservationRecords
from ..engine.leading import can_beat
from ..engine.restoring import cards_held
from ..engine.seats import seat_after, seats_at
from ..engine.state import UNITS, Own, Table, Units, new_own, new_table
from ..engine.units import split_units
from ..jit.compiling import entry, kernel
from ..jit.memory import RealRows, stack_allocator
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


@kernel
def proven_side(table: Table, own: Own, seat: int) -> int:
    """1 if a seat must end on the dealer's side, 0 if it cannot, and otherwise NOTHING."""
    if table.dealer_side[seat]:
        return 1
    if table.phase != PLAY:
        return 0 if table.rules.teams and table.dealer != NOBODY else NOTHING
    side = 0
    for call in range(table.rules.calls):
        slot, wait = table.call_slot[call], copies_until_call(table, call)
        held = own.hand[slot] + own.picks[slot]
        unseen = table.rules.decks - table.gone[slot] - held - own.bottom[slot]
        if seat == table.burier and wait > held + unseen:
            return 1  # the called copy is in the bottom
        may_hold = unseen > 0 and not table.void[seat, suit_of(table, slot)]
        may_be_buried = seat == table.burier and wait > held
        if wait > 0 and (held > 0 if seat == own.seat else may_hold or may_be_buried):
            side = NOTHING
    return side


@entry
def settle_proven_sides(seen: ObservationRecords, chances: RealRows) -> None:
    """Of ending on the dealer's side, with seats counted from the observer. A missing seat has none."""
    table, own = new_table()[0], new_own()[0]
    for row in range(len(seen)):
        if read_checked(seen[row], table, own) == FINE:
            for place in range(SEATS):
                is_seated = place < seats_at(table)
                side = (
                    proven_side(table, own, seat_after(table, own.seat, place)) if is_seated else 0
                )
                chances[row, place] = chances[row, place] if side == NOTHING else side
