"""A contest: who plays, in which seats, on which deals."""

import functools
import itertools
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from shengji_env import AgentError, Lineup, Rules
from shengji_env.arrays import Integers, Seating, whole_number
from shengji_env.envs.contracts import abilities_of
from shengji_env.game.rules import DEFAULT_RULES, checked_rules
from shengji_env.seeds import DRAWN_SEED_BIT

from ..players.search.player import SearchAgent
from .entrants import Player, enter

# A contest's seed and a deal's number share the bits below the one that training's deals have set.
MOST_DEALS = 2**30
LARGEST_SEED = DRAWN_SEED_BIT // MOST_DEALS - 1

# In place of a line-up: in each deal, each place is given to any player, at random.
MIXED: tuple[int, ...] = ()


def deal_seed(seed: int, number: int) -> int:
    """`Game.draw(deal_seed(seed, number))` is that deal of a contest; or `Match(...)`, that match."""
    return whole_number(seed, "the seed", 0, LARGEST_SEED) * MOST_DEALS + int(number)


class Contest:
    """In rotation r, seat s is taken by `players[lineup[(s - r) % seats]]`.

    By default the first player has one seat, and the second the rest. As `teams`, they alternate,
    and two rotations play each deal both ways.
    """

    def __init__(
        self,
        players: Sequence[Player],
        lineup: Sequence[int] | None = None,
        seed: int = 0,
        rules: Rules = DEFAULT_RULES,
        matches: bool = False,
        save_games: Path | None = None,
        stats: bool = False,
        teams: bool = False,
    ) -> None:
        seats = checked_rules(rules).seats
        if teams and rules.teams != "fixed":
            raise ValueError("partnerships need fixed teams: add the rule teams=fixed, or classic")
        if lineup is None:
            lineup = (0, 1) * (seats // 2) if teams else (0,) + (1,) * (seats - 1)
        if lineup != MIXED and len(lineup) != seats:
            raise ValueError(f"a line-up has {seats} seats under these rules, not {len(lineup)}")
        if lineup != MIXED and set(lineup) != set(range(len(players))):
            raise ValueError(f"a line-up has {seats} seats, and each player in at least one")
        self.teams, self.rotations = teams, 2 if teams else seats
        self.players = [enter(player, place) for place, player in enumerate(players)]
        self.names = [player.name for player in self.players]
        self.lineup, self.seed, self.rules = tuple(lineup), seed, rules
        self.matches, self.save_games, self.stats = matches, save_games, stats
        samples = [player.build() for player in self.players]
        abilities = [abilities_of(sample) for sample in samples]
        self.is_quick = all(each.batches for each in abilities) and not any(
            isinstance(sample, SearchAgent) for sample in samples
        )
        # A batch player gets an instance for each of its places in the line-up, so that none is
        # shown two hands of a deal. Only a harmless one is spared that.
        apart = [each.batches and not each.harmless for each in abilities]
        taken = (
            itertools.product(range(seats), range(len(players)))
            if lineup == MIXED
            else enumerate(lineup)
        )
        instances: dict[tuple[int, int], int] = {}
        self._instance_at = np.zeros((seats, len(players)), np.int64)  # by place and player
        for place, player in taken:
            key = player, place if apart[player] else 0
            self._instance_at[place, player] = instances.setdefault(key, len(instances))
        self.owners = np.array([player for player, _ in instances])  # by a Lineup's own index

    def _lineups(self, numbers: Integers) -> Seating:
        if self.lineup != MIXED:
            return np.tile(self.lineup, (len(numbers), 1))
        streams = (np.random.default_rng([self.seed, number]) for number in numbers)
        return np.array(
            [stream.integers(len(self.players), size=self.rules.seats) for stream in streams]
        )

    def new_lineup(
        self, numbers: Integers, rotations: Integers, on_call: Callable[[int | None], None]
    ) -> Lineup:
        """New players, seated at these deals in these rotations. `on_call` is told whose code runs."""
        makers = [functools.partial(self.players[player].build, 0) for player in self.owners]
        try:
            lineup = Lineup(
                makers, lambda each: on_call(None if each is None else self.owners[each])
            )
        except AgentError as error:
            raise ValueError(self.describe(error)) from error.__cause__
        places = (np.arange(self.rules.seats) - rotations[:, None]) % self.rules.seats
        lineup.seat(
            self._instance_at[places, np.take_along_axis(self._lineups(numbers), places, 1)]
        )
        return lineup

    def record_path(self, number: int, rotation: int) -> Path | None:
        name = f"{'match' if self.matches else 'deal'}-{number:06}-{rotation}.json"
        return self.save_games and self.save_games / name

    def describe(self, error: AgentError) -> str:
        return f"{self.names[self.owners[error.player]]} {error.problem}"

    def players_in(self, lineup: Lineup) -> Seating:
        return self.owners[lineup.seating]
