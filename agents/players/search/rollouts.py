"""Valuing candidate moves on sampled deals."""

import functools
from collections.abc import Sequence
from typing import NamedTuple

from shengji_env import Positions
from shengji_env.arrays import Floats
from shengji_env.game.notation import PHASE_NAMES

from ...actor import Actor, Player, Tries, Until
from ...actor.rewards import smoothed_payoff
from ...networks.network import Network
from .moves import Move

# Of the values after this trick and the next two. Later ones are truer, and earlier ones steadier.
_TRICK_WEIGHTS = (0.25, 0.4, 0.35)
_RECALLS_A_ROLLOUT = 32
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
        tries = Tries.of_each(moves, len(samples))
        is_late = self.critic and samples.states["table"]["phase"][0] == _PLAY
        weights = _TRICK_WEIGHTS if is_late else (1.0,)
        until = Until(rests=len(weights), in_play=True) if self.critic else None
        actor = Actor([self.player], threads, _RECALLS_A_ROLLOUT * len(tries.origins))
        payoff = functools.partial(smoothed_payoff, self.points_weight)
        values = actor.look_ahead(
            samples, payoff, tries, self.critic, until, weights, seeds=seed + tries.origins
        )
        return values[:, samples.seats[0]].reshape(len(moves), -1)
