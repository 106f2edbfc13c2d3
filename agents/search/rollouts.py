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


class Trial(NamedTuple):
    """One decision's actions, each to be tried on every sample."""

    samples: Positions
    actions: Actions
    seed: int = 0

    @property
    def sample_of_each(self) -> Actions:
        """All the samples for the first action, then all for the second, and so on."""
        return np.tile(np.arange(len(self.samples)), len(self.actions))

    def tried(self) -> Positions:
        copies = self.samples.take(self.sample_of_each)
        return copies.after(np.repeat(self.actions, len(self.samples)))


class Rollouts(NamedTuple):
    """The player has all six seats. It plays to the end; or with a critic, for three tricks."""

    player: Player
    critic: Network | None = None
    points_weight: float = 0.7

    def value(self, trial: Trial) -> Floats:
        """Return the mover's values, as [action, sample]."""
        seeds, steps = trial.seed + trial.sample_of_each, len(_TRICK_WEIGHTS)
        until, needs = (Until(rests=steps), self.critic.needs) if self.critic else (None, None)
        ends, rests, _ = Actor([self.player]).play(trial.tried(), 0, seeds, until, needs)
        values, over = np.full((len(ends), SEATS), np.nan), np.flatnonzero(ends.over)
        values[over] = smoothed_rewards(*ends.take(over).outcome(), self.points_weight)
        if self.critic:
            values = _TRICK_WEIGHTS @ values_ahead(rests, self.critic, values, steps)
        return values[:, trial.samples.seats[0]].reshape(len(trial.actions), -1)
