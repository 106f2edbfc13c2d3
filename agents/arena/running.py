"""Spreading a contest's chunks over processes, and summing them into a report."""

import collections
import multiprocessing
import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import Any

import numpy as np

import shengji_env
from shengji_env import SEATS, Lineup, Rules
from shengji_env.cli import become_worker
from shengji_env.envs.lineup import is_shared
from shengji_env.game.notation import whole_number
from shengji_env.game.rules import DEFAULT_RULES

from ..registry import model_hash
from ..search.player import SearchAgent
from .contest import (
    MOST_DEALS,
    REWARD_UNIT,
    ROLES,
    Chunk,
    Contest,
    Games,
    Player,
    deal_seed,
    play_chunk,
)
from .estimate import Estimate

REPORT_VERSION = 1


def chunk_size(lineup: Lineup, matches: bool = False) -> int:
    """Set by the players and never by the cores, since a network's sums can vary with its batch."""
    if not all(map(is_shared, lineup.agents)):
        return 1
    if any(isinstance(agent, SearchAgent) for agent in lineup.agents):
        return 1 if matches else 6  # slow, so chunks are small enough to share out
    return 16 if matches else 128


def _start_worker() -> None:
    become_worker()
    warnings.filterwarnings("ignore", "this model was trained with")  # the parent says it, once


def _chunks(contest: Contest, count: int, workers: int) -> Iterator[Chunk]:
    size = chunk_size(contest.new_lineup(), contest.matches)
    parts = (range(start, min(start + size, count)) for start in range(0, count, size))
    if workers == 1 or count <= size:
        yield from (play_chunk(contest, part) for part in parts)
        return
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _start_worker)
    pending: collections.deque[Future[Chunk]] = collections.deque()
    try:
        for part in parts:
            pending.append(pool.submit(play_chunk, contest, part))
            if len(pending) > 2 * workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    except BrokenProcessPool:
        raise ValueError("a worker process died: run with --workers 1 to see why") from None
    finally:
        pool.shutdown(cancel_futures=True)


class _Tally:
    """One player's figures. A cluster is a deal's six games, or a match's six playings."""

    def __init__(self, player: int) -> None:
        self.player, self.seconds, self.moves = player, 0.0, 0
        self.reward, self.wins, self.match_wins = Estimate(REWARD_UNIT), Estimate(), Estimate()
        self.roles = [Estimate(REWARD_UNIT) for _ in ROLES]

    def add(self, chunk: Chunk) -> None:
        games = chunk.games
        seated = games.seating == self.player

        def count(estimate: Estimate, values: Any, included: Any) -> None:
            cluster = games.number - games.number[0]
            estimate.add(
                np.bincount(cluster, (values * included).sum(1)),
                np.bincount(cluster, included.sum(1)),
            )

        count(self.reward, games.rewards, seated)
        count(self.wins, games.rewards > 0, seated)
        count(self.match_wins, games.won_match, seated & games.won_match.any(1, keepdims=True))
        for role, estimate in enumerate(self.roles):
            count(estimate, games.rewards, seated & (games.roles == role))
        self.seconds += chunk.seconds[self.player]
        self.moves += int(chunk.moves[self.player])

    def summary(self, contest: Contest) -> dict[str, Any]:
        name = contest.players[self.player]
        return {
            "name": contest.names[self.player],
            "model_sha256": model_hash(name) if isinstance(name, str) else None,
            **self.reward.summary(),
            "win_rate": _share(self.wins),
            "match_win_rate": _share(self.match_wins) if contest.matches else None,
            "roles": {
                role: {"games": each.count, **each.summary()}
                for role, each in zip(ROLES, self.roles, strict=True)
            },
            "ms_per_move": 1000 * self.seconds / max(1, self.moves),
        }


def _share(estimate: Estimate) -> dict[str, Any]:
    return {key: value and min(1.0, max(0.0, value)) for key, value in estimate.summary().items()}


def run(
    contest: Contest, count: int, workers: int = 1, on_games: Callable[[Games], None] | None = None
) -> dict[str, Any]:
    """Play `count` deals or matches. The report's top-level figures are the first player's."""
    whole_number(count, "the number of deals", 1, MOST_DEALS)
    deal_seed(contest.seed, 0)
    if len(contest.lineup) != SEATS or set(contest.lineup) != set(range(len(contest.players))):
        raise ValueError(f"a line-up has {SEATS} seats, and each player in at least one")
    tallies, games, started = (
        [_Tally(player) for player in range(len(contest.players))],
        0,
        time.perf_counter(),
    )
    for chunk in _chunks(contest, count, workers):
        games += len(chunk.games.number)
        for tally in tallies:
            tally.add(chunk)
        if on_games:
            on_games(chunk.games)
    players = [tally.summary(contest) for tally in tallies]
    return {
        **{key: players[0][key] for key in ("mean", "low", "high")},
        "games": games,
        "matches" if contest.matches else "deals": count,
        "seed": contest.seed,
        "lineup": [contest.names[player] for player in contest.lineup],
        "players": players,
        "rules": contest.rules.to_dict(),
        "package_version": shengji_env.__version__,
        "environment": shengji_env.ENVIRONMENT_ID,
        "report_version": REPORT_VERSION,
        "seconds": time.perf_counter() - started,
    }


def compare(
    candidate: Player,
    against: Player,
    deals: int,
    seed: int = 0,
    rules: Rules = DEFAULT_RULES,
    workers: int = 1,
) -> dict[str, Any]:
    """One seat against five. A player is a name for `agents.load`, or a function that builds one."""
    return run(Contest((candidate, against), seed=seed, rules=rules), deals, workers)
