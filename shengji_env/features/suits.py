"""A summary of each suit, shared by the situation's features and every action's."""

from typing import Annotated, Any

import numpy as np

from ..engine.cards import points_of, slots_of, strength_of, suit_of
from ..engine.constants import CALLS, LONGEST_SUIT, NOBODY, SEATS, SUITS
from ..engine.friends import copies_until_call
from ..engine.scoring import LEVEL_POINTS
from ..engine.state import Own, Table
from ..jit.compiling import array_of, inlined, kernel
from ..jit.memory import Reals, clear, stack_allocator
from ..knowledge.counting import Count
from ..knowledge.odds import standing_chance

_NAMES = (
    "points pairs wide masters blanks stands unseen_points point_density rounds_left "
    "enemy_void ally_void dealer_void enemy_no_pair called holds_called"
)
SUMMARY = np.dtype(
    [*((name, "f8") for name in _NAMES.split()), ("group_stands", "f8", LONGEST_SUIT)]
)
Summaries = Annotated[Any, array_of(SUMMARY)]
new_summaries = stack_allocator(SUMMARY, SUITS)


@inlined
def nearness_to_zero(amount: float) -> float:
    """1 for none, falling towards 0."""
    return 1.0 / (1.0 + 0.4 * amount)


@kernel
def mark_thresholds(points: float, marks: Reals) -> None:
    """Where the opponents' points stand against each line of the scoring table."""
    for line in range(len(marks)):
        marks[line] = min(1.0, max(-1.0, (points - LEVEL_POINTS * line) / 40))


@kernel
def summarise_suits(table: Table, own: Own, count: Count, summaries: Summaries) -> None:
    clear(summaries)
    for suit in range(SUITS):
        summary = summaries[suit]
        start, stop = slots_of(table, suit)
        best_unseen = -1
        for slot in range(stop - 1, start - 1, -1):
            held = own.hand[slot]
            summary.points += held * points_of(table, slot)
            summary.unseen_points += count.unseen[slot] * points_of(table, slot)
            summary.pairs += held >= 2
            summary.wide += held >= 3
            summary.masters += held * (strength_of(table, slot) >= best_unseen)
            summary.blanks += held * (points_of(table, slot) == 0)
            if held >= 2:
                summary.group_stands[slot - start] = standing_chance(table, own, count, slot, held)
                summary.stands += held * summary.group_stands[slot - start]
            else:
                summary.stands += held * (strength_of(table, slot) >= best_unseen)
            if count.unseen[slot]:
                best_unseen = max(best_unseen, strength_of(table, slot))
        holders = 0
        for seat in range(SEATS):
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
