"""Features of the all-seeing state, for a critic. Places count from the seat to move."""

from ..engine.bidding import fewest_copies, strain_slot
from ..engine.cards import CARD_POINTS, points_in, suit_length, suit_of
from ..engine.constants import (
    CALLS,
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
from ..engine.seats import seat_after, seats_at, steps_between
from ..engine.state import Table
from ..jit.compiling import inlined, kernel
from ..jit.memory import ByteRows, Bytes, clear
from .hands import describe_hands
from .holdings import describe_holdings
from .house_rules import mark_changed_rules
from .layout import Deal, SeatRecords
from .spreads import enmity, new_spreads, spread_suit
from .suits import mark_thresholds, nearness_to_zero


@inlined
def _describe_roles(table: Table, me: int, hands: ByteRows, seats: SeatRecords) -> None:
    teams_known = table.dealer != NOBODY if table.rules.teams else table.phase >= PLAY
    for place in range(seats_at(table)):
        seat, out = seat_after(table, me, place), seats[place]
        out.on_dealer_side, out.points = table.dealer_side[seat], table.points[seat] / 80
        out.side_chance = max(out.on_dealer_side, 0.35 * (not teams_known))
        out.is_dealer, out.is_burier = seat == table.dealer, seat == table.burier
        out.is_bidder, out.to_move, out.turns_away = seat == table.bidder, place == 0, place / 5
        for strain in range(STRAINS if table.phase <= SWAP else 0):
            needed = fewest_copies(table, seat, strain, False)
            if hands[place, strain_slot(table, strain)] >= needed:
                out.can_swap = 1


@inlined
def _weigh_call(table: Table, me: int, hands: ByteRows, call: int, seats: SeatRecords) -> None:
    slot, wait = table.call_slot[call], copies_until_call(table, call)
    in_play, outside = 0, 0.0
    for place in range(seats_at(table)):
        in_play += hands[place, slot]
        # A seat on the dealer's side holds back a copy that would be the called one.
        outside += hands[place, slot] * (0.1 if seats[place].on_dealer_side else 1.0)
    if wait > in_play:
        seats[steps_between(table, me, table.burier)].side_chance = 1
        return
    for place in range(seats_at(table)):
        held, out = hands[place, slot], seats[place]
        if held:
            out.holds_call += held / in_play
            out.can_join += held >= wait
            out.must_join += 2 * nearness_to_zero(
                suit_length(table, hands[place], suit_of(table, slot)) - held
            )
            out.side_chance += (1 - out.side_chance) * held / max(1.0, outside)


@inlined
def _describe_deal(
    table: Table, hands: ByteRows, bottom: Bytes, seats: SeatRecords, out: Deal
) -> None:
    if table.phase != OVER:
        out.phase[table.phase] = 1
    out.hand_size, out.nearness_of_end = (
        table.hand_size / HAND_SIZE,
        2 * nearness_to_zero(table.hand_size),
    )
    out.missing_seats, out.missing_decks = SEATS - table.rules.seats, DECKS - table.rules.decks
    mark_changed_rules(table, out.changed_rules)
    out.no_trump, out.no_dealer = table.trump == NO_TRUMP, table.dealer == NOBODY
    out.bid_copies, out.level_points = table.bid_copies / 2, CARD_POINTS[table.level] / 10
    taken, sides, in_hands, trumps = 0.0, 0.0, 0, 0
    for place in range(seats_at(table)):
        taken += 80 * seats[place].points * (1 - seats[place].side_chance)
        sides += seats[place].side_chance
        in_hands += points_in(table, hands[place])
        trumps += suit_length(table, hands[place], TRUMPS)
    out.opponent_points, out.side_size = taken / 80, sides - 2.5
    out.hand_points, out.bottom_points = in_hands / 200, points_in(table, bottom) / 20
    out.trump_share = trumps / (2 * max(1, table.hand_size))
    mark_thresholds(table, taken, out.past_threshold)
    mark_thresholds(table, taken + in_hands * (1 - sides / seats_at(table)), out.outlook)


@kernel
def describe_for_critic(
    table: Table, me: int, hands: ByteRows, bottom: Bytes, deal: Deal, seats: SeatRecords
) -> None:
    clear(deal)
    clear(seats)
    _describe_roles(table, me, hands, seats)
    for call in range(CALLS):
        if copies_until_call(table, call) > 0:
            deal.open_calls += 0.5
            _weigh_call(table, me, hands, call, seats)
    for place in range(seats_at(table)):
        seats[place].next_is_ally = 1 - 2 * enmity(seats, place, seat_after(table, place, 1))
        seats[place].last_is_ally = 1 - 2 * enmity(
            seats, place, seat_after(table, place, seats_at(table) - 1)
        )
    spreads = new_spreads()
    clear(spreads)
    for suit in range(SUITS):
        spread_suit(table, hands, seats, suit, spreads[suit])
    describe_hands(table, hands, spreads, seats)
    describe_holdings(table, me, hands, spreads, seats)
    _describe_deal(table, hands, bottom, seats, deal)
