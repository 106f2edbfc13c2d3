"""The features of one legal action."""

import math

from ..engine.bidding import strain_of
from ..engine.cards import (
    card_at,
    lowest_slot,
    points_of,
    slots_held,
    slots_of,
    slots_with,
    split_pick,
    strength_of,
    suit_of,
)
from ..engine.constants import (
    BID,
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
from ..engine.seats import seats_at
from ..engine.state import Own, Table
from ..engine.tricks import power_of
from ..engine.units import strengths_held
from ..jit.bits import highest_bit
from ..jit.compiling import inlined
from ..jit.memory import clear, copy_into
from ..knowledge.counting import Count, hand_for_strain, stronger_unseen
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
from .stakes import describe_pick_stakes
from .suits import Summaries, nearness_to_zero


@inlined
def _first_stronger(table: Table, slot: int, stop: int) -> int:
    """The next slot of the suit, past any equal level cards."""
    stronger = slot + 1
    while stronger < stop and strength_of(table, stronger) == strength_of(table, slot):
        stronger += 1
    return stronger


@inlined
def _is_cheapest_taker(table: Table, own: Own, slot: int, copies: int) -> bool:
    """Whether the next card down, of which the hand has as many, would lose the trick."""
    suit = suit_of(table, slot)
    start, stop = slots_of(table, suit)
    no_stronger = (1 << _first_stronger(table, slot, stop)) - (1 << start) - (1 << slot)
    others = slots_with(own.hand, copies) & no_stronger
    if not others:
        return True
    return power_of(table, suit, strength_of(table, highest_bit(others)), False) <= table.power


@inlined
def _describe_card(
    table: Table,
    own: Own,
    count: Count,
    suits: Summaries,
    slot: int,
    copies: int,
    out: ActionRecord,
) -> None:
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
    summary = suits[suit]
    stronger = _first_stronger(table, slot, stop)
    above, own_above = summary.unseen_from[stronger - start], summary.held_from[stronger - start]
    own_below = count.length[suit] - own_above - held
    out.above, out.is_master = 2 * nearness_to_zero(above), above == 0
    if held > 1:
        groups = stronger_unseen(table, count, suit, strength, max(2, copies))
        out.group_above, out.group_is_master = 2 * nearness_to_zero(groups), groups == 0
    in_hand = slots_held(table, own.hand, suit, 1)
    kept, no_stronger = (
        in_hand & ~(int(held <= copies) << slot),
        in_hand & ((1 << stronger) - 1) & ~(1 << slot),
    )
    if kept:
        out.next_best_above = 2 * nearness_to_zero(
            summary.unseen_from[highest_bit(kept) + 1 - start]
        )
    if no_stronger:
        below = highest_bit(no_stronger)
        gap = summary.unseen_from[below + 1 - start] - above - count.unseen[slot] * (below < slot)
        out.gap_below = 2 * nearness_to_zero(gap)
    out.own_above, out.own_below = own_above / 6, own_below / 6
    out.is_own_best, out.is_own_worst = own_above == 0, own_below == 0
    out.share_above = 2 * above / max(1, count.unseen_length[suit]) - 1


@inlined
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
    room = table.bottom_size if table.phase == BURY else table.lead_size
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
    out.known_ruffers = summary.ruffers / 2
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
    shown = -table.shown[own.seat, slot]
    for seat in range(SEATS):
        shown += table.shown[seat, slot]
    out.others_shown = shown / 2
    copy_into(out.void_behind, summary.void_behind)
    copy_into(out.suit_bid, summary.by_others[0])
    copy_into(out.suit_played, summary.by_others[1])
    copy_into(out.suit_weakest, summary.by_others[2])
    out.answers_call = answers_call(table, slot, copies)
    for call in range(CALLS):
        if table.call_slot[call] == slot and copies_until_call(table, call) > 0:
            out.called_card, out.call_wait = 1, copies_until_call(table, call) / 2
            out.opens_call += copies_until_call(table, call) == copies + 1
    out.bares_call = summary.holds_called > 0 and length - copies <= summary.holds_called


@inlined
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
            out.cheapest_taker = _is_cheapest_taker(table, own, slot, copies)
            out.holds_off_enemies, out.holds_off_allies = weigh_threats(
                table, threats, table.lead, led, power, out.threats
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
    to_come = (seats_at(table) - 1 - table.plays) * size * suits[led].point_density / 20
    stake = seen.trick_points + seen.picked_points + out.points / 2 + to_come
    out.points_expected = out.side_takes_trick * math.sqrt(stake)


@inlined
def _describe_bid(table: Table, own: Own, count: Count, slot: int, out: ActionRecord) -> None:
    strain = strain_of(card_at(table, slot))
    cards, pairs = hand_for_strain(table, own, strain)
    fair = count.hand_size * 2 / 9
    out.bid_cards, out.bid_pairs = (cards - fair) / 2 if strain < NO_TRUMP else 0, pairs / 2
    if table.trump != NO_TRUMP:
        out.bid_gain = out.bid_cards - (hand_for_strain(table, own, table.trump)[0] - fair) / 2
    out.bid_keeps_trump = strain == table.trump


@inlined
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


@inlined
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
    _describe_card(table, own, count, suits, slot, copies, out)
    _describe_suit(table, own, count, suits, slot, copies, out)
    describe_keeping(table, own, threats, slot, out)
    if table.phase == PLAY:
        _describe_play(table, own, count, threats, suits, seen, slot, copies, out)
        describe_pick_stakes(table, own, count, threats, seen, slot, copies, out)
    elif table.phase == CALL:
        _describe_call(table, own, count, slot, copies, out)
    elif table.phase == BID or table.phase == SWAP:
        _describe_bid(table, own, count, slot, out)
