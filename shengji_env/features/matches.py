"""Where the match stands. These columns are apart, since a network for single deals needs none."""

from ..engine.cards import seat_after
from ..engine.constants import RANKS, SEATS
from ..engine.state import Table
from ..jit.compiling import kernel
from .layout import MatchRecord


@kernel
def describe_match(table: Table, me: int, out: MatchRecord) -> None:
    highest = 0
    for level in table.levels:
        highest = max(highest, level)
    for place in range(SEATS):
        level = table.levels[seat_after(me, place)]
        to_win = max(1, table.rules.last_level + 1 - level)
        out.levels_to_win[place], out.nearness_of_win[place] = to_win / RANKS, 1 / to_win
        out.standing[place] = (level - highest) / 4
