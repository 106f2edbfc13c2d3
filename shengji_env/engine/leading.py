"""Leads, and throws that fail."""

from ..jit.compiling import inlined, kernel
from ..jit.memory import Bytes, Ints, copy_into
from .cards import lowest_slot, offer_cards, pick_of, slots_of, strength_of, suit_of
from .constants import CARDS, DECKS, FINISH, NOTHING
from .seats import seats_at
from .state import Own, State, Table, Units, new_row
from .turns import add_pick, return_picks
from .units import longest_run, run_starts, split_units, strengths_held


@kernel
def _legal_extensions(table: Table, own: Own, first: int, picks: Ints) -> int:
    """Without throws: the picks that can still end as one tractor, in whatever order."""
    suit, width = suit_of(table, first), own.picks[first]
    picked = strengths_held(table, own.picks, suit, 1, DECKS)
    count = 0
    if width > 1:
        usable = picked | strengths_held(table, own.hand, suit, width, DECKS)
        start, stop = slots_of(table, suit)
        for slot in range(start, stop):
            strength, anchor = strength_of(table, slot), strength_of(table, first)
            span = (2 << max(strength, anchor)) - (1 << min(strength, anchor))
            if own.hand[slot] >= width and not picked >> strength & 1 and usable & span == span:
                picks[count] = pick_of(slot, width)
                count += 1
    if longest_run(picked) * width == own.picked:
        picks[count] = FINISH
        count += 1
    return count


@kernel
def legal_leads(table: Table, own: Own, picks: Ints) -> int:
    if own.picked == 0:
        return offer_cards(own.hand, 0, CARDS, DECKS, picks, 0)
    first = lowest_slot(own.picks)
    if not table.rules.throws:
        return _legal_extensions(table, own, first, picks)
    start, stop = slots_of(table, suit_of(table, first))
    count = 0
    for slot in range(start, stop):
        if own.picks[slot] == 0:
            count = offer_cards(own.hand, slot, slot + 1, DECKS, picks, count)
    picks[count] = FINISH
    return count + 1


@inlined
def can_beat(table: Table, hand: Bytes, suit: int, lead: Units, unit: int) -> bool:
    """Whether a throw would fail on this unit, for these cards."""
    held = strengths_held(table, hand, suit, lead.width[unit], DECKS)
    low = strength_of(table, lead.top[unit]) - lead.length[unit] + 1
    return run_starts(held, lead.length[unit]) >> (low + 1) != 0


@kernel
def _smallest_beatable_unit(state: State) -> int:
    table = state.table
    for unit in range(table.lead.count - 1, -1, -1):
        for seat in range(seats_at(table)):
            hand = state.seats[seat].hand
            if seat != state.seat and can_beat(table, hand, table.lead_suit, table.lead, unit):
                return unit
    return NOTHING


@kernel
def _fail_throw(state: State, unit: int) -> None:
    """Show the whole attempt, and keep only this unit among the picks."""
    table, own = state.table, state.seats[state.seat]
    width, top = table.lead.width[unit], table.lead.top[unit]
    attempt = new_row()
    copy_into(attempt, own.picks)
    return_picks(own)
    add_pick(own, top, width)
    wanted = strength_of(table, top) - table.lead.length[unit] + 1
    start, stop = slots_of(table, table.lead_suit)
    for slot in range(start, stop):
        table.shown[state.seat, slot] = max(table.shown[state.seat, slot], attempt[slot])
        if attempt[slot] == width and strength_of(table, slot) == wanted < strength_of(table, top):
            add_pick(own, slot, width)
            wanted += 1


@kernel
def settle_lead(state: State) -> None:
    """Make the picks the trick's lead, cut down to one unit if they are a throw that fails."""
    table, own = state.table, state.seats[state.seat]
    table.lead_suit = suit_of(table, lowest_slot(own.picks))
    split_units(table, own.picks, table.lead)
    if table.lead.count > 1:
        unit = _smallest_beatable_unit(state)
        if unit != NOTHING:
            _fail_throw(state, unit)
            split_units(table, own.picks, table.lead)
    table.lead_size = own.picked
