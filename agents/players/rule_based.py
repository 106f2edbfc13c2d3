"""`baseline` and `heuristic`."""

import numpy as np

from shengji_env import ACTIONS, OBSERVATION_SIZE, Positions
from shengji_env.arrays import Actions, ArrayLike, Floats, Scores, Seats
from shengji_env.game.positions import Mover
from shengji_env.observation import as_records, decision_arrays, refuse

from ..actor import RulePlayer
from ..rule_based.kernels.choosing import choose, play_until
from .compiled import ActorAgent

_NO_SCORES = np.empty((0, ACTIONS), np.float32)


def _choose(
    observations: ArrayLike, masks: ArrayLike, as_baseline: bool, scored: bool = False
) -> tuple[Actions, Scores]:
    rows, allowed = decision_arrays(observations, masks)
    actions = np.empty(len(rows), np.int64)
    scores = np.full((len(rows), ACTIONS), -np.inf, np.float32) if scored else _NO_SCORES
    refuse(choose(as_records(rows), allowed, as_baseline, actions, scores), rows, allowed)
    return actions, scores


class _RuleBased(ActorAgent):
    harmless = True

    def __init__(self, seed: int | None = 0) -> None:
        super().__init__(seed)
        # Load the kernel now, not in a timed move.
        _choose(np.empty((0, OBSERVATION_SIZE), np.int8), np.empty((0, ACTIONS), np.int8), False)

    def act_seeded(self, observations: ArrayLike, masks: ArrayLike, seeds: ArrayLike) -> Actions:
        return _choose(observations, masks, self.player.name == "baseline")[0]

    def chances_of(self, actions: Actions, observations: ArrayLike, masks: ArrayLike) -> Floats:
        return np.ones(len(actions))

    def compiled_mover(self) -> Mover:
        return self._play_until

    def _play_until(self, positions: Positions, seats: Seats) -> Positions:
        played = positions.copy()
        play_until(*played.memory, seats, self.player.name == "baseline")
        return played


class BaselineAgent(_RuleBased):
    """The frozen yardstick."""

    player = RulePlayer("baseline")


class HeuristicAgent(_RuleBased):
    """Plays every phase as a club player would."""

    player = RulePlayer("heuristic")

    def score_actions(self, observations: ArrayLike, masks: ArrayLike) -> Scores:
        """Higher is better, and an action that the mask does not allow has -inf."""
        return _choose(observations, masks, False, scored=True)[1]
