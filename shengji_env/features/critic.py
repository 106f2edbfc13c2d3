"""Features of the all-seeing state, for a critic."""

import math

from ..engine.bidding import fewest_copies, strain_slot
from ..engine.cards import (
    CARD_POINTS,
    points_in,
    points_of,
    seat_after,
    slots_of,
    steps_between,
    suit_length,
)
from ..engine.compiling import kernel
from ..engine.constants import (
    CALLS,
    CARDS,
    DECKS,
    HAND_SIZE,
    NO_TRUMP,
    NOBODY,
    OVER,
    PLAY,
    SEATS,
    STRAINS,
    SUITS,
    SWAP,
    TRUMPS,
)
from ..engine.friends import copies_until_call
from ..engine.memory import ByteRows, Bytes, Floats, clear
from ..engine.state import Own, Table, new_row
from ..engine.tricks import LINE, RUFF, power_of
from ..engine.units import run_starts, strengths_held
from .layout import Critic
from .suits import fade, mark_thresholds


@kernel
def _describe_hand(table: Table, hand: Bytes, in_play: Bytes, place: int, out: Critic) -> None:
    shortest = HAND_SIZE
    for suit in range(SUITS):
        start, stop = slots_of(table, suit)
        above = length = pairs = wide = points = 0
        mastery = best = 0.0
        for slot in range(stop - 1, start - 1, -1):
            held = hand[slot]
            if held:
                best = max(best, fade(above))
                mastery += held * (fade(above) if suit == TRUMPS else fade(3 * above))
                length, points = length + held, points + held * points_of(table, slot)
                pairs, wide = pairs + (held > 1), wide + (held > 2)
            above += in_play[slot] - held
        out.wide_groups[place] += wide / 2
        out.held_points[place] += points / 60
        if suit == TRUMPS:
            out.trump_length[place], out.trump_pairs[place] = length / 10, pairs / 2
            out.trump_mastery[place], out.best_trump[place] = mastery / 2, best
        elif start < stop:
            out.side_winners[place] += mastery / 3
            out.side_pairs[place] += pairs / 4
            out.side_voids[place] += 0.5 * (length == 0 < above)
            shortest = min(shortest, length)
    out.shortest_side[place] = shortest / 4


@kernel
def _weigh_sides(table: Table, me: int, hands: ByteRows, in_play: Bytes, out: Critic) -> None:
    for place in range(SEATS):
        out.side_chance[place] = table.dealer_side[seat_after(me, place)]
        if table.phase < PLAY:
            out.side_chance[place] = max(out.side_chance[place], 0.35)
    for call in range(CALLS):
        slot, wait = table.call_slot[call], copies_until_call(table, call)
        if wait <= 0:
            continue
        out.open_calls += 0.5
        if wait > in_play[slot]:
            out.side_chance[steps_between(me, table.burier)] = 1
            continue
        # A seat on the dealer's side holds back a copy that would be the called one.
        outside = 0.0
        for place in range(SEATS):
            outside += hands[place, slot] * (0.1 if out.on_dealer_side[place] else 1.0)
        for place in range(SEATS):
            if hands[place, slot]:
                out.holds_call[place] += 1 / wait
                out.side_chance[place] += (
                    (1 - out.side_chance[place]) * hands[place, slot] / max(1.0, outside)
                )


@kernel
def _likely_winner(table: Table, me: int, hands: ByteRows) -> int:
    """The place that wins if each seat still to play beats the lead's biggest unit when it can."""
    winner, power, lead = steps_between(me, table.winner), int(table.power), table.lead
    for place in range(SEATS - table.plays):
        suit = table.lead_suit if suit_length(table, hands[place], table.lead_suit) else TRUMPS
        starts = run_starts(
            strengths_held(table, hands[place], suit, lead.width[0], DECKS), lead.length[0]
        )
        if starts and (lead.count == 1 or suit != table.lead_suit):
            reach = power_of(table, suit, int(math.log2(starts)) + lead.length[0] - 1, False)
            if reach > power:
                winner, power = place, reach
    return winner


@kernel
def _sum_by_side(by_seat: Floats, side_chance: Floats, sums: Floats) -> None:
    for place in range(SEATS):
        sums[0] += 0.5 * by_seat[place] * side_chance[place]
        sums[1] += 0.5 * by_seat[place] * (1 - side_chance[place])


@kernel
def describe_for_critic(
    table: Table, own: Own, hands: ByteRows, bottom: Bytes, out: Critic
) -> None:
    """`hands` starts at the seat to move."""
    clear(out)
    me, in_play = own.seat, new_row()
    clear(in_play)
    for place in range(SEATS):
        for slot in range(CARDS):
            in_play[slot] += hands[place, slot]
    for place in range(SEATS):
        seat = seat_after(me, place)
        _describe_hand(table, hands[place], in_play, place, out)
        out.on_dealer_side[place], out.points[place] = (
            table.dealer_side[seat],
            table.points[seat] / 80,
        )
        out.is_dealer[place], out.is_burier[place] = seat == table.dealer, seat == table.burier
        out.is_bidder[place], out.is_winner[place] = seat == table.bidder, seat == table.winner
        if table.plays:
            out.led_length[place] = fade(suit_length(table, hands[place], table.lead_suit))
        for strain in range(STRAINS if table.phase <= SWAP else 0):
            if hands[place, strain_slot(table, strain)] >= fewest_copies(
                table, seat, strain, False
            ):
                out.can_swap[place] = 1
    _weigh_sides(table, me, hands, in_play, out)

    sides, opponent_points = out.side_chance, 0.0
    for place in range(SEATS):
        opponent_points += table.points[seat_after(me, place)] * (1 - sides[place])
    if table.phase != OVER:
        out.phase[table.phase] = 1
    out.hand_size, out.nearness_of_end = table.hand_size / HAND_SIZE, 2 * fade(table.hand_size)
    out.no_trump, out.no_dealer = table.trump == NO_TRUMP, table.dealer == NOBODY
    out.bid_copies, out.level_points = table.bid_copies / 2, CARD_POINTS[table.level] / 10
    out.opponent_points, out.side_size = opponent_points / 80, sides.sum() - 2
    mark_thresholds(opponent_points, out.past_threshold)
    out.hand_points, out.bottom_points = (
        points_in(table, in_play) / 200,
        points_in(table, bottom) / 20,
    )
    out.picked, out.picked_points = own.picked / 4, points_in(table, own.picks) / 20
    if table.plays:
        likely = _likely_winner(table, me, hands)
        out.likely_winner[likely] = 1
        out.trick_points, out.plays_made = table.trick_points / 20, table.plays / 3
        out.lead_size, out.lead_is_trump = table.lead_size / 4, table.lead_suit == TRUMPS
        out.ruffed = table.power // LINE >= RUFF
        stake = 0.5 + out.trick_points
        out.winner_side = (2 * sides[steps_between(me, table.winner)] - 1) * stake
        out.likely_winner_side = (2 * sides[likely] - 1) * stake
    _sum_by_side(out.trump_length, sides, out.team_trump_length)
    _sum_by_side(out.trump_mastery, sides, out.team_trump_mastery)
    _sum_by_side(out.trump_pairs, sides, out.team_trump_pairs)
    _sum_by_side(out.side_winners, sides, out.team_side_winners)
    _sum_by_side(out.side_pairs, sides, out.team_side_pairs)
    _sum_by_side(out.wide_groups, sides, out.team_wide_groups)
    _sum_by_side(out.held_points, sides, out.team_held_points)
    _sum_by_side(out.side_voids, sides, out.team_side_voids)
    _sum_by_side(out.best_trump, sides, out.team_best_trump)
