"""How the trick will go: as it stands, or with the move that a pick is building."""

from ..engine.cards import points_in, points_of, strength_of, suit_of
from ..engine.constants import NOTHING, TRUMPS
from ..engine.seats import seats_at
from ..engine.state import UNITS, Own, Table, Units, new_row
from ..engine.units import split_units
from ..jit.compiling import inlined
from ..jit.memory import Reals, copy_into, stack_allocator
from ..knowledge.counting import Count
from ..knowledge.proofs import must_fail
from ..knowledge.threats import OTHERS, Threats, at_least, beats, unit_stands
from .layout import ActionRecord
from .suits import nearness_to_zero

_LEAST_HOPE = 0.1
_new_units = stack_allocator(UNITS, 1)


@inlined
def weigh_threats(
    table: Table, threats: Threats, lead: Units, led: int, power: int, by_place: Reals
) -> tuple[float, float]:
    """Each later seat's threat, signed by its side; and the chances of no enemy's, and no ally's."""
    no_enemy = no_ally = 1.0
    for place in range(seats_at(table) - 1 - table.plays):
        chance, ally = beats(threats, place, lead, led, power), threats.ally[place]
        by_place[place] = chance * (2 * ally - 1)
        no_enemy, no_ally = no_enemy * (1 - chance * (1 - ally)), no_ally * (1 - chance * ally)
    return no_enemy, no_ally


@inlined
def describe_lead(
    table: Table,
    own: Own,
    count: Count,
    threats: Threats,
    slot: int,
    copies: int,
    out: ActionRecord,
) -> None:
    """The lead that the picks would be, with these copies added. `slot` may be one of theirs."""
    cards, lead, suit = new_row(), _new_units()[0], suit_of(table, slot)
    size = own.picked + copies
    if own.picked:
        copy_into(cards, own.picks)
        cards[slot] += copies
        split_units(table, cards, lead)
        out.move_points = points_in(table, cards) / 20
    else:
        lead.count, lead.width[0], lead.length[0], lead.top[0] = 1, copies, 1, slot
        out.move_points = copies * points_of(table, slot) / 20
    stands = 1.0
    for unit in range(lead.count - 1 if lead.count > 1 else NOTHING, -1, -1):
        top, width = lead.top[unit], lead.width[unit]
        fails = stands * (1 - unit_stands(table, count, threats, lead, unit))
        out.falls_to_single += fails * (width == 1)
        out.fallback_points += fails * width * points_of(table, top) / 10
        out.fallback_strength += fails * strength_of(table, top) / 6
        stands -= fails
    power = strength_of(table, lead.top[0])
    no_enemy, no_ally = weigh_threats(table, threats, lead, suit, power, out.threats)
    out.holds_off_enemies, out.holds_off_allies = no_enemy, no_ally
    out.move_stands, out.move_wins = stands, stands * no_enemy
    out.hopeless = copies > 0 and (stands < _LEAST_HOPE or must_fail(table, own, count, lead))
    out.move_size, out.move_haul = size / 4, stands * no_enemy * size / 3
    out.move_is_throw, out.move_is_trump = lead.count > 1, suit == TRUMPS
    out.move_biggest = lead.width[0] * lead.length[0] / 2
    out.move_leaves = 2 * nearness_to_zero(count.hand_size - copies)
    for place in range(seats_at(table) - 1):
        emptied = 1 - at_least(threats.length[suit, place], size + 1)
        out.empties_allies += emptied * threats.ally[place] / 2
        out.empties_enemies += emptied * (1 - threats.ally[place]) / 2


@inlined
def describe_keeping(
    table: Table, own: Own, threats: Threats, slot: int, out: ActionRecord
) -> None:
    """What the card would be worth as a later lead."""
    suit, strength = suit_of(table, slot), strength_of(table, slot)
    single = pair = 1.0
    for place in range(OTHERS):
        lacks, enemy = threats.lacks[suit, strength + 1], 1 - threats.ally[place]
        single *= 1 - enemy * (1 - lacks[0, place])
        pair *= 1 - enemy * (1 - lacks[1, place])
    out.safe_alone, out.safe_paired = single, pair * (own.hand[slot] > 1)
