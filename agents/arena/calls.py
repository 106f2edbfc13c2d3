"""The arena from Python. A player is a name, an agent, or a function that builds one."""

import itertools
import os
from collections.abc import Callable, Sequence
from typing import Unpack

import numpy as np

from shengji_env import as_rules
from shengji_env.arrays import JsonObject
from shengji_env.game.rules import DEFAULT_RULES, RulesLike

from .contest import Contest, Options, Terms
from .entrants import Player, enter
from .ladder import Ladder
from .running import run
from .shards import BotFailure, Games


def _listed(players: Sequence[Player]) -> list[Player]:
    if isinstance(players, str):
        raise ValueError(f"give a list of players, not {players!r:.40}")
    return [*players]


def contest_of(
    lineup: Sequence[Player], against: Player | None, matches: bool, **terms: Unpack[Terms]
) -> Contest:
    """Seat a whole line-up; or one seat, or a team's partners, with `against` in the other seats."""
    seats, team = as_rules(terms.get("rules", DEFAULT_RULES)).seats, terms.get("team", False)
    lineup = _listed(lineup)
    if against is None:
        seated = [(team and place % 2, each) for place, each in enumerate(lineup)]
    elif team and len(lineup) in (1, seats // 2):
        partners = itertools.islice(itertools.cycle(lineup), seats // 2)
        seated = [each for partner in partners for each in ((0, partner), (1, against))]
    elif len(lineup) == 1:
        seated = [(0, lineup[0]), *[(1, against)] * (seats - 1)]
    else:
        raise ValueError(f"partners need --team, and a team here has {seats // 2} seats")
    # A player has one column of the report for each side that it is on.
    keys = [(side, x if isinstance(x, str | os.PathLike) else id(x)) for side, x in seated]
    players = {key: player for key, (_, player) in zip(keys, seated, strict=True)}
    return Contest([*players.values()], [*map([*players].index, keys)], matches=matches, **terms)


def pairings(players: Sequence[Player], matches: bool, **terms: Unpack[Terms]) -> list[Contest]:
    """Return a contest for each cell of a cross table, row by row."""
    recipes = [enter(player, place) for place, player in enumerate(_listed(players))]
    if not 2 <= len({each.name for each in recipes}) == len(recipes):
        raise ValueError("a round robin takes two or more different players")
    pairs = itertools.permutations(recipes, 2)
    return [contest_of([one], rest, matches, **terms) for one, rest in pairs]


def run_pairings(
    contests: Sequence[Contest],
    count: int,
    workers: int,
    on_games: Callable[[Contest, Games], None] | None = None,
    on_progress: Callable[[int], object] | None = None,
) -> JsonObject:
    names = list(dict.fromkeys(contest.names[0] for contest in contests))
    ladder, reports = Ladder(names, count), []

    def add(contest: Contest, games: Games) -> None:
        ladder.add(games)
        if on_games:
            on_games(contest, games)

    for contest in contests:
        try:
            reports.append(run(contest, count, workers, add, on_progress))
        except BotFailure as failure:
            reports += filter(None, [failure.report])
            failure.report = {"names": names, "cross_table": reports} if reports else None
            raise
        ladder.finish_pair(*contest.names)
    figures = {"payoffs": ladder.cells.tolist(), "ladder": ladder.summary()}
    return {"names": names, "cross_table": reports} | figures


def _count(deals: int | None, matches: int | None) -> int:
    if (deals is None) == (matches is None):
        raise ValueError("give a number of deals, or one of matches")
    return deals or matches or 0


def compare(
    candidate: Player | list[Player],
    against: Player,
    deals: int | None = None,
    seed: int = 0,
    rules: RulesLike = DEFAULT_RULES,
    workers: int = 1,
    *,
    matches: int | None = None,
    **options: Unpack[Options],
) -> JsonObject:
    """Play one seat against the rest; or with `team`, a player or a list of partners as a team."""
    ours = [*candidate] if isinstance(candidate, list | tuple | np.ndarray) else [candidate]
    contest = contest_of(ours, against, matches is not None, seed=seed, rules=rules, **options)
    return run(contest, _count(deals, matches), workers)


def play(
    lineup: Sequence[Player],
    deals: int | None = None,
    *,
    matches: int | None = None,
    workers: int = 1,
    **terms: Unpack[Terms],
) -> JsonObject:
    """Play a line-up, which has a player for each seat."""
    contest = contest_of(lineup, None, matches is not None, **terms)
    return run(contest, _count(deals, matches), workers)


def round_robin(
    players: Sequence[Player],
    deals: int | None = None,
    *,
    matches: int | None = None,
    workers: int = 1,
    **terms: Unpack[Terms],
) -> JsonObject:
    """Compare each player with each other. `payoffs[i][j]` is the mean reward of i against j."""
    contests = pairings(players, matches is not None, **terms)
    return run_pairings(contests, _count(deals, matches), workers)
