"""Who wins a trick, and moving from one play to the next."""

from ..jit.bits import lowest_bit
from ..jit.compiling import inlined, kernel
from ..jit.memory import Bytes, clear, copy_into
from .cards import (
    lowest_slot,
    points_in,
    points_of,
    slots_with,
    strength_of,
    suit_length,
    suit_of,
)
from .constants import (
    BOMB,
    DECK_POINTS,
    NOBODY,
    NOTHING,
    POINT_UNIT,
    TO_MOVE,
    TRUMPS,
)
from .following import begin_follow, note_what_follow_proves
from .friends import brings_friend
from .scoring import score_deal
from .seats import seat_after, seats_at
from .state import State, Table
from .turns import give_turn
from .units import best_match

# A play's power is LINE × its line + its deciding strength. The lines, from the weakest:
MATCH, SUIT_BOMB, RUFF, TRUMP_BOMB = range(4)
LINE = 16


@inlined
def power_of(table: Table, suit: int, strength: int, bomb: bool) -> int:
    return LINE * ((MATCH if suit == table.lead_suit else RUFF) + int(bomb)) + strength


@kernel
def play_power(table: Table, play: Bytes) -> int:
    """The higher power wins the trick, and the earlier play a tie. NOTHING cannot win."""
    slot = lowest_slot(play)
    suit = suit_of(table, slot)
    if suit != table.lead_suit and suit != TRUMPS:
        return NOTHING
    if play[slot] == table.lead_size:  # one group: a bomb, or a match for any shorter lead
        return power_of(table, suit, strength_of(table, slot), play[slot] == BOMB)
    if suit_length(table, play, suit) < table.lead_size:
        return NOTHING
    strength = best_match(table, play, suit)
    return NOTHING if strength == NOTHING else power_of(table, suit, strength, False)


@kernel
def _finish_trick(state: State) -> None:
    table = state.table
    winner = table.winner
    table.points[winner] += table.trick_points
    if table.trick_points:
        for seat in range(seats_at(table)):
            fed = table.fed[seat, winner] + points_in(table, table.trick[seat]) // POINT_UNIT
            # A guess at a set position can bring back cards whose points were already fed.
            table.fed[seat, winner] = min(fed, table.rules.decks * DECK_POINTS // POINT_UNIT)
    table.hand_size -= table.lead_size
    table.leader = winner
    give_turn(state, winner, TO_MOVE)
    if table.hand_size == 0:
        score_deal(state, table.power // LINE == SUIT_BOMB or table.power // LINE == TRUMP_BOMB)
    table.winner = NOBODY
    table.plays = table.lead_size = table.lead_suit = table.power = table.trick_points = 0
    clear(table.lead)
    clear(table.trick)


@kernel
def play_picks(state: State) -> None:
    """Lay the picks of the seat to move on the table."""
    table, seat = state.table, state.seat
    own = state.seats[seat]
    play = table.trick[seat]
    copy_into(play, own.picks)
    clear(own.picks)
    own.picked = 0

    if brings_friend(table, play):
        table.dealer_side[seat] = 1
    slots = slots_with(play, 1)
    while slots:
        slot, slots = lowest_bit(slots), slots & (slots - 1)
        table.gone[slot] += play[slot]
        table.played[seat, slot] += play[slot]
        table.shown[seat, slot] = max(0, table.shown[seat, slot] - play[slot])
        table.trick_points += play[slot] * points_of(table, slot)
    if table.plays:
        note_what_follow_proves(table, seat, play)
    power = play_power(table, play)
    if table.plays == 0 or power > table.power:
        table.winner, table.power = seat, power

    table.plays += 1
    if table.plays == table.rules.seats:
        _finish_trick(state)
    else:
        give_turn(state, seat_after(table, seat, 1), TO_MOVE)
        begin_follow(table, state.seats[state.seat])
