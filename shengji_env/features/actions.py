"""The features of one legal action."""

import math

from ..engine.bidding import strain_of
from ..engine.cards import (
    card_at,
    lowest_slot,
    points_of,
    seat_after,
    slots_of,
    split_pick,
    strength_of,
    suit_of,
)
from ..engine.constants import (
    BID,
    BOTTOM_SIZE,
    BURY,
    CALL,
    CALLS,
    DECKS,
    LEVEL_SLOT,
    LITTLE_JOKER,
    NO_TRUMP,
    PASS,
    PLAIN_RANKS,
    PLAY,
    SEATS,
    SWAP,
    TRUMPS,
)
from ..engine.friends import answers_call, copies_until_call
from ..engine.state import Own, Table
from ..engine.tricks import power_of
from ..engine.units import strengths_held
from ..jit.compiling import kernel
from ..jit.memory import clear
from ..knowledge.counting import Count, hand_for_strain, known_ruffers
from ..knowledge.odds import (
    holding_chances,
    power_in_reach,
    run_through,
    side_wins,
    standing_chance,
)
from ..knowledge.threats import Threats
from .layout import ActionRecord, Situation
from .prospects import describe_keeping, describe_lead, weigh_threats
from .suits import Summaries, nearness_to_zero


@kernel
def _describe_card(
    table: Table, own: Own, count: Count, slot: int, copies: int, out: ActionRecord
) -> int:
    """Returns the strength of the next weaker card of which the hand has as many, or -1."""
    suit, strength, held = suit_of(table, slot), strength_of(table, slot), own.hand[slot]
    out.copies[copies - 1] = 1
    if held:
        out.held[held - 1] = 1
    out.trump, out.strength = suit == TRUMPS, (strength - 6) / 5
    out.is_top_plain = strength == PLAIN_RANKS - 1
    out.is_level, out.is_joker = LEVEL_SLOT <= slot < LITTLE_JOKER, slot >= LITTLE_JOKER
    out.card_points, out.points = points_of(table, slot) / 10, points_of(table, slot) * copies / 10
    out.splits_group, out.was_shown = copies < held, table.shown[own.seat, slot] > 0
    out.splits_tractor = held > 1 and run_through(table, own, slot, 2)[0] > 1
    out.same_unseen, out.passed_on = count.unseen[slot] / 2, own.passed_on[slot] / 2

    start, stop = slots_of(table, suit)
    above = group_above = own_above = own_below = passed = 0
    next_best_above, gap_below, next_lower = -1, 0, -1
    for other in range(stop - 1, start - 1, -1):
        if own.hand[other] > (copies if other == slot else 0) and next_best_above < 0:
            next_best_above = passed
        passed += count.unseen[other]
        if strength_of(table, other) > strength:
            above += count.unseen[other]
            group_above += max(0, count.unseen[other] - max(2, copies) + 1)
            own_above += own.hand[other]
        elif other != slot:
            own_below += own.hand[other]
            gap_below += count.unseen[other] * (own_below == 0)
            if next_lower < 0 and own.hand[other] >= copies:
                next_lower = strength_of(table, other)
    out.above, out.is_master = 2 * nearness_to_zero(above), above == 0
    out.group_above, out.group_is_master = (
        2 * nearness_to_zero(group_above) * (held > 1),
        held > 1 and group_above == 0,
    )
    out.next_best_above = 2 * nearness_to_zero(next_best_above) if next_best_above >= 0 else 0
    out.own_above, out.own_below = own_above / 6, own_below / 6
    out.is_own_best, out.is_own_worst = own_above == 0, own_below == 0
    out.share_above = 2 * above / max(1, count.unseen_length[suit]) - 1
    out.gap_below = 2 * nearness_to_zero(gap_below) * (own_below > 0)
    return next_lower


@kernel
def _describe_suit(
    table: Table,
    own: Own,
    count: Count,
    suits: Summaries,
    slot: int,
    copies: int,
    out: ActionRecord,
) -> None:
    suit = suit_of(table, slot)
    summary, length = suits[suit], count.length[suit]
    room = BOTTOM_SIZE if table.phase == BURY else table.lead_size
    out.suit_length, out.makes_void = length / 8, length == copies
    out.can_empty = length - summary.masters * (table.phase == BURY) <= room - own.picked
    out.completes_move = own.picked + copies == room
    out.suit_points, out.suit_pairs, out.suit_masters = (
        summary.points / 20,
        summary.pairs / 2,
        summary.masters / 2,
    )
    out.suit_unseen, out.suit_unseen_points = (
        count.unseen_length[suit] / 30,
        summary.unseen_points / 60,
    )
    out.known_ruffers = known_ruffers(table, own, suit) / 2
    out.enemy_void, out.ally_void, out.dealer_void = (
        summary.enemy_void,
        summary.ally_void,
        summary.dealer_void,
    )
    out.called_suit, out.holds_called = summary.called, summary.holds_called
    out.enemy_no_pair, out.point_density = summary.enemy_no_pair / 2, summary.point_density / 2
    out.rounds_left, out.suit_stands = 2 * nearness_to_zero(summary.rounds_left), summary.stands / 4
    blanks_left = summary.blanks - copies * (points_of(table, slot) == 0)
    # A call names copies that are not held: the offset keeps the count from going negative.
    out.suit_blanks = 2 * nearness_to_zero(blanks_left + DECKS * (table.phase == CALL))
    out.group_stands = summary.group_stands[slot - slots_of(table, suit)[0]]
    for place in range(SEATS - 1):
        seat = seat_after(own.seat, place + 1)
        out.others_shown += table.shown[seat, slot] / 2
        out.void_behind[place] = count.void_chance[seat, suit] * (2 * count.ally[seat] - 1)
    out.answers_call = answers_call(table, slot, copies)
    for call in range(CALLS):
        if table.call_slot[call] == slot and copies_until_call(table, call) > 0:
            out.called_card, out.call_wait = 1, copies_until_call(table, call) / 2
            out.opens_call += copies_until_call(table, call) == copies + 1
    out.bares_call = summary.holds_called > 0 and length - copies <= summary.holds_called


@kernel
def _describe_play(
    table: Table,
    own: Own,
    count: Count,
    threats: Threats,
    suits: Summaries,
    seen: Situation,
    slot: int,
    copies: int,
    out: ActionRecord,
) -> None:
    suit = suit_of(table, slot)
    length, power = run_through(table, own, slot, copies)
    out.tractor_length = length - 1
    if copies > 1:
        picked = strengths_held(table, own.picks, suit, copies, copies)
        out.extends = (picked << 1 | picked >> 1) >> strength_of(table, slot) & 1
    led, width = suit, copies
    if table.plays:
        led, width, length = table.lead_suit, table.lead.width[0], table.lead.length[0]
        power = power_in_reach(table, own, count, slot, copies)
        out.follows_suit = suit == led
        if power > table.power:
            out.holds_off_enemies, out.holds_off_allies = weigh_threats(
                threats, table.plays, table.lead, led, power, out.threats
            )
    else:
        describe_lead(table, own, count, threats, slot, copies, out)
        out.unit_stands = standing_chance(table, own, count, slot, copies)
        out.throw_stands = out.unit_stands * seen.picks_stand * (own.picked > 0)
    out.side_takes_trick = seen.side_takes_trick
    if table.plays == 0 or power > table.power:
        no_enemy, no_ally, no_ruff = holding_chances(table, own, count, led, power, width, length)
        out.takes, out.no_enemy_beats, out.no_ally_beats, out.nobody_ruffs = (
            1,
            no_enemy,
            no_ally,
            no_ruff,
        )
        out.side_takes_trick = 2 * side_wins(1.0, no_enemy, no_ally) - 1
    out.chance_gain = out.side_takes_trick - seen.side_takes_trick
    out.points_gain = out.chance_gain * seen.trick_points
    out.points_fed = out.side_takes_trick * out.points
    size = table.lead_size if table.plays else own.picked + copies * length
    to_come = (SEATS - 1 - table.plays) * size * suits[led].point_density / 20
    stake = seen.trick_points + seen.picked_points + out.points / 2 + to_come
    out.points_expected = out.side_takes_trick * math.sqrt(stake)


@kernel
def _describe_bid(table: Table, own: Own, count: Count, slot: int, out: ActionRecord) -> None:
    strain = strain_of(card_at(table, slot))
    cards, pairs = hand_for_strain(table, own, strain)
    fair = count.hand_size * 2 / 9
    out.bid_cards, out.bid_pairs = (cards - fair) / 2 if strain < NO_TRUMP else 0, pairs / 2
    if table.trump != NO_TRUMP:
        out.bid_gain = out.bid_cards - (hand_for_strain(table, own, table.trump)[0] - fair) / 2
    out.bid_keeps_trump = strain == table.trump


@kernel
def _describe_call(
    table: Table, own: Own, count: Count, slot: int, copy: int, out: ActionRecord
) -> None:
    out.call_past_own = copy == own.hand[slot] + 1
    out.call_is_last = copy == own.hand[slot] + count.unseen[slot]
    out.call_wait = (copy - own.hand[slot]) / 2
    out.call_buried = own.bottom[slot]
    out.call_impossible = not own.hand[slot] < copy <= own.hand[slot] + count.unseen[slot]
    if own.first_call_copy:
        out.call_same_card = own.first_call_slot == slot
        out.call_same_suit = suit_of(table, own.first_call_slot) == suit_of(table, slot)


@kernel
def describe_action(
    table: Table,
    own: Own,
    count: Count,
    threats: Threats,
    suits: Summaries,
    seen: Situation,
    pick: int,
    out: ActionRecord,
) -> None:
    clear(out)
    if pick == PASS:
        out.finishes, out.passes = table.phase == PLAY, table.phase != PLAY
        if table.phase == PLAY:
            first = lowest_slot(own.picks)
            _describe_suit(table, own, count, suits, first, 0, out)
            describe_lead(table, own, count, threats, first, 0, out)
        return
    slot, copies = split_pick(pick)
    next_lower = _describe_card(table, own, count, slot, copies, out)
    _describe_suit(table, own, count, suits, slot, copies, out)
    describe_keeping(table, own, threats, slot, out)
    if table.phase == PLAY:
        _describe_play(table, own, count, threats, suits, seen, slot, copies, out)
        if out.takes and table.plays:
            lower = power_of(table, suit_of(table, slot), max(0, next_lower), False)
            out.cheapest_taker = next_lower < 0 or lower <= table.power
    elif table.phase == CALL:
        _describe_call(table, own, count, slot, copies, out)
    elif table.phase == BID or table.phase == SWAP:
        _describe_bid(table, own, count, slot, out)
