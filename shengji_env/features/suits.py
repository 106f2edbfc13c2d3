"""A summary of each suit, shared by the situation's features and every action's."""

from typing import Annotated, Any

import numpy as np
from numba import from_dtype

from ..engine.cards import points_of, slots_held, slots_of, strength_of, suit_of
from ..engine.constants import CALL, CALLS, LONGEST_SUIT, NOBODY, SEATS, SUITS
from ..engine.friends import copies_until_call
from ..engine.scoring import STEP_POINTS
from ..engine.seats import seat_after, seats_at
from ..engine.state import Own, Table
from ..jit.bits import count_bits, highest_bit, lowest_bit
from ..jit.compiling import array_of, inlined
from ..jit.memory import Reals, clear, stack_allocator
from ..knowledge.counting import Count, known_ruffers
from ..knowledge.odds import standing_chance
from .tells import read_suit

_NAMES = (
    "points pairs wide masters blanks stands unseen_points point_density rounds_left "
    "enemy_void ally_void dealer_void enemy_no_pair called holds_called ruffers"
)
# The last two count the cards at each place in the suit and above it.
SUMMARY = np.dtype(
    [
        *((name, "f8") for name in _NAMES.split()),
        ("group_stands", "f8", LONGEST_SUIT),
        ("void_behind", "f4", SEATS - 1),
        ("by_others", "f4", (3, SEATS - 1)),  # bids, cards, and the weakest card
        ("held_from", "i4", LONGEST_SUIT + 2),
        ("unseen_from", "i4", LONGEST_SUIT + 2),
    ]
)
Summary = Annotated[Any, from_dtype(SUMMARY)]
Summaries = Annotated[Any, array_of(SUMMARY)]
new_summaries = stack_allocator(SUMMARY, SUITS)


@inlined
def nearness_to_zero(amount: float) -> float:
    """1 for none, falling towards 0."""
    return 1.0 / (1.0 + 0.4 * amount)


@inlined
def mark_thresholds(table: Table, points: float, marks: Reals) -> None:
    """Where the opponents' points stand against each line of the scoring table."""
    step = STEP_POINTS * table.rules.decks
    for line in range(len(marks)):
        marks[line] = min(1.0, max(-1.0, (points - step * line) / (step / 2)))


@inlined
def _sum_cards(table: Table, own: Own, count: Count, suit: int, summary: Summary) -> None:
    start, stop = slots_of(table, suit)
    unseen_slots = slots_held(table, count.unseen, suit, 1)
    best_unseen = strength_of(table, highest_bit(unseen_slots)) if unseen_slots else -1
    points = unseen_points = masters = lone_masters = blanks = held_from = unseen_from = 0
    for slot in range(stop - 1, start - 1, -1):
        held, unseen, worth = own.hand[slot], count.unseen[slot], points_of(table, slot)
        is_master = strength_of(table, slot) >= best_unseen
        points, unseen_points = points + held * worth, unseen_points + unseen * worth
        masters, lone_masters = masters + held * is_master, lone_masters + (held == 1) * is_master
        blanks += held * (worth == 0)
        held_from, unseen_from = held_from + held, unseen_from + unseen
        summary.held_from[slot - start], summary.unseen_from[slot - start] = held_from, unseen_from
    summary.points, summary.unseen_points = points, unseen_points
    summary.masters, summary.blanks, summary.stands = masters, blanks, lone_masters
    summary.pairs = count_bits(slots_held(table, own.hand, suit, 2))
    summary.wide = count_bits(slots_held(table, own.hand, suit, 3))


@inlined
def _weigh_groups(table: Table, own: Own, count: Count, suit: int, summary: Summary) -> None:
    start, groups = slots_of(table, suit)[0], slots_held(table, own.hand, suit, 2)
    while groups:
        slot, groups = lowest_bit(groups), groups & (groups - 1)
        held = own.hand[slot]
        summary.group_stands[slot - start] = standing_chance(table, own, count, slot, held)
        summary.stands += held * summary.group_stands[slot - start]


@inlined
def summarise_suits(
    table: Table, own: Own, count: Count, wanted: int, summaries: Summaries
) -> None:
    """`wanted` has a bit for each suit that an action may ask about."""
    clear(summaries)
    for suit in range(SUITS):
        summary = summaries[suit]
        _sum_cards(table, own, count, suit, summary)
        if not wanted >> suit & 1:
            continue
        _weigh_groups(table, own, count, suit, summary)
        if table.phase >= CALL and not table.plays:
            tells = summary.by_others
            read_suit(table, own.seat, suit, tells[0], tells[1], tells[2])
        summary.ruffers, holders = known_ruffers(table, own, suit), 0
        for place in range(seats_at(table) - 1):
            seat = seat_after(table, own.seat, place + 1)
            summary.void_behind[place] = count.void_chance[seat, suit] * (2 * count.ally[seat] - 1)
        for seat in range(seats_at(table)):
            if seat != own.seat:
                holders += not table.void[seat, suit]
                summary.enemy_no_pair += table.no_pair[seat, suit] * (1.0 - count.ally[seat])
                summary.ally_void += count.void_chance[seat, suit] * count.ally[seat]
                summary.enemy_void += count.void_chance[seat, suit] * (1.0 - count.ally[seat])
        summary.point_density = summary.unseen_points / (2 + count.unseen_length[suit])
        summary.rounds_left = count.unseen_length[suit] / max(1, holders)
        if table.dealer != NOBODY and table.dealer != own.seat:
            summary.dealer_void = count.void_chance[table.dealer, suit]
    for call in range(CALLS):
        if copies_until_call(table, call) > 0:
            summary = summaries[suit_of(table, table.call_slot[call])]
            summary.called = 1.0
            summary.holds_called = own.hand[table.call_slot[call]]
