"""What a finished deal pays each seat."""

import copy
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from agents import plugins
from agents.rewards import smoothed_rewards
from shengji_env import Positions
from shengji_env.arrays import ArrayLike, Flags, Floats, Points, Rewards, Seats, as_array

from ..config import Config


class Outcome(NamedTuple):
    """What a reward function is told of N finished deals. Seats are absolute."""

    rewards: Rewards  # [N, 6]: the game's own
    points: Points  # [N, 6]: taken, with the bottom's
    dealer: Seats  # [N]
    dealer_side: Flags  # [N, 6]
    won: Flags  # [N, 6]: the deal's winners
    match_winners: Flags  # [N, 6]: all false, unless this deal ended a match


def outcome_of(ends: Positions, config: Config) -> Outcome:
    rewards, points, side = ends.outcome()
    match_winners = (ends.states["result"]["won_match"] > 0) & (config.episode == "match")
    return Outcome(rewards, points, ends.dealers, side, rewards > 0, match_winners)


def _function_for(config: Config) -> Callable[[Outcome], ArrayLike]:
    if config.reward == "levels":
        return lambda outcome: outcome.rewards
    if config.reward == "win":
        return lambda outcome: outcome.match_winners if config.episode == "match" else outcome.won
    return plugins.find(config.reward)


def rewards_for(config: Config, outcome: Outcome) -> Rewards:
    given = _function_for(config)(copy.deepcopy(outcome))  # it may write on them
    rewards = as_array(given, f"what the reward {config.reward} returns")
    if rewards.shape != outcome.rewards.shape:
        raise ValueError(
            f"the reward {config.reward} must return the shape (N, 6), "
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
    smoothed = smoothed_rewards(paid, outcome.points, outcome.dealer_side, config.points_weight)
    return smoothed.astype(np.float32)


class Prize(NamedTuple):
    """What a reward adds when a match ends."""

    for_all: float
    for_winners: float

    @classmethod
    def of(cls, config: Config) -> "Prize":
        """Found by asking twice about one ordinary deal, which seat 0's side wins."""
        side = np.array([[True, False] * 3])
        rewards, points = np.where(side, 1, -1).astype(np.float32), np.where(side, 100, 30)
        deal = rewards, points.astype(np.int32), np.zeros(1, np.int64), side, side
        ending, going_on = (
            rewards_for(config, Outcome(*deal, side & ends)) for ends in (True, False)
        )
        winner, loser = (ending - going_on)[0, :2].tolist()
        return cls(loser, winner - loser)

    def expected(self, chances: Floats) -> Floats:
        return self.for_all + self.for_winners * chances
