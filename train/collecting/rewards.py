"""What a finished deal pays each seat."""

import copy
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from agents import plugins
from agents.actor.rewards import smoothed_rewards
from shengji_env import SEATS, Positions
from shengji_env.arrays import ArrayLike, Flags, Floats, Points, Rewards, Seats, as_array

from ..config import Config


class Outcome(NamedTuple):
    """What a reward function is told of N finished deals at tables of one size. Seats are absolute."""

    rewards: Rewards  # [N, seats]: the game's own
    points: Points  # [N, seats]: taken, with the bottom's
    dealer: Seats  # [N]
    dealer_side: Flags  # [N, seats]
    won: Flags  # [N, seats]: the deal's winners
    match_winners: Flags  # [N, seats]: all false, unless this deal ended a match


def outcome_of(ends: Positions, config: Config) -> Outcome:
    rewards, points, side = ends.outcome()
    won_match = ends.states["result"]["won_match"][:, : side.shape[1]]
    match_winners = (won_match > 0) & (config.episode == "match")
    return Outcome(rewards, points, ends.dealers, side, rewards > 0, match_winners)


def _function_for(config: Config) -> Callable[[Outcome], ArrayLike]:
    if config.has_games_reward:
        return lambda outcome: outcome.rewards
    if config.reward == "win":
        return lambda outcome: outcome.match_winners if config.episode == "match" else outcome.won
    return plugins.find(config.reward)


def _paid(config: Config, outcome: Outcome) -> Rewards:
    given = _function_for(config)(copy.deepcopy(outcome))  # it may write on them
    rewards = as_array(given, f"what the reward {config.reward} returns")
    if rewards.shape != outcome.rewards.shape:
        raise ValueError(
            f"the reward {config.reward} must return the shape (N, {outcome.won.shape[1]}), "
            f"but for N = {len(outcome.rewards)} it returned {rewards.shape}"
        )
    with np.errstate(over="ignore"):
        paid = rewards.astype(np.float32)
    if not (finite := np.isfinite(paid)).all():
        points = outcome.points[finite.all(1).argmin()].tolist()
        raise ValueError(
            f"the reward {config.reward} is {paid[~finite][0]}, which is not finite, "
            f"for a deal with the points {points}"
        )
    return paid


def rewards_for(config: Config, ends: Positions) -> Rewards:
    """[N, 6], with 0 for a missing seat."""
    paid = np.zeros((len(ends), SEATS), np.float32)
    for seats in np.unique(ends.table_seats):
        rows = np.flatnonzero(ends.table_seats == seats)
        some = ends if len(rows) == len(ends) else ends.take(rows)
        paid[rows, :seats] = _paid(config, outcome_of(some, config))
    return smoothed_rewards(paid, ends, config.points_weight).astype(np.float32)


class Prize(NamedTuple):
    """What a reward adds when a match ends."""

    for_all: float
    for_winners: float

    @classmethod
    def of(cls, config: Config) -> "Prize":
        """Found by asking twice about one ordinary deal, which seat 0's side wins."""
        side = np.arange(config.house_rules.seats)[None] % 2 == 0
        rewards, points = np.where(side, 1, -1).astype(np.float32), np.where(side, 50, 15)
        deal = rewards, points.astype(np.int32), np.zeros(1, np.int64), side, side
        ending, going_on = (_paid(config, Outcome(*deal, side & ends)) for ends in (True, False))
        winner, loser = ((1 - config.points_weight) * (ending - going_on))[0, :2].tolist()
        return cls(loser, winner - loser)

    def expected(self, chances: Floats) -> Floats:
        return self.for_all + self.for_winners * chances
