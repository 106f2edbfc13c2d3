"""The end of a deal: the bottom's multiplier, the winners, levels and rewards."""

from ..jit.compiling import entry, kernel
from ..jit.memory import copy_into
from .cards import points_in, seat_after
from .constants import BOMB, OVER, SEATS, WAITING
from .friends import has_unplayed_call
from .state import State, Table

LEVEL_POINTS = 80
WINNING_POINTS = 2 * LEVEL_POINTS
LARGEST_MULTIPLIER = 64
MOST_STEPS = 4


@kernel
def _bottom_multiplier(table: Table, bomb_won: bool) -> int:
    cards = BOMB if bomb_won else table.lead.width[0] * table.lead.length[0]
    return min(2 * cards if table.rules.linear_multiplier else 1 << cards, LARGEST_MULTIPLIER)


@entry
def outcome(opponent_points: int) -> tuple[bool, int]:
    """Whether the dealer's side wins, and the levels that each winner gains."""
    if opponent_points >= WINNING_POINTS:
        return False, (opponent_points - WINNING_POINTS) // LEVEL_POINTS
    if opponent_points == 0:
        return True, 3
    return True, 2 if opponent_points < LEVEL_POINTS else 1


@kernel
def score_deal(state: State, bomb_won: bool) -> None:
    """Called with the last trick still on the table."""
    table, result = state.table, state.result
    table.phase = OVER
    table.multiplier = _bottom_multiplier(table, bomb_won)
    if has_unplayed_call(table):
        table.dealer_side[table.burier] = 1
    copy_into(result.points, table.points)
    result.points[table.winner] += table.multiplier * points_in(table, state.bottom)
    for seat in range(SEATS):
        state.seats[seat].turn = WAITING
        copy_into(state.seats[seat].bottom, state.bottom)
        if not table.dealer_side[seat]:
            result.opponent_points += result.points[seat]

    dealer_won, levels = outcome(result.opponent_points)
    result.dealer_won = dealer_won
    winners = 0
    for distance in range(SEATS, 0, -1):
        seat = seat_after(table.dealer, distance)
        if table.dealer_side[seat] == dealer_won:
            winners += 1
            result.next_dealer = seat
    steps = min(levels + (0 if dealer_won else 1), MOST_STEPS)
    for seat in range(SEATS):
        won = int(table.dealer_side[seat] == dealer_won)
        result.level_gains[seat] = won * levels
        reached = table.levels[seat] + won * levels
        result.levels[seat] = min(reached, table.rules.last_level)
        result.won_match[seat] = reached > table.rules.last_level
        result.rewards[seat] = 2 * steps * (won - winners / SEATS)
