"""Matches that go on from one update to the next.

A match is too long to wait for. So each update plays one more deal of every match in progress,
and the critic's value of the next deal stands in for the rest.
"""

import numpy as np

from shengji_env import SEATS, Positions
from shengji_env.arrays import Floats, Integers, Seats

from ..optimizing.ranks import Ranks

# The columns of a match. A row of zeros is one that has not begun.
_LEVELS, _DEALER_PLUS_ONE, _SEAT_DRAWS = slice(0, SEATS), SEATS, slice(SEATS + 1, None)
COLUMNS = 2 * (SEATS + 1)


class Matches:
    """Every rank knows all ranks' `standings`, so that rank 0 can save them."""

    def __init__(self, count: int, ranks: Ranks) -> None:
        self._ranks, own = ranks, ranks.share(count)
        self._own = slice(own.start, own.stop)
        self.standings: Floats = np.zeros((count, COLUMNS))

    def restore(self, standings: Floats) -> None:
        """If there are more deals than before, some matches are played on twice."""
        self.standings = np.resize(standings, self.standings.shape)

    def seat_draws(self, drawn: Floats) -> Floats:
        """A match keeps the players that it began with."""
        kept = self.standings[self._own, _SEAT_DRAWS]
        new = ~kept.any(1)
        kept[new] = drawn[new]
        return kept.copy()

    def standing(self, deals: int) -> tuple[Integers, Seats]:
        """Return the next deals' levels and dealers. With more deals than matches, those repeat."""
        rows = np.resize(self.standings[self._own], (deals, COLUMNS)).astype(np.int64)
        return rows[:, _LEVELS], rows[:, _DEALER_PLUS_ONE] - 1

    def advance(self, ends: Positions) -> None:
        standings = np.zeros_like(self.standings)
        own = standings[self._own]
        result = ends.states["result"][: len(own)]
        own[:, _LEVELS], own[:, _DEALER_PLUS_ONE] = result["levels"], result["next_dealer"] + 1
        own[:, _SEAT_DRAWS] = self.standings[self._own, _SEAT_DRAWS]
        own[result["won_match"].any(1)] = 0
        shared = self._ranks.largest(standings.ravel().tolist())
        self.standings = np.reshape(shared, standings.shape)
