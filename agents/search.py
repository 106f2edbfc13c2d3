"""`search`: try the likeliest picks on the same sampled deals, and change only for a clear gain."""

import copy
import math
from typing import Any, NamedTuple

import numpy as np

from shengji_env import PASS, Agent, BatchAgent, Game, block
from shengji_env.engine.chance import derive_seed
from shengji_env.engine.constants import BID, BURY, SWAP
from shengji_env.engine.state import STATE
from shengji_env.lineup import is_shared
from shengji_env.notation import whole_number
from shengji_env.observation import as_records

from . import judges
from .kernels.sampling import sample_states
from .rule_based import HeuristicAgent

MOST_ROLLOUTS = 50_000  # each holds a state, of 3 KB
_CANDIDATES, _CANDIDATES_TO_LEAD = 6, 9
_ROUNDS = 3
_MARGIN = (
    0.5  # standard errors by which a pick must gain; also those by which it may trail and stay
)


class _Plan(NamedTuple):
    judge: judges.Judge
    rollouts: int  # by default
    handicap: float  # in reward, for each unit by which the base policy scores a pick lower
    reach: float = math.inf  # picks scored lower than this are not tried
    least_gain: float = 0.0
    minor_share: int = 3  # follows and buries gain less, and get the budget over this


def _plan_for(base: Any) -> _Plan:
    if type(base) is HeuristicAgent:
        return _Plan(judges.by_heuristic, 480, 0.004)
    if hasattr(getattr(base, "model", None), "critic"):
        return _Plan(judges.by_critic(base), 192, 0.01, 5.0, least_gain=0.03, minor_share=1)
    return _Plan(
        judges.by_playing_out(lambda: base if is_shared(base) else copy.deepcopy(base)), 192, 0.0
    )


def sample_deals(observation: Any, count: int, seed: int) -> Any:
    """Up to `count` engine states that agree with the observation of the seat to move."""
    states = np.zeros(count, STATE)
    return states[: sample_states(as_records(observation[None]), seed, states)]


class SearchAgent(BatchAgent):
    """`rollouts` is the most that it spends on a pick, so that results repeat on any machine.

    A base policy with `score_actions(observations, masks)` also chooses the picks to try.
    """

    def __init__(
        self, base: Agent | None = None, rollouts: int | None = None, seed: int | None = 0
    ) -> None:
        super().__init__(seed)
        self.base: Any = HeuristicAgent() if base is None else base
        if getattr(self.base, "wants_history", False):
            raise ValueError(
                "search cannot build on a player that wants the history: a sampled deal has none"
            )
        if hasattr(self.base, "start_deal"):
            self.start_deal = self.base.start_deal
        elif not is_shared(self.base):
            self.start_deal = lambda seed: None  # so that each seat gets its own base policy
        self._plan = _plan_for(self.base)
        budget = self._plan.rollouts if rollouts is None else rollouts
        self.rollouts = whole_number(budget, "rollouts", 1, MOST_ROLLOUTS)
        # Load the kernels now, not in a timed move.
        last_trick = Game.from_position(["H3", "H4"] * 3).observe(0)
        samples = sample_deals(last_trick["observation"], 1, 0)
        judges.by_heuristic(samples, last_trick["action_mask"].nonzero()[0].copy(), 0)

    def act_seeded(self, observations: Any, masks: Any, seeds: Any) -> Any:
        rows = zip(observations, masks, seeds, strict=True)
        return np.array(
            [self._choose(seen, mask, int(seed)) for seen, mask, seed in rows], np.int64
        )

    def _candidates(self, observation: Any, mask: Any, seed: int, most: int) -> tuple[Any, Any]:
        """The base policy's own pick first, and how far behind it the policy puts each."""
        if hasattr(self.base, "score_actions"):
            scores = self.base.score_actions(observation[None], mask[None])[0]
        else:
            scores = np.random.default_rng(seed).random(len(mask))
            if hasattr(self.base, "act_seeded"):
                scores[self.base.act_seeded(observation[None], mask[None], np.array([seed]))] = 2
            else:
                scores[self.base.act({"observation": observation, "action_mask": mask})] = 2
        legal = np.flatnonzero(mask)
        actions = legal[np.argsort(-scores[legal], kind="stable")[:most]]
        behind = scores[actions[0]] - scores[actions]
        return actions[behind < self._plan.reach], behind[behind < self._plan.reach]

    def _choose(self, observation: Any, mask: Any, seed: int) -> int:
        if not mask.any():
            return PASS
        phase = block(observation, "phase").argmax()
        major = phase != BURY and not block(observation, "winner").any()
        actions, behind = self._candidates(
            observation, mask, seed, _CANDIDATES_TO_LEAD if major else _CANDIDATES
        )
        if phase in (BID, SWAP):  # searching them measured no gain
            return int(actions[0])
        best, budget = actions[0], self.rollouts // (1 if major else self._plan.minor_share)
        values, handicaps = np.empty((len(actions), 0)), self._plan.handicap * behind
        handicaps[1:] += self._plan.least_gain
        # Each round drops the picks that trail, and spends what is left on the others.
        for rounds_left in range(_ROUNDS, 0, -1):
            count = budget // rounds_left // len(actions)
            if len(actions) == 1 or count < 2:
                continue
            samples = sample_deals(observation, count, derive_seed(seed, rounds_left))
            if len(samples) < 2:
                break
            budget -= count * len(actions)
            values = np.hstack([values, self._plan.judge(samples, actions, seed)])
            gains = values - values[0]
            means = gains.mean(1) - handicaps
            margins = _MARGIN * gains.std(1, ddof=1) / math.sqrt(gains.shape[1])
            leader = (means - margins).argmax()
            best, keep = actions[leader], means + margins > means[leader] - margins[leader]
            keep[[0, leader]] = True
            actions, values, handicaps = actions[keep], values[keep], handicaps[keep]
        return int(best)
