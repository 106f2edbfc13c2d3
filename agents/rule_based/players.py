"""`baseline` and `heuristic`."""

import functools

import numpy as np

from shengji_env import ACTIONS, OBSERVATION_SIZE, BatchAgent
from shengji_env.arrays import Actions, ArrayLike, Records, Scores, Seats
from shengji_env.game.positions import Mover
from shengji_env.observation import as_records, decision_arrays, refuse

from .kernels.choosing import choose, score_actions
from .kernels.playouts import play_until


def _play(as_baseline: bool, states: Records, seats: Seats) -> None:
    play_until(states, seats, as_baseline)


def _choose(observations: ArrayLike, masks: ArrayLike, as_baseline: bool) -> Actions:
    rows, allowed = decision_arrays(observations, masks)
    actions = np.empty(len(rows), np.int64)
    refuse(choose(as_records(rows), allowed, as_baseline, actions), rows, allowed)
    return actions


class _RuleBased(BatchAgent):
    as_baseline: bool
    harmless = True

    def __init__(self, seed: int | None = 0) -> None:
        super().__init__(seed)
        # Load the kernel now, not in a timed move.
        _choose(np.empty((0, OBSERVATION_SIZE), np.int8), np.empty((0, ACTIONS), np.int8), False)

    def act_seeded(self, observations: ArrayLike, masks: ArrayLike, seeds: ArrayLike) -> Actions:
        return _choose(observations, masks, self.as_baseline)

    def compiled_mover(self) -> Mover:
        return functools.partial(_play, self.as_baseline)


class BaselineAgent(_RuleBased):
    """The frozen yardstick."""

    as_baseline = True


class HeuristicAgent(_RuleBased):
    """Plays every phase as a club player would."""

    as_baseline = False

    def score_actions(self, observations: ArrayLike, masks: ArrayLike) -> Scores:
        """Higher is better, and an action that the mask does not allow has -inf."""
        rows, allowed = decision_arrays(observations, masks)
        scores = np.full(allowed.shape, -np.inf, np.float32)
        refuse(score_actions(as_records(rows), allowed, scores), rows, allowed)
        return scores
