"""A smoother reward, for learning and for search."""

import numpy as np

from shengji_env import MOST_STEPS, WINNING_POINTS
from shengji_env.arrays import Flags, Floats, Points, Rewards

_POINTS_PER_STEP = 55  # the slope of a line that follows the scoring table


def smoothed_rewards(
    rewards: Rewards, points: Points, dealer_side: Flags, points_weight: float
) -> Floats:
    """Mix the rewards with a score that changes with every point, to tell near misses from routs."""
    opponent_points = (points * ~dealer_side).sum(1, keepdims=True)
    margin = np.maximum((WINNING_POINTS - opponent_points) / _POINTS_PER_STEP, -MOST_STEPS)
    line = 2 * margin * (dealer_side - dealer_side.mean(1, keepdims=True))
    return (1 - points_weight) * rewards + points_weight * line
