"""How two players do with teammates of their own kind, and with each other: `--partners`."""

from collections.abc import Callable, Sequence

import numpy as np

from shengji_env.arrays import JsonObject

from .contest import Contest
from .estimate import Estimate, by_cluster
from .running import run
from .shards import REWARD_UNIT, ROLES, Games

CAUTION = (
    "Teams are partly chosen, so these figures show what goes together, and not what causes it.\n"
    "The sum of both gains is near 0 if strength is all, and above 0 if players suit their like."
)


class PartnerTally:
    """Four means: each player's reward with its own kind, then with the other's."""

    def __init__(self) -> None:
        self._means = Estimate(REWARD_UNIT, means=4)

    def add(self, games: Games) -> None:
        defends = games.roles == ROLES.index("opponent")
        teammate = (defends[:, :, None] == defends[:, None]) & ~np.eye(defends.shape[1], dtype=bool)
        alike = games.seating[:, :, None] == games.seating[:, None]
        has_own, has_other = (teammate & alike).any(2), (teammate & ~alike).any(2)
        cases = [
            (games.seating == player) & company
            for player in (0, 1)
            for company in (has_own & ~has_other, has_other & ~has_own)
        ]
        self._means.add(
            np.column_stack([by_cluster(games.number, games.rewards * case) for case in cases]),
            np.column_stack([by_cluster(games.number, case) for case in cases]),
        )

    def summary(self, names: Sequence[str]) -> JsonObject:
        only, summary = np.eye(4), self._means.summary
        plain = [summary(weights=x) | {"games": int(x @ self._means.counts)} for x in only]
        gains = [summary(weights=only[own] - only[own + 1]) for own in (0, 2)]
        players = [
            {"name": name, "own_kind": own, "strangers": other, "gain": gain}
            for name, own, other, gain in zip(names, plain[::2], plain[1::2], gains, strict=True)
        ]
        return {"players": players, "sum_of_gains": summary(weights=[1, -1, 1, -1])}


def compare_partners(
    contest: Contest,
    count: int,
    workers: int = 1,
    on_progress: Callable[[int], object] | None = None,
) -> JsonObject:
    """Play a MIXED contest of two. A seat counts only where all its teammates are of one kind."""
    tally = PartnerTally()
    run(contest, count, workers, lambda _, games: tally.add(games), on_progress)
    return tally.summary(contest.names)
