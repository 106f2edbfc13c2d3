"""`search`: try the likeliest picks on the same sampled deals, and change only for a clear gain."""

from typing import cast

import numpy as np

from shengji_env import PASS, Agent, BatchAgent, Game, block
from shengji_env.arrays import (
    Actions,
    ArrayLike,
    Floats,
    Mask,
    Observation,
    integers,
    whole_number,
)
from shengji_env.envs.contracts import ActsWithSeeds, KeepsState, ScoresActions, abilities_of
from shengji_env.envs.whole_moves import WholeMoves, as_agent
from shengji_env.game.notation import PHASE_NAMES
from shengji_env.knowledge.guessing import sample_positions
from shengji_env.observation import checked_decisions
from shengji_env.seeds import derive_seed

from ..actor import AgentPlayer
from ..beliefs import load_beliefs
from ..players.rule_based import HeuristicAgent
from .plans import plan_for
from .race import Race

MOST_ROLLOUTS = 50_000  # each holds a state, of 3 KB
_SEED_BITS = 2**63 - 1


class SearchAgent(BatchAgent):
    """`rollouts` is the most that it spends on a pick, so that results repeat on any machine.

    A base policy with `score_actions(observations, masks)` also chooses the picks to try.
    """

    def __init__(
        self, base: Agent | None = None, rollouts: int | None = None, seed: int | None = 0
    ) -> None:
        super().__init__(seed)
        self.base = HeuristicAgent() if base is None else as_agent(base)
        self._offered = abilities_of(self.base)
        if self._offered.history:
            raise ValueError(
                "search cannot build on a player that wants the history: a sampled deal has none"
            )
        if isinstance(self.base, WholeMoves):
            raise ValueError("search goes pick by pick, so it cannot build on a whole-move player")
        if not self._offered.batches:  # then each seat needs a base policy of its own
            self.start_deal = self._start_base
        self.harmless = self._offered.harmless
        self._plan = plan_for(self.base)
        self._beliefs = load_beliefs() if self._plan.believes else None
        budget = self._plan.budget if rollouts is None else rollouts
        self.rollouts = whole_number(budget, "rollouts", 1, MOST_ROLLOUTS)
        # Load the kernels now, not in a timed move.
        last_trick = Game.from_position(["H3", "H4"] * 3).observe(0)
        checked_decisions(last_trick["observation"][None], last_trick["action_mask"][None])
        samples = sample_positions(last_trick, 1)
        if not isinstance(self._plan.rollouts.player, AgentPlayer):
            self._plan.rollouts.value(samples, np.flatnonzero(last_trick["action_mask"]))
        if self._beliefs:
            self._beliefs.odds(last_trick)

    def _start_base(self, seed: int) -> None:
        if self._offered.state:
            cast(KeepsState, self.base).start_deal(seed)

    def act_seeded(self, observations: ArrayLike, masks: ArrayLike, seeds: ArrayLike) -> Actions:
        observations, masks = checked_decisions(observations, masks)
        seeds = integers(seeds, len(masks), "seeds") & _SEED_BITS
        actions = np.full(len(masks), PASS, np.int64)
        for row in np.flatnonzero(masks.any(1)):
            actions[row] = self._search(observations[row], masks[row], int(seeds[row]))
        return actions

    def _candidates(
        self, observation: Observation, mask: Mask, seed: int, most: int
    ) -> tuple[Actions, Floats]:
        """The base policy's own pick first, and how far behind it the policy puts each."""
        shown, allowed = observation.copy(), mask.copy()  # the base may write on them
        if self._offered.scores:
            scores = cast(ScoresActions, self.base).score_actions(shown[None], allowed[None])[0]
        else:
            scores = np.random.default_rng(seed).random(len(mask))
            if self._offered.seeds:
                seeded = cast(ActsWithSeeds, self.base)
                scores[seeded.act_seeded(shown[None], allowed[None], np.array([seed]))] = 2
            else:
                scores[self.base.act({"observation": shown, "action_mask": allowed})] = 2
        legal = np.flatnonzero(mask)
        actions = legal[np.argsort(-scores[legal], kind="stable")[:most]]
        behind = scores[actions[0]] - scores[actions]
        return actions[behind < self._plan.reach], behind[behind < self._plan.reach]

    def _search(self, observation: Observation, mask: Mask, seed: int) -> int:
        plan, phase = self._plan, PHASE_NAMES[block(observation, "phase").argmax()]
        most, share = plan.effort(observation) if phase in plan.phases else (1, 0.0)
        actions, behind = self._candidates(observation, mask, seed, most)
        race = Race(actions, plan.handicap * behind, int(self.rollouts * share), plan.patience)
        odds = self._beliefs.odds(observation) if self._beliefs and len(actions) > 1 else None
        for rounds_left in range(plan.rounds, 0, -1):
            if (count := race.samples_wanted(rounds_left)) >= 2:
                samples = sample_positions(observation, count, derive_seed(seed, rounds_left), odds)
                if len(samples) >= 2:  # a standard error needs two
                    race.record(plan.rollouts.value(samples, race.actions, seed))
        return race.best
