"""Valuing candidate actions on sampled deals."""

from typing import NamedTuple

import numpy as np

from shengji_env import SEATS, Positions
from shengji_env.arrays import Actions, Floats

from ..actor import Actor, Player, Until, values_ahead
from ..networks.network import Network
from ..rewards import smoothed_rewards

# Of the values after this trick and the next two. Later ones are truer, and earlier ones steadier.
_TRICK_WEIGHTS = np.array([0.3, 0.2, 0.5])


class Rollouts(NamedTuple):
    """The player has all the seats. It plays to the end; or with a critic, for three tricks."""

    player: Player
    critic: Network | None = None
    points_weight: float = 0.7

    def value(self, samples: Positions, actions: Actions, seed: int = 0) -> Floats:
        """Try each action on every sample. Return the mover's values, as [action, sample]."""
        sample_of_each, steps = np.tile(np.arange(len(samples)), len(actions)), len(_TRICK_WEIGHTS)
        tried = samples.take(sample_of_each).after(actions.repeat(len(samples)))
        until, needs = (Until(rests=steps), self.critic.needs) if self.critic else (None, None)
        ends, rests, _ = Actor([self.player]).play(tried, 0, seed + sample_of_each, until, needs)
        values, over = np.full((len(ends), SEATS), np.nan), np.flatnonzero(ends.over)
        finished = ends.take(over)
        values[over] = smoothed_rewards(
            finished.states["result"]["rewards"], finished, self.points_weight
        )
        if self.critic:
            values = _TRICK_WEIGHTS @ values_ahead(rests, self.critic, values, steps)
        return values[:, samples.seats[0]].reshape(len(actions), -1)
