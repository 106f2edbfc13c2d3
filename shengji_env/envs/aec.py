"""The PettingZoo environment."""

import warnings
from typing import Any

import gymnasium
import numpy as np
from pettingzoo import AECEnv
from pettingzoo.utils.wrappers import OrderEnforcingWrapper

from ..engine.batch import DRAWN_SEED_BIT
from ..engine.constants import ACTIONS, SEATS
from ..game.game import Game
from ..game.illegal import IllegalMove
from ..game.match import Match
from ..game.notation import seed_number
from ..game.rendering import render_game
from ..game.rules import DEFAULT_RULES, Rules, checked_rules
from ..observation import observation_space, state_space

# The worst legal deal pays -2 × 4 × 5/6. A match has no worst total, so its penalty is far lower.
ILLEGAL_REWARD = {"deal": -7.0, "match": -1000.0}
RENDER_MODES = ["ansi", "human"]
DEAL_OPTIONS = ("deck", "level", "dealer", "first")


def checked_render_mode(mode: str | None) -> str | None:
    if mode is not None and mode not in RENDER_MODES:
        raise ValueError(f"render_mode must be 'ansi', 'human' or None, not {mode!r}")
    return mode


def render(game: Game, mode: str | None, seat: int | None = None) -> str | None:
    if mode is None:
        gymnasium.logger.warn("render() shows nothing without a render_mode")
        return None
    text = render_game(game, seat)
    if mode == "ansi":
        return text
    print(text, end="\n\n")
    return None


class raw_env(AECEnv):  # noqa: N801  (PettingZoo's name for it)
    """Six seats, "player_0" to "player_5". An illegal action raises, and changes nothing."""

    metadata = {
        "name": "shengji/find_friends-v0",
        "render_modes": RENDER_MODES,
        "is_parallelizable": False,
    }

    def __init__(
        self,
        episode: str = "deal",
        rules: Rules = DEFAULT_RULES,
        render_mode: str | None = None,
        history: bool = False,
    ) -> None:
        super().__init__()
        if episode not in ILLEGAL_REWARD:
            raise ValueError(f"episode must be 'deal' or 'match', not {episode!r}")
        self.episode, self.rules, self.history = episode, checked_rules(rules), history
        self.render_mode = checked_render_mode(render_mode)
        self.possible_agents = [f"player_{seat}" for seat in range(SEATS)]
        self.observation_spaces = {
            agent: observation_space(history) for agent in self.possible_agents
        }
        self.action_spaces = {
            agent: gymnasium.spaces.Discrete(ACTIONS) for agent in self.possible_agents
        }
        self.state_space = state_space()
        self._random = np.random.default_rng()

    def observation_space(self, agent: str) -> gymnasium.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> gymnasium.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        if seed is None:
            seed = int(self._random.integers(2**63)) | DRAWN_SEED_BIT
        else:
            self._random = np.random.default_rng(seed_number(seed))
        fixed = {key: value for key, value in (options or {}).items() if key in DEAL_OPTIONS}
        if self.episode == "deal":
            self.match, self.game = None, Game.draw(seed, rules=self.rules, **fixed)
        else:
            match = Match(seed, self.rules)
            opening: dict[str, Any] = {"level": "2", "dealer": None} | fixed
            match.games[0] = Game.draw(match.deal_seed(0), rules=self.rules, **opening)
            self.match, self.game = match, match.game
        self.agents = list(self.possible_agents)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self._skip_agent_selection = None
        self._pass_turn()

    def _pass_turn(self) -> None:
        self.agent_selection = self.possible_agents[self.game.seat]
        if self.render_mode == "human":
            self.render()

    def step(self, action: Any) -> None:
        agent = self.agent_selection
        if self.terminations[agent] or self.truncations[agent]:
            self._was_dead_step(action)
            return
        self.game.step(action)
        result = self.game.result
        self._pay(result.rewards if result else [0.0] * SEATS)
        if result and self.match and not self.match.winners:
            if self.render_mode == "human":
                self.render()
            self.game = self.match.next_deal()
        elif result:
            self.terminations = dict.fromkeys(self.agents, True)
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

    def observe(self, agent: str) -> dict[str, Any]:
        if agent not in self.possible_agents:
            raise ValueError(f"unknown agent {agent!r}: choose from player_0 to player_5")
        return self.game.observe(self.possible_agents.index(agent), self.history)

    def state(self) -> Any:
        return self.game.state()

    def render(self) -> str | None:
        return render(self.game, self.render_mode)

    def close(self) -> None:
        """There is nothing to release."""


def warn_of_forfeit(error: IllegalMove) -> None:
    """A masked action forfeits, since stock checkers ignore masks; a non-action is the caller's bug."""
    if error.reason != "masked_action":
        raise error
    warnings.warn(f"an illegal action ends the episode: {error}", stacklevel=3)


class _Forfeiting(OrderEnforcingWrapper):
    """One wrapper and not two, since each layer costs about as much as the game."""

    def step(self, action: Any) -> None:
        try:
            super().step(action)
        except IllegalMove as error:
            warn_of_forfeit(error)
            self.env.forfeit()

    def __str__(self) -> str:
        return str(self.env)


def env(
    episode: str = "deal",
    rules: Rules = DEFAULT_RULES,
    render_mode: str | None = None,
    history: bool = False,
) -> AECEnv:
    """`raw_env`, but a masked action ends the episode with a warning and a penalty."""
    return _Forfeiting(raw_env(episode, rules, render_mode, history))
