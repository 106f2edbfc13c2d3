"""Running a contest, and summing its games into a report."""

import collections
import contextlib
import time
from collections.abc import Callable, Generator, Iterable

import numpy as np

from shengji_env.arrays import Flags, Integers, JsonObject, select, whole_number
from shengji_env.envs.aec import environment_id
from shengji_env.provenance import provenance

from .behaviour import Behaviour
from .contest import MOST_DEALS, Contest, deal_seed
from .estimate import Estimate, by_cluster
from .shards import REWARD_UNIT, ROLES, SLIPS, BotFailure, Games, Results, Shard, joined_games
from .workers import play_shards

REPORT_VERSION = 1

# Set by the players and never by the cores, since a network's sums can vary with its batch. Slow
# players get small shards, so that there are enough to share out. By (quick players?, matches?):
_SHARD_SIZES = {(True, False): 1024, (True, True): 128, (False, False): 12, (False, True): 1}


class _Tally:
    """One player's figures. A cluster is all the playings of one deal or match."""

    def __init__(self, player: int, contest: Contest) -> None:
        self._contest, self.levels = contest, Estimate()
        self.player, self._totals = player, collections.defaultdict[str, float](float)
        self.reward, self.wins, self.match_wins = Estimate(REWARD_UNIT), Estimate(), Estimate()
        self.roles = [Estimate(REWARD_UNIT) for _ in ROLES]
        self.behaviour = Behaviour()
        self._problem: str | None = None

    def add(self, games: Games) -> None:
        seated = games.seating == self.player

        def count(estimate: Estimate, values: Integers | Flags, included: Flags) -> None:
            estimate.add(*(by_cluster(games.number, x) for x in (values * included, included)))

        count(self.reward, games.rewards, seated)
        count(self.wins, games.rewards > 0, seated)
        count(self.match_wins, games.won_match, seated & games.won_match.any(1, keepdims=True))
        for role, estimate in enumerate(self.roles):
            count(estimate, games.rewards, seated & (games.roles == role))
        if self._contest.team:
            gains = np.array([*map(self._contest.rules.levels_gained, games.opponent_points)])
            count(self.levels, gains[:, None] * np.sign(games.rewards), seated)
        self.behaviour.add(games, seated)

    def add_totals(self, results: Results) -> None:
        for key, by_player in results.totals.items():
            self._totals[key] += float(by_player[self.player])
        self._problem = self._problem or dict(results.problems).get(self.player)

    def summary(self) -> JsonObject:
        contest, totals = self._contest, self._totals
        return {
            **contest.identity(self.player),
            **self.reward.summary(always=True),
            "win_rate": self.wins.share(),
            "match_win_rate": self.match_wins.share() if contest.matches else None,
            **({"levels_per_deal": self.levels.summary()} if contest.team else {}),
            "roles": {
                role: {"games": int(each.counts[0]), **each.summary()}
                for role, each in zip(ROLES, self.roles, strict=True)
            },
            "ms_per_move": 1000 * totals["seconds"] / max(1, totals["moves"]),
            **{key: int(totals[key]) for key in SLIPS},
            "first_failure": self._problem,
            **({"stats": self.behaviour.summary()} if contest.stats else {}),
        }


def run(
    contest: Contest,
    count: int,
    workers: int = 1,
    on_games: Callable[[Contest, Games], None] | None = None,
    on_progress: Callable[[int], object] | None = None,
    play: Callable[[Contest, Iterable[Shard], int], Generator[Results, None, None]] = play_shards,
) -> JsonObject:
    """Play `count` deals or matches. The report's top-level figures are the first player's.

    `on_games` gets whole deals, in order. `on_progress` gets the number of playings just finished.
    `play` gives the shards' results in order: training's shares them among its ranks.
    """
    count = whole_number(count, "the number of deals", 1, MOST_DEALS)
    workers = whole_number(workers, "workers", 1, 4096)
    deal_seed(contest.seed, 0)
    made_by = provenance()
    size, started = _SHARD_SIZES[contest.is_quick, contest.matches], time.perf_counter()
    shards = (
        Shard(range(start, min(start + size, count)), rotation)
        for start in range(0, count, size)
        for rotation in range(contest.rotations)
    )
    if contest.is_quick and count <= size // 8:
        workers = 1  # starting a process would take longer
    tallies = [_Tally(player, contest) for player in range(len(contest.players))]
    failures: list[BotFailure] = []
    rotations, games, finished = [], 0, 0
    with contextlib.closing(play(contest, shards, workers)) as played:
        for results in played:
            for tally in tallies:
                tally.add_totals(results)
            failures += filter(None, [results.failure])
            if not results.games:
                break
            if on_progress:
                on_progress(len(np.unique(results.games.number)))
            rotations.append(results.games)
            if len(rotations) == contest.rotations:
                finished = 1 + min(int(each.number[-1]) for each in rotations)
                whole, rotations = joined_games(rotations), []
                whole = select(whole, whole.number < finished)
                games += len(whole.number)
                for tally in tallies:
                    tally.add(whole)
                if on_games:
                    on_games(contest, whole)
                if failures:
                    break
    players = [tally.summary() for tally in tallies]
    report = {
        **{key: players[0][key] for key in ("mean", "low", "high")},
        "games": games,
        "matches" if contest.matches else "deals": finished,
        "seed": contest.seed,
        "rotations": contest.rotations,
        "lineup": [contest.names[player] for player in contest.lineup],
        "players": players,
        "rules": contest.rules.to_dict(),
        **made_by,
        "environment": environment_id(contest.rules),
        "report_version": REPORT_VERSION,
        "seconds": time.perf_counter() - started,
    }
    if not failures:
        return report
    failure = min(failures, key=lambda each: each.number)
    failure.report = report | {"stopped": failure.message} if finished else None
    raise failure
