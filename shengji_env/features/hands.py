"""How strong each hand is against the others, for a critic that sees them all."""

import numpy as np

from ..engine.cards import points_of, slots_held, strength_of
from ..engine.constants import DECKS, HAND_SIZE, LONGEST_SUIT, NOTHING, SEATS, TRUMPS
from ..engine.seats import seats_at
from ..engine.state import Table
from ..jit.bits import lowest_bit
from ..jit.compiling import inlined
from ..jit.memory import ByteRows
from .layout import SeatRecords
from .spreads import Spread, Spreads, enmity, stronger_cards
from .suits import nearness_to_zero

# By the number of stronger cards in the other hands.
_COUNTS = np.arange(SEATS * LONGEST_SUIT * DECKS)
_TRUMP_TIER, _SIDE_TIER = np.digitize(_COUNTS, [1, 3, 6, 11, 21]), np.digitize(_COUNTS, [1, 3, 7])


@inlined
def _pair_rivals(
    table: Table, spread: Spread, seats: SeatRecords, place: int, strength: int
) -> tuple[int, float]:
    """The other hands with a stronger pair, and the chance that none is an enemy's."""
    hands, safe = 0, 1.0
    for other in range(seats_at(table)):
        if other != place and spread.best_pair[other] > strength:
            hands, safe = hands + 1, safe * (1 - enmity(seats, place, other))
    return min(hands, 2), safe


@inlined
def _describe_trumps(
    table: Table, hands: ByteRows, spread: Spread, seats: SeatRecords, place: int
) -> None:
    out, last_pair = seats[place], NOTHING - 1
    slots = slots_held(table, hands[place], TRUMPS, 1)
    rivals = max(1, spread.length.sum() - spread.length[place])
    while slots:
        slot, slots = lowest_bit(slots), slots & (slots - 1)
        held, strength = hands[place, slot], strength_of(table, slot)
        cards, hostile = stronger_cards(spread, place, strength)
        out.trump_tiers[_TRUMP_TIER[cards]] += held / 2
        out.trump_mastery += held * nearness_to_zero(2 * hostile) / 2
        out.best_trump = 2 * nearness_to_zero(2 * hostile)
        out.trump_height += held * (1 - cards / rivals) ** 2 / 4
        stands = cards == 0
        if held > 1:
            tier = _pair_rivals(table, spread, seats, place, strength)[0]
            out.trump_pair_tiers[tier] += 1
            stands = tier == 0
            out.trump_tractors += strength == last_pair + 1
            out.trump_wide += held - 2
            last_pair = strength
        out.trump_throw += held * stands / 3
    longest = 0.0
    for other in range(seats_at(table)):
        longest = max(longest, spread.length[other] * min(1.0, 2 * enmity(seats, place, other)))
    out.trump_surplus = (spread.length[place] - longest) / 4
    out.trump_points = spread.points[place] / 20


@inlined
def _describe_side_suit(
    table: Table, hands: ByteRows, spreads: Spreads, suit: int, seats: SeatRecords, place: int
) -> None:
    out, spread, last_pair = seats[place], spreads[suit], NOTHING - 1
    length, rounds, others, longest, points = spread.length[place], HAND_SIZE, 0, 0, 0
    for other in range(seats_at(table)):
        if other != place:
            others, points = others + spread.length[other], points + spread.points[other]
            longest = max(longest, spread.length[other])
            if spreads[TRUMPS].length[other] and enmity(seats, place, other) > 0.4:
                rounds = min(rounds, spread.length[other])  # until an enemy can ruff
    masters, throw, throw_points = 0.0, 0, 0
    slots = slots_held(table, hands[place], suit, 1)
    while slots:
        slot, slots = lowest_bit(slots), slots & (slots - 1)
        held, strength = hands[place, slot], strength_of(table, slot)
        cards, hostile = stronger_cards(spread, place, strength)
        wins = nearness_to_zero(8 * hostile)
        out.side_tiers[_SIDE_TIER[cards]] += held / (8 if cards > 6 else 2)
        out.side_mastery += held * wins / 4
        out.side_height += held * (1 - cards / max(1, others)) ** 2 / 8
        stands = cards == 0
        if held > 1:
            tier, safe = _pair_rivals(table, spread, seats, place, strength)
            out.side_pair_tiers[tier] += 0.5
            out.safe_pairs += 0.5 * safe * (rounds > 1)
            out.side_tractors += strength == last_pair + 1
            out.side_wide += held - 2
            wins, last_pair = max(wins, safe), strength
            stands = tier == 0
        throw, throw_points = (
            throw + held * stands,
            throw_points + held * stands * points_of(table, slot),
        )
        masters += held * wins
        safe_share = wins * (rounds > 0)
        out.safe_points += held * points_of(table, slot) * safe_share / 20
        out.loose_points += held * points_of(table, slot) * (1 - safe_share) / 30
    out.cashable += min(masters, rounds) / 4
    out.best_throw = max(out.best_throw, throw / 4)
    if rounds:
        out.safe_throw += throw / 6
        out.throw_haul += (throw_points + points * min(1.0, 4 * throw / max(1, others))) / 60
    out.long_cards += max(0, length - longest) / 3
    if others:
        trumps = spreads[TRUMPS].length[place]
        ruffs = min(trumps, max(0.0, others / (seats_at(table) - 1) - length))
        out.side_voids += length == 0
        out.shortest_side = max(out.shortest_side, 2 * nearness_to_zero(length))
        out.ruffs += ruffs / 3
        out.ruffable_points += ruffs * points / others / 6


@inlined
def describe_hands(table: Table, hands: ByteRows, spreads: Spreads, seats: SeatRecords) -> None:
    """Each seat's `side_chance` must be known."""
    for place in range(seats_at(table)):
        _describe_trumps(table, hands, spreads[TRUMPS], seats, place)
        for suit in range(TRUMPS):
            _describe_side_suit(table, hands, spreads, suit, seats, place)
