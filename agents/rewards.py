"""A smoother reward, for learning and for search."""

from typing import Any

import numpy as np

from shengji_env.engine.scoring import MOST_STEPS, WINNING_POINTS

_POINTS_PER_STEP = 55  # the slope of a line that follows the scoring table


def smoothed_rewards(rewards: Any, points: Any, dealer_side: Any, points_weight: float) -> Any:
    """Mix [N, 6] rewards with a line in the opponents' points, which tells near misses from routs."""
    opponent_points = (points * ~dealer_side).sum(1, keepdims=True)
    margin = np.maximum((WINNING_POINTS - opponent_points) / _POINTS_PER_STEP, -MOST_STEPS)
    line = 2 * margin * (dealer_side - dealer_side.mean(1, keepdims=True))
    return (1 - points_weight) * rewards + points_weight * line
