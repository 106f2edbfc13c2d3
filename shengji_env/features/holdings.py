"""A hand's single cards and its length in each suit, beside the other hands', for a critic."""

from ..engine.cards import points_of, slots_held, strength_of
from ..engine.constants import NOTHING, SUITS, TRUMPS
from ..engine.seats import seat_after, seats_at
from ..engine.state import Table
from ..jit.bits import highest_bit
from ..jit.compiling import inlined
from ..jit.memory import ByteRows, Bytes
from .families import TOP_CARDS, TOP_PAIRS
from .layout import SeatRecords
from .spreads import Spread, Spreads, enmity, stronger_cards

_SIDE_SHARE = 0.5  # of each side suit, in their sum


@inlined
def _describe_lengths(
    table: Table, spreads: Spreads, suit: int, seats: SeatRecords, place: int
) -> None:
    spread, out = spreads[suit], seats[place]
    kind, share, length = (
        int(suit == TRUMPS),
        1.0 if suit == TRUMPS else _SIDE_SHARE,
        spread.length[place],
    )
    out.one_left[kind] += share * (length == 1)
    out.two_left[kind] += share * (length == 2)
    for other in range(seats_at(table)):
        enemy, theirs = share * enmity(seats, place, other), spread.length[other]
        ally = (share - enemy) * (other != place)
        out.enemies_longer[kind] += enemy * (theirs > length)
        out.enemies_paired[kind] += enemy * (spread.best_pair[other] != NOTHING)
        out.allies_paired[kind] += ally * (spread.best_pair[other] != NOTHING)
        if spreads[TRUMPS].length[other]:
            out.enemies_shorter[kind] += enemy * (theirs < length)
            out.allies_shorter[kind] += ally * (theirs < length)
            out.enemies_near_void[kind] += enemy / (1 + theirs)
            out.allies_near_void[kind] += ally / (1 + theirs)
            out.enemy_ruffers += enemy * (theirs == 0 < length)
            out.ally_ruffers += ally * (theirs == 0 < length)


@inlined
def _describe_cards(
    table: Table, hand: Bytes, spread: Spread, suit: int, seats: SeatRecords, place: int
) -> None:
    kind, share, out = int(suit == TRUMPS), 1.0 if suit == TRUMPS else _SIDE_SHARE, seats[place]
    slots, cards, pairs, height = slots_held(table, hand, suit, 1), 0, 0, 0.0
    while slots:
        slot = highest_bit(slots)
        slots, held, strength = slots - (1 << slot), hand[slot], strength_of(table, slot)
        above, hostile = stronger_cards(spread, place, strength)
        height, safety = 2 * share / (1 + 0.3 * above), 2 * share / (1 + 0.7 * hostile)
        for rank in range(cards, min(TOP_CARDS, cards + held)):
            out.top_heights[TOP_CARDS * kind + rank] += height
            out.top_safeties[TOP_CARDS * kind + rank] += safety
        cards += held
        out.guarded_points[kind] += share * held * points_of(table, slot) / (10 + 10 * hostile)
        out.blanks[kind] += share * held * (points_of(table, slot) == 0) / 4
        if held > 1 and pairs < TOP_PAIRS:
            beaten = 0.0
            for other in range(seats_at(table)):
                beaten += enmity(seats, place, other) * (spread.best_pair[other] > strength)
            out.pair_safeties[TOP_PAIRS * kind + pairs] += 2 * share / (1 + 2 * beaten)
            pairs += 1
    out.lowest_height[kind] += height


@inlined
def describe_holdings(
    table: Table, me: int, hands: ByteRows, spreads: Spreads, seats: SeatRecords
) -> None:
    """Each seat's `side_chance` must be known."""
    for suit in range(SUITS):
        for place in range(seats_at(table) if spreads[suit].length.sum() else 0):
            _describe_lengths(table, spreads, suit, seats, place)
            _describe_cards(table, hands[place], spreads[suit], suit, seats, place)
            seat, out, kind = seat_after(table, me, place), seats[place], int(suit == TRUMPS)
            out.proven_void[kind] += table.void[seat, suit]
            out.proven_no_pair[kind] += table.no_pair[seat, suit]
    for place in range(seats_at(table)):
        seats[place].no_trumps = spreads[TRUMPS].length[place] == 0
