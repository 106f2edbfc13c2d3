"""The Gymnasium environment: one seat learns, and agents play the others."""

import gymnasium
import numpy as np

from ..arrays import Flags, JsonObject, Seen
from ..engine.constants import ACTIONS
from ..game.illegal import IllegalMove
from ..game.positions import play_until
from ..game.rules import DEFAULT_RULES, Rules, RulesLike, as_rules
from ..observation import observation_space
from .episodes import (
    ILLEGAL_REWARD,
    checked_episode,
    deal_options,
    match_info,
    of_same_size,
    start_episode,
    warn_of_forfeit,
)
from .opposition import Opponents, Opposition
from .playing import play_game
from .rendering import RENDER_METADATA, Frame, checked_render_mode, render

_ROW = np.zeros(1, np.int64)


class SingleSeatEnv(gymnasium.Env[Seen, int]):
    """The learner's seat is random unless `seat` is set. Forced picks are played inside."""

    metadata = dict(RENDER_METADATA)

    def __init__(
        self,
        opponents: Opponents = None,
        rules: RulesLike = DEFAULT_RULES,
        seat: int | None = None,
        history: bool = False,
        render_mode: str | None = None,
        episode: str = "deal",
    ) -> None:
        self._rules = rules = as_rules(rules)
        self.history = history
        self.render_mode, self.episode = checked_render_mode(render_mode), checked_episode(episode)
        self.observation_space = observation_space(history, rules)  # type: ignore[assignment]
        self.action_space = gymnasium.spaces.Discrete(ACTIONS)  # type: ignore[assignment]
        self._opposition = Opposition(opponents, seat, rules.seats)
        self._ended = True

    @property
    def rules(self) -> Rules:
        """New ones hold from the next episode."""
        return self._rules

    @rules.setter
    def rules(self, given: RulesLike) -> None:
        self._rules = of_same_size(given, self._rules)

    def reset(
        self, *, seed: int | None = None, options: JsonObject | None = None
    ) -> tuple[Seen, JsonObject]:
        super().reset(seed=seed)
        lineup, self._ended = self._opposition.lineup, True
        while self._ended:  # a seat might never have a choice
            drawn, seating = self._opposition.draw(self.np_random)
            self.game, self.match = start_episode(
                self.episode, drawn, self.rules, deal_options(options)
            )
            self.seat = int(seating.argmin())
            lineup.seat(seating[None])
            lineup.start_deals(_ROW, [self.match.deal_seed(0) if self.match else drawn])
            self._play_others()
        return self._observe(), {}

    def step(self, action: int) -> tuple[Seen, float, bool, bool, JsonObject]:
        if self._ended:
            raise gymnasium.error.ResetNeeded("no deal is in progress: call reset()")
        try:
            self.game.step(action)
        except IllegalMove as error:
            warn_of_forfeit(error)
            self._ended = True
            return self._observe(), ILLEGAL_REWARD[self.episode], True, False, {}
        reward = self._play_others()
        info: JsonObject = {}
        if self._ended and self.match:
            info = match_info(np.isin(range(self.rules.seats), self.match.winners), self.seat)
        return self._observe(), reward, self._ended, False, info

    def action_masks(self) -> Flags:
        return self.game.raw.mask(self.seat) != 0

    def render(self) -> Frame:
        return render(self.game, self.render_mode, self.seat)

    def _observe(self) -> Seen:
        if self.render_mode == "human":
            self.render()
        return self.game.observe(self.seat, self.history)

    def _play_others(self) -> float:
        """Until the learner has a choice or the episode ends. Return what it was paid meanwhile."""
        lineup, match, paid = self._opposition.lineup, self.match, 0.0
        while True:
            if mover := self._opposition.mover:
                play_until(self.game, mover, self.seat)
            else:
                play_game(self.game, lineup.act_in)
            result = self.game.result
            paid += result.rewards[self.seat] if result else 0.0
            if not (result and match and not match.winners):
                self._ended = result is not None
                return paid
            self.game = match.next_deal()
            lineup.start_deals(_ROW, [match.deal_seed(len(match.games) - 1)])
