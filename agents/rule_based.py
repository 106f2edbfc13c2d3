"""`baseline` and `heuristic`."""

from typing import Any

import numpy as np

from shengji_env import ACTIONS, OBSERVATION_SIZE, BatchAgent
from shengji_env.observation import as_records

from .kernels.choosing import choose, score_actions

NO_OBSERVATIONS = np.empty((0, OBSERVATION_SIZE), np.int8)


def _choose(observations: Any, as_baseline: bool) -> Any:
    actions = np.empty(len(observations), np.int64)
    choose(as_records(observations), as_baseline, actions)
    return actions


class BaselineAgent(BatchAgent):
    """The frozen yardstick."""

    def __init__(self, seed: int | None = 0) -> None:
        super().__init__(seed)
        _choose(NO_OBSERVATIONS, as_baseline=True)  # load the kernel now, not in a timed move

    def act_seeded(self, observations: Any, masks: Any, seeds: Any) -> Any:
        return _choose(observations, as_baseline=True)


class HeuristicAgent(BatchAgent):
    """Plays every phase as a club player would."""

    def __init__(self, seed: int | None = 0) -> None:
        super().__init__(seed)
        _choose(NO_OBSERVATIONS, as_baseline=False)

    def act_seeded(self, observations: Any, masks: Any, seeds: Any) -> Any:
        return _choose(observations, as_baseline=False)

    def score_actions(self, observations: Any, masks: Any) -> Any:
        """float32[N, 217]: higher is better, and an illegal action has -inf."""
        scores = np.full((len(observations), ACTIONS), -np.inf, np.float32)
        score_actions(as_records(observations), scores)
        return scores
