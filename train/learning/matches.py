"""Matches that go on from one update to the next.

A match is too long to wait for. So each update plays one more deal of every match in progress,
and the critic's value of the next deal stands in for the rest.
"""

import numpy as np
from scipy.special import softmax

from agents.search.lookahead import places_from
from shengji_env import SEATS, Game, Rules, Step, block
from shengji_env.arrays import Floats, Integers, Seeds
from shengji_env.game.notation import RANK_NAMES

from ..ranks import Ranks

# The columns of a match. A row of zeros is one that has not begun.
_LEVELS, _DEALER_PLUS_ONE, _SEAT_DRAWS = slice(0, SEATS), SEATS, slice(SEATS + 1, None)
_COLUMNS = 2 * (SEATS + 1)
_WINNERS_PER_MATCH, _WORTH_OF_A_LEVEL = 1.4, 1.3


def levels_by_seat(step: Step) -> Integers:
    levels = np.empty((len(step.seat), SEATS), np.int64)
    np.put_along_axis(levels, places_from(step.seat), block(step.observation, "levels"), 1)
    return levels


def win_chances(step: Step, rules: Rules) -> Floats:
    """A rough guess from the levels alone: a lead counts for more as the end comes near."""
    levels = levels_by_seat(step)
    to_go = RANK_NAMES.index(rules.last_level) + 1 - levels.max(1, keepdims=True)
    shares = softmax(_WORTH_OF_A_LEVEL * levels / np.sqrt(to_go), 1)
    return np.minimum(1, _WINNERS_PER_MATCH * shares)


class Matches:
    """Every rank knows all ranks' `standings`, so that rank 0 can save them."""

    def __init__(self, count: int, rules: Rules, ranks: Ranks) -> None:
        self._rules, self._ranks = rules, ranks
        self._own = slice(ranks.rank * count, (ranks.rank + 1) * count)
        self.standings: Floats = np.zeros((ranks.size * count, _COLUMNS))

    def restore(self, standings: Floats) -> None:
        """If there are more deals or ranks than before, some matches are played on twice."""
        self.standings = np.resize(standings, self.standings.shape)

    def skip_to_last_level(self) -> None:
        self.standings[:, _LEVELS] = RANK_NAMES.index(self._rules.last_level)
        self.standings[:, _DEALER_PLUS_ONE] = 1

    def seat_draws(self, drawn: Floats) -> Floats:
        """A match keeps the players that it began with."""
        kept = self.standings[self._own, _SEAT_DRAWS]
        new = ~kept.any(1)
        kept[new] = drawn[new]
        return kept.copy()

    def next_deals(self, seeds: Seeds) -> list[Game]:
        """With more seeds than matches, the matches repeat."""
        games, rules = [], self._rules
        rows = np.resize(self.standings[self._own], (len(seeds), _COLUMNS)).astype(int).tolist()
        for seed, row in zip(seeds.tolist(), rows, strict=True):
            levels, dealer = [RANK_NAMES[each] for each in row[_LEVELS]], row[_DEALER_PLUS_ONE] - 1
            games.append(
                Game.draw(seed, level="2", dealer=None, rules=rules)
                if dealer < 0
                else Game(seed, level=levels[dealer], dealer=dealer, levels=levels, rules=rules)
            )
        return games

    def advance(self, ends: Step) -> None:
        """`ends` stand at the start of each match's next deal, or at its end."""
        standings = np.zeros_like(self.standings)
        own = standings[self._own]
        seen, seats = ends.observation[: len(own)], ends.seat[: len(own)]
        own[:, _LEVELS] = levels_by_seat(ends)[: len(own)]
        own[:, _DEALER_PLUS_ONE] = (seats + block(seen, "dealer").argmax(1)) % SEATS + 1
        own[:, _SEAT_DRAWS] = self.standings[self._own, _SEAT_DRAWS]
        own[ends.done[: len(own)]] = 0
        shared = self._ranks.largest(standings.ravel().tolist())
        self.standings = np.reshape(shared, standings.shape)
