"""`search`: try the likeliest picks on the same sampled deals, and change only for a clear gain."""

import copy
import math
from typing import Any, NamedTuple

import numpy as np

from shengji_env import PASS, Agent, BatchAgent, Game, block
from shengji_env.engine.chance import derive_seed
from shengji_env.engine.constants import BURY, CALL, PLAY
from shengji_env.engine.state import STATE
from shengji_env.envs.lineup import is_shared
from shengji_env.game.notation import whole_number
from shengji_env.knowledge.sampling import sample_states
from shengji_env.observation import as_records

from ..rule_based.players import HeuristicAgent
from . import judges
from .race import Race

MOST_ROLLOUTS = 50_000  # each holds a state, of 3 KB
_CANDIDATES, _CANDIDATES_TO_LEAD = 6, 9
_ROUNDS = 3
_MINOR_SHARE = 3  # follows and buries gain less, and get the budget over this
_ROLLOUTS_AT_ONCE = 8192  # bounds the memory of decisions that are searched together


class _Plan(NamedTuple):
    judge: judges.Judge
    rollouts: int  # by default
    handicap: float  # in reward, for each unit by which the base policy scores a pick lower
    reach: float = math.inf  # picks scored lower than this are not tried
    least_gain: float = 0.0
    patience: float = 0.5
    phases: tuple[int, ...] = (BURY, CALL, PLAY)  # searching the others measured no gain


def _plan_for(base: Any) -> _Plan:
    if type(base) is HeuristicAgent:
        return _Plan(judges.by_heuristic, 480, 0.004)
    if hasattr(getattr(base, "model", None), "critic"):
        return _Plan(
            judges.by_critic(base),
            rollouts=960,
            handicap=0.01,
            reach=3.5,
            least_gain=0.015,
            patience=1.0,
            phases=(CALL, PLAY),
        )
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
        judges.by_heuristic([judges.Trial(samples, last_trick["action_mask"].nonzero()[0].copy())])

    def act_seeded(self, observations: Any, masks: Any, seeds: Any) -> Any:
        actions = np.full(len(masks), PASS, np.int64)
        movers = np.flatnonzero(np.any(masks, 1))
        together = max(1, _ROLLOUTS_AT_ONCE // self.rollouts)
        for start in range(0, len(movers), together):
            races = {
                row: self._race(observations[row], masks[row], int(seeds[row]))
                for row in movers[start : start + together]
            }
            for rounds_left in range(_ROUNDS, 0, -1):
                self._run_round(races, observations, seeds, rounds_left)
            actions[list(races)] = [race.best for race in races.values()]
        return actions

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

    def _race(self, observation: Any, mask: Any, seed: int) -> Race:
        plan, phase = self._plan, block(observation, "phase").argmax()
        major = phase != BURY and not block(observation, "winner").any()
        most = _CANDIDATES_TO_LEAD if major else _CANDIDATES
        actions, behind = self._candidates(
            observation, mask, seed, most if phase in plan.phases else 1
        )
        handicaps = plan.handicap * behind
        handicaps[1:] += plan.least_gain
        return Race(
            actions, handicaps, self.rollouts // (1 if major else _MINOR_SHARE), plan.patience
        )

    def _run_round(
        self, races: dict[int, Race], observations: Any, seeds: Any, rounds_left: int
    ) -> None:
        trials = {}
        for row, race in races.items():
            if (count := race.samples_wanted(rounds_left)) >= 2:
                seed = int(seeds[row])
                samples = sample_deals(observations[row], count, derive_seed(seed, rounds_left))
                if len(samples) >= 2:  # a standard error needs two
                    trials[row] = judges.Trial(samples, race.actions, seed)
        if trials:
            for row, values in zip(trials, self._plan.judge(list(trials.values())), strict=True):
                races[row].record(values)
