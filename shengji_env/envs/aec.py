"""The PettingZoo environment."""

import gymnasium
import numpy as np
from pettingzoo import AECEnv
from pettingzoo.utils.wrappers import OrderEnforcingWrapper

from ..arrays import AllSeeingStates, JsonObject, Seen
from ..engine.constants import ACTIONS
from ..game.illegal import IllegalMove
from ..game.rules import DEFAULT_RULES, Rules, RulesLike, as_rules
from ..observation import observation_space, state_space
from ..seeds import draw_seed, seed_number
from .episodes import (
    ILLEGAL_REWARD,
    checked_episode,
    deal_options,
    match_info,
    start_episode,
    warn_of_forfeit,
)
from .rendering import RENDER_METADATA, Frame, checked_render_mode, render

ENVIRONMENT_ID, CLASSIC_ID = "shengji/find_friends-v0", "shengji/classic-v0"


def environment_id(rules: Rules) -> str:
    return CLASSIC_ID if rules == Rules.classic() else ENVIRONMENT_ID


class raw_env(AECEnv):  # noqa: N801  (PettingZoo's name for it)
    """The seats are "player_0" and so on. An illegal action raises, and changes nothing."""

    metadata = {
        "name": ENVIRONMENT_ID,
        **RENDER_METADATA,
        "is_parallelizable": False,
    }

    def __init__(
        self,
        episode: str = "deal",
        rules: RulesLike = DEFAULT_RULES,
        render_mode: str | None = None,
        history: bool = False,
    ) -> None:
        super().__init__()
        self.rules = rules = as_rules(rules)
        self.episode, self.history = checked_episode(episode), history
        self.metadata = self.metadata | {"name": environment_id(rules)}
        self.render_mode = checked_render_mode(render_mode)
        self.possible_agents = [f"player_{seat}" for seat in range(rules.seats)]
        self.observation_spaces = {
            agent: observation_space(history, rules) for agent in self.possible_agents
        }
        self.action_spaces = {
            agent: gymnasium.spaces.Discrete(ACTIONS) for agent in self.possible_agents
        }
        self.state_space = state_space(rules)
        self._random = np.random.default_rng()

    def observation_space(self, agent: str) -> gymnasium.Space[object]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> gymnasium.Space[object]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: JsonObject | None = None) -> None:
        if seed is None:
            seed = draw_seed(self._random)
        else:
            self._random = np.random.default_rng(seed_number(seed))
        self.game, self.match = start_episode(self.episode, seed, self.rules, deal_options(options))
        self.agents = list(self.possible_agents)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, JsonObject] = {agent: {} for agent in self.agents}
        self._skip_agent_selection = None
        self._pass_turn()

    def _pass_turn(self) -> None:
        self.agent_selection = self.possible_agents[self.game.seat]
        if self.render_mode == "human":
            self.render()

    def step(self, action: int) -> None:
        agent = self.agent_selection
        if self.terminations[agent] or self.truncations[agent]:
            self._was_dead_step(action)
            return
        self.game.step(action)
        result = self.game.result
        self._pay(result.rewards if result else [0.0] * self.rules.seats)
        if result and self.match and not self.match.winners:
            if self.render_mode == "human":
                self.render()
            self.game = self.match.next_deal()
        elif result:
            self.terminations = dict.fromkeys(self.agents, True)
            if self.match:
                winners = np.isin(range(self.rules.seats), self.match.winners)
                self.infos = {
                    name: match_info(winners, seat) for seat, name in enumerate(self.agents)
                }
        self._pass_turn()

    def _pay(self, rewards: list[float]) -> None:
        self._cumulative_rewards[self.agent_selection] = 0.0
        self.rewards = dict(zip(self.possible_agents, rewards, strict=True))
        self._accumulate_rewards()

    def forfeit(self) -> None:
        """End the episode, with a reward below any legal one for the seat to move."""
        penalty = ILLEGAL_REWARD[self.episode]
        self._pay([penalty if agent == self.agent_selection else 0.0 for agent in self.agents])
        self.terminations = dict.fromkeys(self.agents, True)

    def observe(self, agent: str) -> Seen:
        if agent not in self.possible_agents:
            raise ValueError(
                f"unknown agent {agent!r}: choose from player_0 to {self.possible_agents[-1]}"
            )
        return self.game.observe(self.possible_agents.index(agent), self.history)

    def state(self) -> AllSeeingStates:
        return self.game.state()

    def render(self) -> Frame:
        return render(self.game, self.render_mode)

    def close(self) -> None:
        """There is nothing to release."""


class _Forfeiting(OrderEnforcingWrapper):
    """One wrapper and not two, since each layer costs about as much as the game."""

    def step(self, action: int) -> None:
        try:
            super().step(action)
        except IllegalMove as error:
            warn_of_forfeit(error)
            self.env.forfeit()

    def __str__(self) -> str:
        return str(self.env)


def env(
    episode: str = "deal",
    rules: RulesLike = DEFAULT_RULES,
    render_mode: str | None = None,
    history: bool = False,
) -> AECEnv:
    """`raw_env`, but a masked action ends the episode with a warning and a penalty."""
    return _Forfeiting(raw_env(episode, rules, render_mode, history))
