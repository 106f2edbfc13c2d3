"""What each player does: the statistics of `--stats`."""

from typing import NamedTuple

from shengji_env.arrays import Flags, JsonObject

from .estimate import Estimate, by_cluster
from .shards import Games


class Statistic(NamedTuple):
    """One of a seat's counts over another, each summed over its games."""

    label: str
    total: str
    per: str
    is_share: bool = True


STATISTICS = {
    "bid_rate": Statistic("games in which it bids", "bid", "games"),
    "deal_rate": Statistic("games in which it deals", "dealt", "games"),
    "swap_rate": Statistic("games in which it swaps", "swapped", "games"),
    "points_buried": Statistic("points in each bury", "buried_points", "buries", False),
    "ace_calls": Statistic("calls for a side suit's top card", "ace_calls", "calls"),
    "trump_calls": Statistic("calls for a trump", "trump_calls", "calls"),
    "first_copy_calls": Statistic("calls for a first copy", "first_copy_calls", "calls"),
    "team_size": Statistic("seats on its team", "team_size", "games", False),
    "dealer_alone": Statistic("as dealer, ends alone", "dealt_alone", "dealt"),
    "dealer_with_one": Statistic("as dealer, has one friend", "dealt_with_one", "dealt"),
    "dealer_with_two": Statistic("as dealer, has two friends", "dealt_with_two", "dealt"),
    "join_rate": Statistic("if not dealer, plays a called copy", "joined", "undealt"),
    "join_trick": Statistic("trick in which it does so", "joining_tricks", "joined", False),
    "throws": Statistic("throws tried a game", "throws", "games", False),
    "failed_throws": Statistic("throws failed a game", "failed_throws", "games", False),
    "doomed_throws": Statistic(
        "throws a game that it could prove would fail", "doomed_throws", "games", False
    ),
    "throw_failure_rate": Statistic("throws that fail", "failed_throws", "throws"),
    "ruffs": Statistic("ruffs a game", "ruffs", "games", False),
    "points_fed_own_side": Statistic(
        "points fed to teammates a game", "fed_own_side", "games", False
    ),
    "points_fed_other_side": Statistic(
        "points fed to the other team a game", "fed_other_side", "games", False
    ),
    "last_trick_rate": Statistic("games in which it wins the last trick", "last_tricks", "games"),
    "bottom_rate": Statistic("games in which it wins a bottom with points", "bottoms", "games"),
    "bottom_points": Statistic("points from the bottom a game", "bottom_points", "games", False),
}


class Behaviour:
    """Of one player, in constant memory."""

    def __init__(self) -> None:
        self._estimates = {name: Estimate() for name in STATISTICS}

    def add(self, games: Games, seated: Flags) -> None:
        if games.counts is None:
            return
        sums = {
            name: by_cluster(games.number, games.counts[name] * seated)
            for name in games.counts.dtype.names or ()
        }
        for name, statistic in STATISTICS.items():
            self._estimates[name].add(sums[statistic.total], sums[statistic.per])

    def summary(self) -> JsonObject:
        """`n` is the number of games, buries, calls or throws that a figure is a mean of."""
        return {
            name: (each.share() if STATISTICS[name].is_share else each.summary(0.0))
            | {"n": int(each.counts[0])}
            for name, each in self._estimates.items()
        }
