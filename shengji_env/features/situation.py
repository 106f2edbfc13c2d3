"""The features of a decision that do not depend on the action."""

from ..engine.cards import (
    CARD_POINTS,
    lowest_slot,
    points_in,
    split_pick,
    strength_of,
    suit_length,
    suit_of,
)
from ..engine.constants import (
    AFTER_PACKET,
    CALLS,
    CARDS,
    DECKS,
    HAND_SIZE,
    LONGEST_SUIT,
    NO_TRUMP,
    NOBODY,
    OVER,
    PASS,
    PLAY,
    PRINTED_SUITS,
    SEATS,
    SUITS,
    TRUMPS,
)
from ..engine.friends import copies_until_call
from ..engine.seats import seat_after, seats_at
from ..engine.state import Own, Table
from ..engine.tricks import LINE, RUFF
from ..jit.compiling import inlined
from ..jit.memory import Ints, clear
from ..knowledge.counting import Count, size_up, stronger_unseen, top_trumps
from ..knowledge.odds import holding_chances, picks_standing_chance, side_wins
from ..knowledge.threats import Threats, estimate_threats
from .house_rules import mark_changed_rules
from .layout import Situation
from .prospects import weigh_threats
from .stakes import describe_stakes
from .suits import Summaries, mark_thresholds, nearness_to_zero, summarise_suits
from .tells import describe_tells


@inlined
def _describe_deal(table: Table, own: Own, count: Count, out: Situation) -> None:
    me = own.seat
    if table.phase != OVER:
        out.phase[table.phase] = 1
    out.hand_size = count.hand_size / HAND_SIZE
    out.missing_seats, out.missing_decks = SEATS - table.rules.seats, DECKS - table.rules.decks
    mark_changed_rules(table, out.changed_rules)
    out.nearness_of_end = 2 * nearness_to_zero(count.hand_size)
    out.last_trick = table.hand_size <= table.lead_size + 1
    out.no_trump, out.no_dealer = table.trump == NO_TRUMP, table.dealer == NOBODY
    out.after_packet = own.turn == AFTER_PACKET
    out.level_points, out.bid_copies = CARD_POINTS[table.level] / 10, table.bid_copies / 2
    out.is_bidder, out.is_dealer, out.is_burier = (
        table.bidder == me,
        table.dealer == me,
        table.burier == me,
    )
    out.on_dealer_side, out.side_chance = table.dealer_side[me], 2 * count.side[me] - 1
    out.known_friends = max(0, table.dealer_side.sum() - 1) / 2
    opponent_points = sides = 0.0
    for seat in range(seats_at(table)):
        opponent_points += table.points[seat] * (1.0 - count.side[seat])
        sides += count.side[seat]
    out.opponent_points, out.own_points = opponent_points / 120, table.points[me] / 60
    mark_thresholds(table, opponent_points, out.past_threshold)
    mark_thresholds(table, opponent_points + table.trick_points, out.past_with_trick)
    in_play = points_in(table, count.unseen) + points_in(table, own.hand) + table.trick_points
    mark_thresholds(table, opponent_points + in_play * (1 - sides / seats_at(table)), out.outlook)
    out.bottom_points = points_in(table, own.bottom) / 20
    if 2 <= table.hand_size < 2 + len(out.cards_left):
        out.cards_left[table.hand_size - 2] = 1


@inlined
def _describe_calls(table: Table, own: Own, out: Situation) -> None:
    for call in range(CALLS):
        slot, wait = table.call_slot[call], copies_until_call(table, call)
        if wait > 0:
            out.open_calls += 0.5
            out.led_called += table.plays > 0 and suit_of(table, slot) == table.lead_suit
            out.can_join += own.hand[slot] >= wait
            out.called_held += own.hand[slot] / 2
            out.trump_calls += 0.5 * (suit_of(table, slot) == TRUMPS)
            out.call_waits[int(wait > 1)] += 1


@inlined
def _describe_trick(table: Table, own: Own, count: Count, suits: Summaries, out: Situation) -> None:
    out.picked, out.has_picks = own.picked / 4, own.picked > 0 or own.first_call_copy > 0
    out.picked_points = points_in(table, own.picks) / 20
    if table.phase != PLAY:
        return
    out.plays_made[table.plays] = 1
    if table.plays == 0:
        out.picks_stand = picks_standing_chance(table, own, count)
        return
    lead, led, winner = table.lead, table.lead_suit, table.winner
    out.lead_width[lead.width[0] - 1] = 1
    out.lead_size, out.lead_is_trump = table.lead_size / 4, led == TRUMPS
    out.lead_is_tractor, out.lead_is_throw = lead.length[0] > 1, lead.count > 1
    out.trick_points = table.trick_points / 20
    out.ruffed, out.bombed = table.power // LINE >= RUFF, table.power // LINE % 2
    out.winning_strength = table.power % LINE / 10
    out.winner_is_ally = 2 * count.ally[winner] - 1
    out.winner_on_dealer_side, out.winner_is_dealer = (
        table.dealer_side[winner],
        winner == table.dealer,
    )
    no_enemy, no_ally, no_ruff = holding_chances(
        table, own, count, led, table.power, lead.width[0], lead.length[0]
    )
    out.no_enemy_beats, out.no_ally_beats, out.nobody_ruffs = no_enemy, no_ally, no_ruff
    out.side_takes_trick = 2 * side_wins(count.ally[winner], no_enemy, no_ally) - 1
    for distance in range(1, seats_at(table) - table.plays):
        out.enemies_behind += (1.0 - count.ally[seat_after(table, own.seat, distance)]) / 2
    out.led_length, out.led_void = count.length[led] / 8, count.length[led] == 0
    out.led_unseen, out.led_unseen_points = (
        count.unseen_length[led] / 30,
        suits[led].unseen_points / 60,
    )
    out.owed_width, out.cards_wanted = own.owed.width / 2, (table.lead_size - own.picked) / 4


@inlined
def _describe_hand(table: Table, own: Own, count: Count, suits: Summaries, out: Situation) -> None:
    best = -1
    for index in range(LONGEST_SUIT):
        slot = CARDS - LONGEST_SUIT + index
        if suit_of(table, slot) == TRUMPS:
            out.trumps_held[index], out.trumps_unseen[index] = (
                own.hand[slot] / 2,
                count.unseen[slot] / 4,
            )
            best = strength_of(table, slot) if own.hand[slot] else best
    out.best_trump_rank = (
        2 * nearness_to_zero(stronger_unseen(table, count, TRUMPS, best, 1)) * (best >= 0)
    )
    out.trump_length, out.trump_unseen_length = (
        count.length[TRUMPS] / 10,
        count.unseen_length[TRUMPS] / 50,
    )
    out.trump_lead = (
        count.length[TRUMPS] - count.unseen_length[TRUMPS] / (seats_at(table) - 1)
    ) / 3
    out.trump_pairs, out.top_trumps = suits[TRUMPS].pairs / 2, top_trumps(own) / 4
    for suit in range(SUITS):
        out.hand_points += suits[suit].points / 60
        out.unseen_points += suits[suit].unseen_points / 300
        out.wide_groups += suits[suit].wide / 2
    for suit in range(PRINTED_SUITS):
        out.side_winners += suits[suit].masters / 3
        out.side_pairs += suits[suit].pairs / 4
        out.side_voids += 0.5 * (count.length[suit] == 0 < count.unseen_length[suit])
        longer = 0
        for other in range(PRINTED_SUITS):
            longer += count.length[other] + (other < suit) > count.length[suit]
        out.side_lengths[longer] = count.length[suit] / 8


@inlined
def _describe_seats(table: Table, own: Own, count: Count, out: Situation) -> None:
    for place in range(seats_at(table) - 1):
        seat = seat_after(table, own.seat, place + 1)
        out.seat_is_dealer[place], out.seat_is_burier[place] = (
            seat == table.dealer,
            seat == table.burier,
        )
        out.seat_is_bidder[place] = seat == table.bidder
        out.seat_on_dealer_side[place] = table.dealer_side[seat]
        out.seat_is_ally[place] = 2 * count.ally[seat] - 1
        out.seat_points[place] = table.points[seat] / 80
        out.seat_side[place] = count.side[seat]
        out.seat_shown_trumps[place] = suit_length(table, table.shown[seat], TRUMPS) / 2
        if table.plays:
            out.seat_led_void[place] = count.void_chance[seat, table.lead_suit]
            out.seat_is_winner[place] = seat == table.winner
            if place + 1 < seats_at(table) - table.plays:
                ruffs = out.seat_led_void[place] * (1 - count.void_chance[seat, TRUMPS])
                out.seat_ruffs[place] = ruffs * out.seat_is_ally[place]
        out.seat_trump_void[place] = count.void_chance[seat, TRUMPS]
        out.seat_voids[place] = table.void[seat, :TRUMPS].sum() / 2
        out.seat_trumps_played[place] = suit_length(table, table.played[seat], TRUMPS) / 10
        for call in range(CALLS):
            if copies_until_call(table, call) > 0:
                out.seat_shows_called[place] += table.shown[seat, table.call_slot[call]] / 2
        out.seat_fed_me[place] = table.fed[seat, own.seat] / 8
        if table.dealer != NOBODY and table.dealer != seat:
            out.seat_fed_dealer[place] = table.fed[seat, table.dealer] / 8
        for taker in range(seats_at(table)):
            if taker != seat and table.dealer_side[taker]:
                out.seat_fed_dealer_side[place] += table.fed[seat, taker] / 8
            elif taker != seat:
                out.seat_fed_others[place] += table.fed[seat, taker] / 8


@inlined
def _describe_threats(table: Table, threats: Threats, out: Situation) -> None:
    for place in range(seats_at(table) - 1):
        out.seat_trumps[place] = threats.length[TRUMPS, place] / 8
        if table.plays:
            out.seat_led_length[place] = 2 * nearness_to_zero(
                threats.length[table.lead_suit, place]
            )
    if table.plays:
        out.holds_off_enemies, out.holds_off_allies = weigh_threats(
            table, threats, table.lead, table.lead_suit, table.power, out.threats
        )


@inlined
def study(
    table: Table, own: Own, picks: Ints, count: Count, threats: Threats, suits: Summaries
) -> None:
    """Work out what the situation's features and these picks' share.

    The costly parts are done only for the suits that can win the trick, or that a pick is of.
    """
    wanted = 1 << TRUMPS | int(table.plays > 0) << table.lead_suit
    if own.picked:
        wanted |= 1 << suit_of(table, lowest_slot(own.picks))
    for pick in picks:
        wanted |= 1 << suit_of(table, split_pick(pick)[0]) if pick != PASS else 0
    size_up(table, own, count, True)
    estimate_threats(table, own, count, wanted, threats)
    summarise_suits(table, own, count, wanted, suits)


@inlined
def describe_situation(
    table: Table, own: Own, count: Count, threats: Threats, suits: Summaries, out: Situation
) -> None:
    clear(out)
    _describe_deal(table, own, count, out)
    _describe_calls(table, own, out)
    _describe_trick(table, own, count, suits, out)
    _describe_hand(table, own, count, suits, out)
    _describe_seats(table, own, count, out)
    _describe_threats(table, threats, out)
    describe_tells(table, own, out)
    if table.phase == PLAY:
        describe_stakes(table, own, count, threats, out)
