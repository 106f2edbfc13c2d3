"""`heuristic` in the tricks. A score is in points: those expected now, less the cards' later use."""

from shengji_env.engine.cards import lowest_slot, points_in, points_of, strength_of, suit_of
from shengji_env.engine.constants import CALLS, TRUMPS
from shengji_env.engine.friends import answers_call, copies_until_call
from shengji_env.engine.seats import seats_at
from shengji_env.engine.state import Own, Table
from shengji_env.engine.units import strengths_held
from shengji_env.jit.compiling import kernel
from shengji_env.knowledge.counting import Count, stronger_unseen
from shengji_env.knowledge.odds import (
    holding_chances,
    picks_standing_chance,
    power_in_reach,
    run_through,
    side_wins,
    standing_chance,
    trick_chance,
)

_POINTS_PER_CARD = 1.9  # 100 points over 54 cards
_LEAD_WORTH = 4.0
_HIDDEN_BOTTOM_POINTS = 8


@kernel
def _later_use(table: Table, own: Own, count: Count, slot: int, copies: int) -> float:
    """What these cards would be worth if they were kept."""
    suit, strength, held = suit_of(table, slot), strength_of(table, slot), own.hand[slot]
    mastery = 1.0 / (1.0 + 0.35 * stronger_unseen(table, count, suit, strength, 1))
    if suit == TRUMPS:
        worth = copies * (3.0 + 0.25 * strength + 14.0 * mastery)
    else:
        worth = copies * (0.1 * strength + 9.0 * mastery + 0.12 * count.length[suit])
    if held > 1:
        worth += 1.5 + 8.0 / (1.0 + 0.4 * stronger_unseen(table, count, suit, strength, held))
    if answers_call(table, slot, copies) and table.dealer_side[own.seat]:
        worth += 40.0  # playing a called copy from the dealer's side loses a friend
    return worth


@kernel
def _last_trick_guard(table: Table, own: Own, count: Count, slot: int, copies: int) -> float:
    """Near the end, the best trump is saved for the bottom."""
    if suit_of(table, slot) != TRUMPS or count.hand_size > 8 or copies < own.hand[slot]:
        return 0.0
    if own.hand[slot + 1 :].sum():
        return 0.0
    stake = points_in(table, own.bottom) if table.burier == own.seat else _HIDDEN_BOTTOM_POINTS
    return 2.0 * stake / (1.0 + stronger_unseen(table, count, TRUMPS, strength_of(table, slot), 1))


@kernel
def _cost(table: Table, own: Own, count: Count, slot: int, copies: int) -> float:
    return _later_use(table, own, count, slot, copies) + _last_trick_guard(
        table, own, count, slot, copies
    )


@kernel
def score_follow(
    table: Table, own: Own, count: Count, slot: int, copies: int, as_it_stands: float
) -> float:
    """`as_it_stands` is the side's chance of the trick if this seat does not take it."""
    chance, gain = as_it_stands, 0.0
    power = power_in_reach(table, own, count, slot, copies)
    takes = power > table.power
    if takes:
        chance = trick_chance(table, own, count, power, 1.0)
        to_come = _POINTS_PER_CARD * table.lead_size * (seats_at(table) - 1 - table.plays)
        gain = 2.0 * (chance - as_it_stands) * (table.trick_points + to_come + _LEAD_WORTH)
        gain += 2.0 * chance
    gain += (2.0 * chance - 1.0) * points_of(table, slot) * copies
    # Picks of different widths compare as whole plays made of cards like these.
    wanted = table.lead_size - own.picked
    cost = _cost(table, own, count, slot, copies)
    if takes:
        return gain - cost * wanted / copies
    return (gain - cost) * wanted / copies


@kernel
def _draws_friend(table: Table, own: Own, slot: int) -> bool:
    for call in range(CALLS):
        called = table.call_slot[call]
        if copies_until_call(table, call) > 0 and suit_of(table, called) == suit_of(table, slot):
            return True
    return False


@kernel
def score_first_lead(table: Table, own: Own, count: Count, slot: int, copies: int) -> float:
    suit = suit_of(table, slot)
    length, top = run_through(table, own, slot, copies)
    no_enemy, no_ally, _ = holding_chances(table, own, count, suit, top, copies, length)
    chance = side_wins(1.0, no_enemy, no_ally)
    stake = (
        points_of(table, slot) * copies + _POINTS_PER_CARD * (seats_at(table) - 1) * copies * length
    )
    score = (2.0 * chance - 1.0) * stake + _LEAD_WORTH * no_enemy * no_ally
    # Side winners spoil as voids appear, so keeping them counts for less than keeping trumps.
    score -= (0.9 if suit == TRUMPS else 0.4) * _cost(table, own, count, slot, copies)
    if copies < own.hand[slot]:
        score -= 10.0
    if table.dealer_side[own.seat] and _draws_friend(table, own, slot):
        score += 3.0
    return score


@kernel
def score_later_lead(table: Table, own: Own, count: Count, slot: int, copies: int) -> float:
    """Finishing scores 0: add only what makes a tractor, or a throw that should stand."""
    if copies < own.hand[slot] or (
        answers_call(table, slot, copies) and table.dealer_side[own.seat]
    ):
        return -1.0
    first, suit = lowest_slot(own.picks), suit_of(table, slot)
    picked = strengths_held(table, own.picks, suit, copies, copies)
    neighbours = (picked << 1 | picked >> 1) & ~picked
    if copies > 1 and own.picks[first] == copies and neighbours >> strength_of(table, slot) & 1:
        return 10.0
    if suit == TRUMPS and count.length[TRUMPS] < count.hand_size:
        return -1.0
    stands = picks_standing_chance(table, own, count) * standing_chance(
        table, own, count, slot, copies
    )
    return copies * (stands - 0.75)
