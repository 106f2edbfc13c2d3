"""Rough chances in the trick: whether a pick takes it, and whether that will hold."""

import math

import numpy as np

from ..engine.cards import slots_of, strength_of, suit_length, suit_of
from ..engine.constants import BOMB, CARDS, DECKS, NOTHING, TRUMPS
from ..engine.seats import seat_after, seats_at
from ..engine.state import Own, Table, new_row
from ..engine.tricks import LINE, RUFF, SUIT_BOMB, power_of
from ..engine.units import best_match, run_starts, strengths_held
from ..jit.compiling import inlined, kernel
from .counting import Count

_CHOOSE = np.array([[math.comb(n, k) for k in range(DECKS + 1)] for n in range(DECKS + 1)])


@kernel
def _biggest_unit_top(table: Table, own: Own, slot: int) -> int:
    """The top of the strongest run that this pick can still make of the lead's biggest unit."""
    suit, width, length = suit_of(table, slot), table.lead.width[0], table.lead.length[0]
    wanted = strengths_held(table, own.picks, suit, 1, DECKS) | 1 << strength_of(table, slot)
    starts = run_starts(wanted | strengths_held(table, own.hand, suit, width, DECKS), length)
    for low in range(LINE - length, -1, -1):
        if starts >> low & 1 and wanted & ~(((1 << length) - 1) << low) == 0:
            return low + length - 1
    return NOTHING


@kernel
def power_in_reach(table: Table, own: Own, count: Count, slot: int, copies: int) -> int:
    """The power of the match or bomb that a follower's pick is building; NOTHING if none."""
    suit, lead = suit_of(table, slot), table.lead
    strength = strength_of(table, slot)
    if suit != table.lead_suit and suit != TRUMPS:
        return NOTHING
    if copies == table.lead_size:
        return power_of(table, suit, strength, copies == BOMB)
    if suit != table.lead_suit and count.length[table.lead_suit]:
        return NOTHING
    if suit_length(table, own.picks, suit) < own.picked:
        return NOTHING
    if count.length[suit] + own.picked < table.lead_size:
        return NOTHING
    width = lead.width[0]
    if own.picked < width * lead.length[0]:
        if copies < width or strengths_held(table, own.picks, suit, 1, width - 1):
            return NOTHING
        strength = _biggest_unit_top(table, own, slot)
    else:
        after = new_row()
        for each in range(CARDS):
            after[each] = own.picks[each] + (copies if each == slot else 0)
        tops = run_starts(strengths_held(table, after, suit, width, DECKS), lead.length[0])
        strength = int(math.log2(tops)) + lead.length[0] - 1 if tops else NOTHING
        unit, covered = 0, 0
        while covered <= own.picked:
            covered += lead.width[unit] * lead.length[unit]
            unit += 1
        if copies < lead.width[unit - 1]:
            return NOTHING
    if strength != NOTHING and lead.count > 1 and width > 1:
        pool = new_row()
        for each in range(CARDS):
            pool[each] = own.picks[each] + own.hand[each]
        if best_match(table, pool, suit) == NOTHING:
            return NOTHING
    return NOTHING if strength == NOTHING else power_of(table, suit, strength, False)


@inlined
def _ways_to_beat(table: Table, count: Count, suit: int, strength: int, width: int) -> int:
    """How many sets of unseen cards make a stronger group of this width."""
    start, stop = slots_of(table, suit)
    ways = 0
    for slot in range(start, stop):
        if strength_of(table, slot) > strength:
            ways += _CHOOSE[count.unseen[slot], width]
    return ways


@inlined
def _holds_one(share: float, ways: int, width: int, length: int) -> float:
    expected = ways * share**width * (0.12 if length > 1 else 1.0)
    return 1.0 - 1.0 / (1.0 + expected * (1.0 + 0.6 * expected))  # close to 1 − exp(−expected)


@inlined
def holding_chances(
    table: Table, own: Own, count: Count, led: int, power: int, width: int, length: int
) -> tuple[float, float, float]:
    """For a winning power: the chances that no enemy behind beats it, nor an ally, nor a ruff."""
    line, strength = power // LINE, power % LINE
    ruffed = line >= RUFF
    if line % 2 == SUIT_BOMB:
        width, length = BOMB, 1
    thrown = table.plays > 0 and table.lead.count > 1
    in_suit = 0 if ruffed or thrown else _ways_to_beat(table, count, led, strength, width)
    in_trumps = 0
    if led != TRUMPS:
        in_trumps = _ways_to_beat(table, count, TRUMPS, strength if ruffed else NOTHING, width)
    no_enemy = no_ally = no_ruff = 1.0
    for distance in range(1, seats_at(table) - table.plays):
        seat = seat_after(table, own.seat, distance)
        beats = _holds_one(count.share[seat, led], in_suit, width, length)
        if width == 2 and table.no_pair[seat, led]:
            beats *= 0.15
        ruffs = count.void_chance[seat, led] * _holds_one(
            count.share[seat, TRUMPS], in_trumps, width, length
        )
        beats = min(1.0, beats + ruffs)
        no_enemy *= 1.0 - beats * (1.0 - count.ally[seat])
        no_ally *= 1.0 - beats * count.ally[seat]
        no_ruff *= 1.0 - ruffs
    return no_enemy, no_ally, no_ruff


@inlined
def side_wins(ally_is_winning: float, no_enemy: float, no_ally: float) -> float:
    """The chance that the player's side takes the trick. If both sides can, it is a toss-up."""
    contested = 0.5 * (1.0 - no_enemy) * (1.0 - no_ally)
    return ally_is_winning * no_enemy * no_ally + no_enemy * (1.0 - no_ally) + contested


@kernel
def trick_chance(table: Table, own: Own, count: Count, power: int, ally_is_winning: float) -> float:
    lead = table.lead
    no_enemy, no_ally, _ = holding_chances(
        table, own, count, table.lead_suit, power, lead.width[0], lead.length[0]
    )
    return side_wins(ally_is_winning, no_enemy, no_ally)


@inlined
def run_through(table: Table, own: Own, slot: int, copies: int) -> tuple[int, int]:
    """The length and top strength of the tractor of this width that the hand and picks have here."""
    suit, top = suit_of(table, slot), strength_of(table, slot)
    if copies == 1:
        return 1, top
    held = strengths_held(table, own.hand, suit, copies, DECKS)
    held |= strengths_held(table, own.picks, suit, copies, copies)
    low = top
    while held >> (top + 1) & 1:
        top += 1
    while low > 0 and held >> (low - 1) & 1:
        low -= 1
    return top - low + 1, top


@inlined
def standing_chance(table: Table, own: Own, count: Count, slot: int, copies: int) -> float:
    """The chance that no other hand could beat this unit of a throw."""
    suit = suit_of(table, slot)
    length, top = run_through(table, own, slot, copies)
    ways, chance = _ways_to_beat(table, count, suit, top, copies), 1.0
    for seat in range(seats_at(table)):
        beats = _holds_one(count.share[seat, suit], ways, copies, length)
        chance *= 1.0 - beats * (0.15 if copies == 2 and table.no_pair[seat, suit] else 1.0)
    return chance if copies > 1 or ways == 0 else chance * 0.3  # an unseen single is somewhere


@kernel
def picks_standing_chance(table: Table, own: Own, count: Count) -> float:
    chance = 1.0
    for slot in range(CARDS):
        if own.picks[slot]:
            chance *= standing_chance(table, own, count, slot, own.picks[slot])
    return chance
