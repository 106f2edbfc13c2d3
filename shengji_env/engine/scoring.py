"""The end of a deal: the bottom's multiplier, the winners, levels and rewards."""

from ..jit.compiling import entry, kernel
from ..jit.memory import copy_into
from .cards import points_in
from .constants import BOMB, DECKS, OVER, WAITING
from .friends import has_unplayed_call
from .seats import seat_after, seats_at
from .state import State, Table

STEP_POINTS = 20  # for each deck. The opponents win with two steps
WINNING_POINTS = 2 * STEP_POINTS * DECKS  # at the default table
LARGEST_MULTIPLIER = 64
MOST_STEPS = 4


@kernel
def _bottom_multiplier(table: Table, bomb_won: bool) -> int:
    cards = BOMB if bomb_won else table.lead.width[0] * table.lead.length[0]
    return min(2 * cards if table.rules.multiplier else 1 << cards, LARGEST_MULTIPLIER)


@entry
def outcome(opponent_points: int, decks: int) -> tuple[bool, int]:
    """Whether the dealer's side wins, and the levels that each winner gains."""
    steps = opponent_points // (STEP_POINTS * decks)
    if steps >= 2:
        return False, steps - 2
    if opponent_points == 0:
        return True, 3
    return True, 2 - steps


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
    for seat in range(seats_at(table)):
        state.seats[seat].turn = WAITING
        copy_into(state.seats[seat].bottom, state.bottom)
        if not table.dealer_side[seat]:
            result.opponent_points += result.points[seat]

    dealer_won, levels = outcome(result.opponent_points, table.rules.decks)
    result.dealer_won = dealer_won
    winners = 0
    for distance in range(seats_at(table), 0, -1):
        seat = seat_after(table, table.dealer, distance)
        if table.dealer_side[seat] == dealer_won:
            winners += 1
            result.next_dealer = seat
    steps = min(levels + (0 if dealer_won else 1), MOST_STEPS)
    for seat in range(seats_at(table)):
        won = int(table.dealer_side[seat] == dealer_won)
        result.level_gains[seat] = won * levels
        reached, last = table.levels[seat] + won * levels, table.rules.last_level
        result.levels[seat] = min(reached, last)
        defended = dealer_won and won and table.level == table.levels[seat] == last
        result.won_match[seat] = defended if table.rules.defend_last_level else reached > last
        result.rewards[seat] = 2 * steps * (won - winners / table.rules.seats)
