"""Valuing candidate actions on sampled deals."""

import functools
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from shengji_env import SEATS, Positions
from shengji_env.arrays import Actions, Floats, Rows

from ..actor import Actor, Player, Until, values_ahead
from ..networks.network import Network
from ..rewards import smoothed_rewards

# Of the values after this trick and the next two. Later ones are truer, and earlier ones steadier.
_TRICK_WEIGHTS = np.array([[0.3], [0.2], [0.5]])
_FEWEST_FOR_A_THREAD = 64  # rollouts: with fewer, the threads mostly wait for each other's Python


class Rollouts(NamedTuple):
    """The player has all the seats. It plays to the end; or with a critic, for three tricks."""

    player: Player
    critic: Network | None = None
    points_weight: float = 0.7

    def value(
        self, samples: Positions, actions: Actions, seed: int = 0, threads: int = 1
    ) -> Floats:
        """Try each action on every sample. Return the mover's values, as [action, sample]."""
        is_shared = self.player.thread_safe and (not self.critic or self.critic.thread_safe)
        count = min(threads, len(samples) * len(actions) // _FEWEST_FOR_A_THREAD) * is_shared
        value_of = functools.partial(self._value_of, samples, actions, seed)
        if count < 2:
            return value_of(np.arange(len(samples)))
        with ThreadPoolExecutor(count) as pool:
            return np.hstack([*pool.map(value_of, np.array_split(np.arange(len(samples)), count))])

    def _value_of(self, samples: Positions, actions: Actions, seed: int, chosen: Rows) -> Floats:
        """No rollout's value depends on which others are played with it."""
        sample_of_each, steps = np.tile(chosen, len(actions)), len(_TRICK_WEIGHTS)
        tried = samples.take(sample_of_each).after(actions.repeat(len(chosen)))
        until, needs = (Until(rests=steps), self.critic.needs) if self.critic else (None, None)
        ends, rests, _ = Actor([self.player]).play(tried, 0, seed + sample_of_each, until, needs)
        values, over = np.full((len(ends), SEATS), np.nan), np.flatnonzero(ends.over)
        finished = ends.take(over)
        values[over] = smoothed_rewards(
            finished.states["result"]["rewards"], finished, self.points_weight
        )
        if self.critic:
            values = (_TRICK_WEIGHTS * values_ahead(rests, self.critic, values, steps)).sum(1)
        return values[:, samples.seats[0]].reshape(len(actions), -1)
