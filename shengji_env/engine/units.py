"""Groups and tractors: splitting a lead into units, and cutting a play to match it.

Sets of strengths are bit masks, so neighbours are adjacent bits and equal cards share a bit.
"""

import numpy as np

from ..jit.bits import lowest_bit
from ..jit.compiling import inlined, kernel
from ..jit.memory import Bytes, clear, copy_into, stack_allocator
from .cards import LEVEL_STRENGTH, slots_of, slots_with, strength_of
from .constants import BOMB, LEVEL_SLOT, LONGEST_SUIT, NO_TRUMP, NOTHING, PRINTED_SUITS, TRUMPS
from .state import Table, Units, new_row

_new_choices = stack_allocator(np.int64, LONGEST_SUIT + 1)


@inlined
def _equal_level_cards(table: Table) -> int:
    return PRINTED_SUITS if table.trump == NO_TRUMP else PRINTED_SUITS - 1


@inlined
def strengths_held(table: Table, row: Bytes, suit: int, fewest: int, most: int) -> int:
    """The strengths of the suit's cards with `fewest` to `most` copies in the row."""
    start, stop = slots_of(table, suit)
    in_suit = (1 << stop) - (1 << start)
    slots = slots_with(row, fewest) & ~slots_with(row, most + 1) & in_suit
    plain = (slots & ((1 << LEVEL_SLOT) - 1)) >> start
    # The equal level cards have a slot each but share one strength. The cards above them follow.
    top, equals = slots >> LEVEL_SLOT, _equal_level_cards(table)
    any_equal, above_equals = int(top & ((1 << equals) - 1) != 0), top >> equals
    return plain | any_equal << LEVEL_STRENGTH | above_equals << (LEVEL_STRENGTH + 1)


@inlined
def run_starts(strengths: int, length: int) -> int:
    """The strengths at which `length` neighbours in a row begin."""
    for _ in range(length - 1):
        strengths &= strengths >> 1
    return strengths


@inlined
def longest_run(strengths: int) -> int:
    length = 0
    while strengths:
        strengths &= strengths >> 1
        length += 1
    return length


@inlined
def _size_key(width: int, length: int, top: int) -> int:
    """More cards, then wider, then stronger, then later in D C H S order: as slots ascend."""
    return (width * length) << 16 | width << 8 | top


@kernel
def _insert_unit(units: Units, width: int, length: int, top: int) -> None:
    place = int(units.count)
    key = _size_key(width, length, top)
    while place > 0:
        before = place - 1
        if _size_key(units.width[before], units.length[before], units.top[before]) > key:
            break
        units.width[place] = units.width[before]
        units.length[place] = units.length[before]
        units.top[place] = units.top[before]
        place = before
    units.width[place], units.length[place], units.top[place] = width, length, top
    units.count += 1


@kernel
def split_units(table: Table, play: Bytes, units: Units) -> None:
    clear(units)
    wider = slots_with(play, 1)
    for width in range(1, BOMB + 1):
        groups, wider = wider, slots_with(play, width + 1)
        groups &= ~wider
        length = top = 0
        while groups:
            slot, groups = lowest_bit(groups), groups & (groups - 1)
            step = strength_of(table, slot) - strength_of(table, top)
            if width == 1 or (length and step == 0):  # of equal cards, the first serves
                _insert_unit(units, width, 1, slot)
                continue
            if length and step > 1:
                _insert_unit(units, width, length, top)
                length = 0
            length, top = length + 1, slot
        if length:
            _insert_unit(units, width, length, top)


@inlined
def slot_with_strength(table: Table, suit: int, strength: int, equal: int) -> int:
    """`equal` chooses among the equal level cards."""
    if strength < LEVEL_STRENGTH:
        return slots_of(table, suit)[0] + strength
    if strength == LEVEL_STRENGTH:
        return LEVEL_SLOT + equal
    return LEVEL_SLOT + _equal_level_cards(table) - 1 + strength - LEVEL_STRENGTH


@kernel
def _move_unit(table: Table, left: Bytes, suit: int, choice: int, length: int, change: int) -> bool:
    """Add `change` copies along a run, unless that takes cards that are not left.

    A choice is PRINTED_SUITS × the run's top strength + which of the equal level cards it uses.
    """
    top, equal = choice // PRINTED_SUITS, choice % PRINTED_SUITS
    low = top - length + 1
    options = _equal_level_cards(table) if low <= LEVEL_STRENGTH <= top else 1
    if low < (LEVEL_STRENGTH if suit == TRUMPS and table.trump == NO_TRUMP else 0):
        return False
    if equal >= options:
        return False
    for strength in range(low, top + 1):
        if left[slot_with_strength(table, suit, strength, equal)] + change < 0:
            return False
    for strength in range(low, top + 1):
        left[slot_with_strength(table, suit, strength, equal)] += change
    return True


@kernel
def best_match(table: Table, play: Bytes, suit: int) -> int:
    """The top strength of the biggest unit, in the play's best cut into the lead's shapes.

    NOTHING if there is no such cut. The play is all of `suit`, and as long as the lead.
    """
    lead = table.lead
    highest = slots_of(table, suit)[1] - 1
    while play[highest] == 0:
        highest -= 1
    if lead.width[0] == 1:
        return strength_of(table, highest)
    first_choice = PRINTED_SUITS * strength_of(table, highest) + PRINTED_SUITS - 1
    left, choices = new_row(), _new_choices()
    copy_into(left, play)
    # Backtrack, strongest choice first. Singles come last, and fit whatever is left.
    unit, choice = 0, first_choice
    while unit < lead.count and lead.width[unit] > 1:
        width, length = lead.width[unit], lead.length[unit]
        while choice >= 0 and not _move_unit(table, left, suit, choice, length, -width):
            choice -= 1
        if choice >= 0:
            choices[unit] = choice
            unit += 1
            if unit < lead.count and (lead.width[unit] != width or lead.length[unit] != length):
                choice = first_choice  # units of one shape need trying in one order only
        elif unit == 0:
            return NOTHING
        else:
            unit -= 1
            _move_unit(table, left, suit, choices[unit], lead.length[unit], lead.width[unit])
            choice = choices[unit] - 1
    return choices[0] // PRINTED_SUITS
