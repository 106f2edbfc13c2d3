"""`baseline`, the frozen yardstick. Every strength figure depends on it: never change its play."""

from shengji_env.engine.bidding import strain_of
from shengji_env.engine.cards import (
    action_for,
    card_at,
    lowest_slot,
    points_of,
    slot_of,
    split_pick,
    strength_of,
    suit_of,
)
from shengji_env.engine.constants import (
    BOMB,
    BURY,
    CALL,
    CARDS,
    PASS,
    PLAY,
    PRINTED_SUITS,
    RANKS,
    SWAP,
    TRUMPS,
)
from shengji_env.engine.seats import seats_at
from shengji_env.engine.state import Own, Table
from shengji_env.engine.tricks import LINE, RUFF, power_of
from shengji_env.jit.compiling import kernel
from shengji_env.jit.memory import Doubles, Ints
from shengji_env.knowledge.counting import (
    Count,
    count_cards,
    known_ruffers,
    new_count,
    stronger_unseen,
)

_EXACT = 300  # every score is a whole number of 300ths, so that ties are exact
_NEVER = -1e6


@kernel
def _above(table: Table, count: Count, slot: int, n: int) -> int:
    return stronger_unseen(table, count, suit_of(table, slot), strength_of(table, slot), n)


@kernel
def _bid(table: Table, own: Own, count: Count, slot: int, n: int) -> float:
    strain, held = strain_of(card_at(table, slot)), 0
    if strain < PRINTED_SUITS:
        for rank in range(RANKS):
            held += own.hand[slot_of(table, RANKS * strain + rank)]
    return held - 0.27 * count.hand_size - 0.1 * n + (2 if table.phase == SWAP else -1)


@kernel
def _bury(table: Table, own: Own, count: Count, slot: int, n: int) -> float:
    s, suit = strength_of(table, slot), suit_of(table, slot)
    kept = 40 * (suit == TRUMPS) + 5 * (own.hand[slot] > 1) + 8 * (s == 11)
    return -s - kept - 0.8 * points_of(table, slot) - 1.2 * count.length[suit] - n


@kernel
def _call(table: Table, own: Own, slot: int, n: int) -> float:
    if suit_of(table, slot) == TRUMPS:
        return _NEVER
    held = own.hand[slot]
    called = own.first_call_copy > 0 and own.first_call_slot == slot
    wait = 30 if n <= held else 3 * (n - held)
    return (
        10 * strength_of(table, slot) - wait - 20 * own.bottom[slot] - 15 * called + 4 * (held == 1)
    )


@kernel
def _first_lead(table: Table, own: Own, count: Count, slot: int, n: int) -> float:
    s, suit, above = strength_of(table, slot), suit_of(table, slot), _above(table, count, slot, n)
    trump, splits = suit == TRUMPS, n < own.hand[slot]
    if above == 0 or n > 2 or (n == 2 and above <= 3):
        voids = known_ruffers(table, own, suit)
        return 20 + 2 * n - 2 * above - 8 * voids / n - 12 * trump + 0.1 * s - 20 * splits
    return n - 0.6 * points_of(table, slot) * n - 0.2 * s + 2 * trump - 20 * splits


@kernel
def _later_lead(table: Table, own: Own, count: Count, slot: int, n: int) -> float:
    first, suit = lowest_slot(own.picks), suit_of(table, slot)
    neighbours = abs(strength_of(table, first) - strength_of(table, slot)) == 1
    extends = n > 1 and own.picks[first] == own.picked == n and neighbours
    sure = suit != TRUMPS and own.picked < 4 and known_ruffers(table, own, suit) == 0
    sure = sure and _above(table, count, slot, n) == 0
    # A view does not order the picks. In this player's own leads, all are sure if the last is.
    for picked in range(CARDS):
        if sure and own.picks[picked]:
            sure = _above(table, count, picked, own.picks[picked]) == 0
    return 1 + n if n == own.hand[slot] and (extends or sure) else -1


@kernel
def _trick_is_ours(table: Table, own: Own) -> bool:
    high = table.power % LINE >= (14 if table.lead_suit == TRUMPS else 11)
    safe = (
        table.plays == seats_at(table) - 1
        or table.power // LINE >= RUFF
        or table.lead_size > 1
        or high
    )
    return safe and table.dealer_side[table.winner] == table.dealer_side[own.seat]


@kernel
def _take(table: Table, count: Count, slot: int, n: int) -> float:
    s, suit = strength_of(table, slot), suit_of(table, slot)
    ruffs = suit == TRUMPS and table.lead_suit != TRUMPS
    bombs = n == BOMB and table.lead_size == BOMB
    if not (ruffs or suit == table.lead_suit) or n < table.lead.width[0]:
        return 0
    if power_of(table, suit, s, bombs) <= table.power or (
        table.lead.count > 1 and not (ruffs or bombs)
    ):
        return 0
    if table.plays == seats_at(table) - 1 or ruffs or n > 1 or _above(table, count, slot, n) == 0:
        return 10 + 0.8 * table.trick_points + 2 * points_of(table, slot) * n
    return 5 + 0.6 * s if table.trick_points else 0


@kernel
def _follow(table: Table, own: Own, count: Count, slot: int, n: int) -> float:
    suit, points = suit_of(table, slot), points_of(table, slot) * n
    spent = 8 * (suit == TRUMPS and table.lead_suit != TRUMPS) + 3 * (n < own.hand[slot])
    score = -0.5 * strength_of(table, slot) - spent - 0.1 * count.length[suit]
    if _trick_is_ours(table, own):
        return score + points
    return score - points + _take(table, count, slot, n)


@kernel
def _score(table: Table, own: Own, count: Count, pick: int) -> float:
    if pick == PASS:
        return 0
    slot, n = split_pick(pick)
    if table.phase == BURY:
        return _bury(table, own, count, slot, n)
    if table.phase == CALL:
        return _call(table, own, slot, n)
    if table.phase != PLAY:
        return _bid(table, own, count, slot, n)
    if table.plays:
        return _follow(table, own, count, slot, n)
    if own.picked:
        return _later_lead(table, own, count, slot, n)
    return _first_lead(table, own, count, slot, n)


@kernel
def baseline_scores(table: Table, own: Own, picks: Ints, legal: int, scores: Doubles) -> None:
    count = new_count()[0]
    count_cards(table, own, count)
    for index in range(legal):
        exact = round(_EXACT * _score(table, own, count, picks[index]))
        scores[index] = exact - action_for(table, picks[index]) / (PASS + 1)  # ties: lowest action
