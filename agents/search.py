"""`search`: try the likeliest picks on the same sampled deals, and change only for a clear gain."""

import copy
import math
from typing import Any

import numpy as np

from shengji_env import PASS, Agent, BatchAgent, block
from shengji_env.engine.chance import derive_seed
from shengji_env.engine.state import STATE
from shengji_env.lineup import is_shared
from shengji_env.notation import whole_number
from shengji_env.observation import as_records

from . import judges
from .kernels.sampling import sample_states
from .rule_based import HeuristicAgent

MOST_ROLLOUTS = 1_000_000
_LARGEST_BATCH = 2048
import json
import os

T = json.loads(os.environ.get("TUNE", "{}"))


def sample_deals(observation: Any, count: int, seed: int) -> Any:
    """Up to `count` engine states that agree with the observation of the seat to move."""
    states = np.zeros(count, STATE)
    return states[: sample_states(as_records(observation[None]), seed, states)]


class SearchAgent(BatchAgent):
    """`rollouts` is the budget for each pick, so that results repeat on any machine."""

    def __init__(
        self, base: Agent | None = None, rollouts: int | None = None, seed: int | None = 0
    ) -> None:
        super().__init__(seed)
        self.base: Any = base or HeuristicAgent()
        if type(self.base) is HeuristicAgent:
            self._judge, usual, self._reach, self._temperature = (
                judges.by_heuristic,
                400,
                T.get("reach", 12.0),
                T.get("prior", 0.01),
            )
        elif hasattr(getattr(self.base, "model", None), "critic"):
            self._judge, usual, self._reach, self._temperature = (
                judges.by_critic(self.base),
                400,
                T.get("reach", 5.0),
                T.get("prior", 0.01),
            )
        else:
            self._judge, usual, self._reach, self._temperature = (
                judges.by_playing_out(self._new_base),
                64,
                math.inf,
                0.0,
            )
        self.rollouts = whole_number(
            usual if rollouts is None else rollouts, "rollouts", 1, MOST_ROLLOUTS
        )

    def _new_base(self) -> Agent:
        return self.base if is_shared(self.base) else copy.deepcopy(self.base)

    def act_seeded(self, observations: Any, masks: Any, seeds: Any) -> Any:
        rows = zip(observations, masks, seeds, strict=True)
        return np.array(
            [self._choose(observation, mask, int(seed)) for observation, mask, seed in rows],
            np.int64,
        )

    def _candidates(self, observation: Any, mask: Any, seed: int) -> tuple[Any, Any]:
        """The base policy's own pick first, and how far behind it the policy puts each."""
        if hasattr(self.base, "score_actions"):
            scores = self.base.score_actions(observation[None], mask[None])[0]
        else:
            scores = np.where(mask, np.random.default_rng(seed).random(len(mask)), -np.inf)
            scores[self.base.act({"observation": observation, "action_mask": mask})] = 2
        actions = np.argsort(-scores, kind="stable")[: T.get("k", 6)]
        behind = scores[actions[0]] - scores[actions]
        near = behind < self._reach
        return actions[near], behind[near]

    def _choose(self, observation: Any, mask: Any, seed: int) -> int:
        if not mask.any():
            return PASS
        actions, behind = self._candidates(observation, mask, seed)
        if block(observation, "phase").argmax() not in T.get("phases", range(5)):
            return int(actions[0])
        handicaps = self._temperature * behind
        values, budget = np.empty((len(actions), 0)), self.rollouts
        rounds = 4
        for remaining in range(rounds, 0, -1):
            if len(actions) == 1:
                break
            count = max(2, min(budget // remaining, self.rollouts // rounds * 2) // len(actions))
            samples = sample_deals(observation, count, derive_seed(seed, remaining))
            if not len(samples):
                return int(actions[0])
            budget -= count * len(actions)
            values = np.hstack([values, self._judge(samples, actions, seed)])
            gains = values - values[0]
            means, errors = (
                gains.mean(1) - handicaps,
                gains.std(1, ddof=1) / math.sqrt(gains.shape[1]),
            )
            bounds = means - T.get("z", 0.7) * errors
            keep = means + T.get("drop", 0.5) * errors > bounds.max()
            keep[0] = keep[bounds.argmax()] = True
            actions, values, handicaps, bounds = (
                actions[keep],
                values[keep],
                handicaps[keep],
                bounds[keep],
            )
        return int(actions[bounds.argmax()] if len(actions) > 1 else actions[0])
