"""Walking back through a rollout's positions."""

from shengji_env.engine.cards import seat_after
from shengji_env.engine.constants import SEATS
from shengji_env.jit.compiling import entry
from shengji_env.jit.memory import Doubles, GivenInts, RealRows


@entry
def walk_back(
    deals: GivenInts,
    movers: GivenInts,
    traces: Doubles,
    values: RealRows,
    ahead: RealRows,
    returns: RealRows,
) -> None:
    """`ahead` starts as each deal's final values, by seat. The others count from the mover."""
    for row in range(len(deals) - 1, -1, -1):
        for place in range(SEATS):
            where, trace = (deals[row], seat_after(movers[row], place)), traces[row]
            returns[row, place] = ahead[where]
            ahead[where] = trace * ahead[where] + (1 - trace) * values[row, place]
