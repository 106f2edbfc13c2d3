"""A smoother reward, for learning and for search."""

import numpy as np

from shengji_env import MOST_STEPS, WINNING_POINTS, Positions, Rules
from shengji_env.arrays import Floats, Rewards, Rows

_POINTS_PER_STEP = 55  # the slope of a line that follows the default table's scoring


def smoothed_rewards(rewards: Rewards, ends: Positions, points_weight: float) -> Floats:
    """Mix in a score that changes with every point, to tell near misses from routs. It is [N, 6]."""
    table, seated = ends.states["table"], ends.seated
    side, scale = table["dealer_side"], Rules.decks / table["rules"]["decks"][:, None]
    opponent_points = scale * ends.states["result"]["opponent_points"][:, None]
    margin = np.maximum((WINNING_POINTS - opponent_points) / _POINTS_PER_STEP, -MOST_STEPS)
    line = 2 * margin * (side - side.mean(1, keepdims=True, where=seated)) * seated
    return (1 - points_weight) * rewards + points_weight * line


def smoothed_payoff(points_weight: float, ends: Positions, tries: Rows) -> Floats:
    """The game's own reward, on the scale of a critic that learned with this weight."""
    return smoothed_rewards(ends.states["result"]["rewards"], ends, points_weight)
