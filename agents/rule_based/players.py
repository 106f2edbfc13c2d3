"""`baseline` and `heuristic`."""

from collections.abc import Callable
from typing import Any

import numpy as np

from shengji_env import ACTIONS, OBSERVATION_SIZE, BatchAgent
from shengji_env.observation import as_records

from .kernels.choosing import choose, score_actions
from .kernels.playouts import play_until


class _RuleBased(BatchAgent):
    as_baseline: bool

    def __init__(self, seed: int | None = 0) -> None:
        super().__init__(seed)
        # Load the kernel now, not in a timed move.
        choose(as_records(np.empty((0, OBSERVATION_SIZE))), self.as_baseline, np.empty(0, np.int64))

    def act_seeded(self, observations: Any, masks: Any, seeds: Any) -> Any:
        actions = np.empty(len(observations), np.int64)
        choose(as_records(observations), self.as_baseline, actions)
        return actions

    def compiled_mover(self) -> Callable[[Any, Any, Any], None] | None:
        """For `BatchEnv.fast_forward`. A subclass may play otherwise, so it gets none."""
        if type(self) not in (BaselineAgent, HeuristicAgent):
            return None
        return lambda states, rows, seats: play_until(states, rows, seats, self.as_baseline)


class BaselineAgent(_RuleBased):
    """The frozen yardstick."""

    as_baseline = True


class HeuristicAgent(_RuleBased):
    """Plays every phase as a club player would."""

    as_baseline = False

    def score_actions(self, observations: Any, masks: Any) -> Any:
        """float32[N, 217]: higher is better, and an illegal action has -inf."""
        scores = np.full((len(observations), ACTIONS), -np.inf, np.float32)
        score_actions(as_records(observations), scores)
        return scores
