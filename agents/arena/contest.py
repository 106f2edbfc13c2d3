"""A contest: who plays, in which seats, on which deals."""

import functools
import itertools
import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypedDict

import numpy as np

from shengji_env import AgentError, Lineup, as_rules
from shengji_env.arrays import Integers, JsonObject, Seating, whole_number
from shengji_env.envs.contracts import abilities_of
from shengji_env.envs.slips import ForgivingLineup
from shengji_env.game.rules import DEFAULT_RULES, RulesLike
from shengji_env.seeds import DRAWN_SEED_BIT

from ..players.programs import MOVE_SECONDS
from ..players.search.player import SearchAgent
from .entrants import Player, enter

# A contest's seed and a deal's number share the bits below the one that training's deals have set.
MOST_DEALS = 2**30
LARGEST_SEED = DRAWN_SEED_BIT // MOST_DEALS - 1

# In place of a line-up: in each deal, each place is given to any player, at random.
MIXED: tuple[int, ...] = ()

ALL_SEEING = " (sees every hand)"


def deal_seed(seed: int, number: int) -> int:
    """`Game.draw(deal_seed(seed, number))` is that deal of a contest; or `Match(...)`, that match."""
    return whole_number(seed, "the seed", 0, LARGEST_SEED) * MOST_DEALS + int(number)


class Options(TypedDict, total=False):
    save_games: Path | None
    stats: bool
    team: bool
    stand_in: bool
    move_seconds: float


class Terms(Options, total=False):
    seed: int
    rules: RulesLike


class Contest:
    """In rotation r, seat s is taken by `players[lineup[(s - r) % seats]]`.

    By default the first player has one seat, and the second the rest.
    """

    def __init__(
        self,
        players: Sequence[Player],
        lineup: Sequence[int] | None = None,
        seed: int = 0,
        rules: RulesLike = DEFAULT_RULES,
        matches: bool = False,
        save_games: Path | None = None,
        stats: bool = False,
        team: bool = False,
        stand_in: bool = False,
        move_seconds: float = MOVE_SECONDS,
    ) -> None:
        self.rules = as_rules(rules)
        seats = self.rules.seats
        if team and self.rules.teams != "fixed":
            raise ValueError("partnerships need fixed teams: add the rule teams=fixed, or classic")
        if not (
            isinstance(move_seconds, int | float | np.integer | np.floating)
            and 0 < move_seconds < math.inf
        ):
            raise ValueError(f"a move's seconds must be a number above 0, not {move_seconds!r:.40}")
        lineup = (0,) + (1,) * (seats - 1) if lineup is None else tuple(lineup)
        if lineup != MIXED and len(lineup) != seats:
            raise ValueError(f"a line-up has {seats} seats under these rules, not {len(lineup)}")
        if lineup != MIXED and set(lineup) != set(range(len(players))):
            raise ValueError(f"a line-up has {seats} seats, and each player in at least one")
        self.team, self.rotations = team, 2 if team and lineup[2:] == lineup[:-2] else seats
        self.players = [enter(player, place) for place, player in enumerate(players)]
        self.lineup, self.seed, self.matches = lineup, seed, matches
        self.save_games, self.stats = save_games, stats
        self.stand_in, self.move_seconds = stand_in, float(move_seconds)
        samples = [player.build() for player in self.players]
        abilities = [abilities_of(sample) for sample in samples]
        self.all_seeing = [each.all_seeing for each in abilities]
        # The mark is part of the name, so that every table, file and record carries it.
        marks = (ALL_SEEING * each for each in self.all_seeing)
        self.names = [each.name + mark for each, mark in zip(self.players, marks, strict=True)]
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
        self,
        numbers: Integers,
        rotations: Integers,
        on_call: Callable[[int | None], None],
        on_slip: Callable[[AgentError], None],
    ) -> Lineup:
        """Seat new players at these deals in these rotations. `on_call` is told whose code runs."""
        makers = [functools.partial(self.players[player].build, 0) for player in self.owners]
        try:
            lineup = ForgivingLineup(
                makers, lambda each: on_call(None if each is None else self.owners[each]), on_slip
            )
        except AgentError as error:
            raise ValueError(self.describe(error)) from error.__cause__
        places = (np.arange(self.rules.seats) - rotations[:, None]) % self.rules.seats
        lineup.seat(
            self._instance_at[places, np.take_along_axis(self._lineups(numbers), places, 1)]
        )
        return lineup

    def record_name(self, number: int, rotation: int) -> str:
        return f"{'match' if self.matches else 'deal'}-{number:06}-{rotation}.json"

    def identity(self, player: int) -> JsonObject:
        """Return how reports and data sets name a player."""
        known = {"model_sha256": self.players[player].sha256, "all_seeing": self.all_seeing[player]}
        return {"name": self.names[player], **known}

    def describe(self, error: AgentError) -> str:
        return f"{self.names[self.owners[error.player]]} {error.problem}"

    def players_in(self, lineup: Lineup) -> Seating:
        return self.owners[lineup.seating]
