"""Where the match stands. These columns are apart, since a network for single deals needs none."""

from ..engine.constants import RANKS
from ..engine.seats import seat_after, seats_at
from ..engine.state import Table
from ..jit.compiling import kernel
from ..jit.memory import clear
from .layout import MatchRecord


@kernel
def describe_match(table: Table, me: int, out: MatchRecord) -> None:
    clear(out)
    highest = 0
    for level in table.levels:
        highest = max(highest, level)
    for place in range(seats_at(table)):
        level = table.levels[seat_after(table, me, place)]
        to_win = max(1, table.rules.last_level + 1 - level)
        out.levels_to_win[place], out.nearness_of_win[place] = to_win / RANKS, 1 / to_win
        out.standing[place] = (level - highest) / 4
