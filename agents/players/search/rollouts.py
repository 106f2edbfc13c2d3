"""Valuing candidate moves on sampled deals."""

import functools
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from shengji_env import SEATS, Positions
from shengji_env.arrays import Floats, Rows, Seeds
from shengji_env.game.notation import PHASE_NAMES

from ...actor import Actor, Player, Until, values_ahead
from ...actor.rewards import smoothed_rewards
from ...networks.network import Network
from .moves import Move, after_move

# Of the values after this trick and the next two. Later ones are truer, and earlier ones steadier.
_TRICK_WEIGHTS = np.array([0.25, 0.4, 0.35])
_FEWEST_FOR_A_THREAD = 64  # rollouts: with fewer, the threads mostly wait for each other's Python
_PLAY = PHASE_NAMES.index("play")


class Rollouts(NamedTuple):
    """The player has all the seats. It plays to the end, unless there is a critic.

    Then it plays three tricks; or from before the play, up to the first lead.
    """

    player: Player
    critic: Network | None = None
    points_weight: float = 0.7

    def value(
        self, samples: Positions, moves: Sequence[Move], seed: int = 0, threads: int = 1
    ) -> Floats:
        """Try each move on every sample. Return the mover's values, as [move, sample]."""
        is_shared = self.player.thread_safe and (not self.critic or self.critic.thread_safe)
        count = min(threads, len(samples) * len(moves) // _FEWEST_FOR_A_THREAD) * is_shared
        value_of = functools.partial(self._value_of, samples, moves, seed)
        if count < 2:
            return value_of(np.arange(len(samples)))
        with ThreadPoolExecutor(count) as pool:
            return np.hstack([*pool.map(value_of, np.array_split(np.arange(len(samples)), count))])

    def _value_of(
        self, samples: Positions, moves: Sequence[Move], seed: int, chosen: Rows
    ) -> Floats:
        """No rollout's value depends on which others are played with it."""
        starts = samples.take(chosen)
        tried = Positions.joined(after_move(starts, move) for move in moves)
        seeds, actor = seed + np.tile(chosen, len(moves)), Actor([self.player])
        if not self.critic:
            values = self._finals(actor.play(tried, 0, seeds).positions)
        elif samples.states["table"]["phase"][0] == _PLAY:
            values = _TRICK_WEIGHTS @ self._ahead(tried, seeds, len(_TRICK_WEIGHTS))
        else:
            first_leads = actor.play(tried, 0, seeds, Until(cards=tried.hand_sizes)).positions
            values = self._ahead(first_leads, seeds, 1)[:, 0]
        return values[:, samples.seats[0]].reshape(len(moves), -1)

    def _ahead(self, positions: Positions, seeds: Seeds, steps: int) -> Floats:
        """[deals, steps, 6]: the values of the next rests."""
        assert self.critic
        until, needs = Until(rests=steps), self.critic.needs
        ends, rests, _ = Actor([self.player]).play(positions, 0, seeds, until, needs)
        return values_ahead(rests, self.critic, self._finals(ends), steps)

    def _finals(self, ends: Positions) -> Floats:
        """[deals, 6], with NaN for a deal that is not over."""
        values, over = np.full((len(ends), SEATS), np.nan), np.flatnonzero(ends.over)
        finished = ends.take(over)
        values[over] = smoothed_rewards(
            finished.states["result"]["rewards"], finished, self.points_weight
        )
        return values
