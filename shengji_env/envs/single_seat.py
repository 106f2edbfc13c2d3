"""Gymnasium environments: one seat learns, and agents play the other five."""

import copy
import functools
from collections.abc import Callable
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from ..arrays import select, store
from ..engine.batch import DRAWN_SEED_BIT
from ..engine.constants import ACTIONS, PASS, SEATS
from ..game.game import Game
from ..game.illegal import IllegalMove
from ..game.notation import seat_number
from ..game.rules import DEFAULT_RULES, Rules, checked_rules
from ..observation import observation_space
from .aec import (
    DEAL_OPTIONS,
    ILLEGAL_REWARD,
    RENDER_MODES,
    checked_render_mode,
    render,
    warn_of_forfeit,
)
from .agent import Agent, RandomAgent
from .batch_env import BatchEnv, BatchIllegalMove
from .lineup import CALLER, Lineup, is_shared

Opponents = Agent | Callable[[], Agent] | None


def _lineup(opponents: Opponents) -> Lineup:
    if opponents is None:
        return Lineup([RandomAgent])
    if isinstance(opponents, Agent) and not isinstance(opponents, type):
        copier = copy.copy if is_shared(opponents) else copy.deepcopy
        return Lineup([functools.partial(copier, opponents)])
    if callable(opponents):
        return Lineup([opponents])
    raise ValueError(
        f"opponents must be an agent, such as agents.load('heuristic'), "
        f"or a function that builds one, not {opponents!r:.40}"
    )


def _draw_deals(random: np.random.Generator, count: int, seat: int | None) -> tuple[Any, Any]:
    """The deals' seeds and seatings."""
    seeds = random.integers(2**63, size=count) | DRAWN_SEED_BIT
    seats = random.integers(SEATS, size=count) if seat is None else np.full(count, seat)
    return seeds, np.where(np.arange(SEATS) == seats[:, None], CALLER, 0)


class SingleSeatEnv(gymnasium.Env[dict[str, Any], int]):
    """An episode is a deal, from a random seat unless `seat` is set. Forced picks are played inside."""

    metadata = {"render_modes": RENDER_MODES, "render_fps": 1}

    def __init__(
        self,
        opponents: Opponents = None,
        rules: Rules = DEFAULT_RULES,
        seat: int | None = None,
        history: bool = False,
        render_mode: str | None = None,
    ) -> None:
        self.rules, self.history = checked_rules(rules), history
        self.render_mode = checked_render_mode(render_mode)
        self.observation_space = observation_space(history)
        self.action_space = gymnasium.spaces.Discrete(ACTIONS)  # type: ignore[assignment]
        self._fixed_seat = None if seat is None else seat_number(seat)
        self._lineup = _lineup(opponents)
        self._ended = True

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Any], dict[str, Any]]:
        super().reset(seed=seed)
        fixed = {key: value for key, value in (options or {}).items() if key in DEAL_OPTIONS}
        while True:  # a seat might never have a choice
            seeds, seating = _draw_deals(self.np_random, 1, self._fixed_seat)
            self.game = Game.draw(seeds[0], rules=self.rules, **fixed)
            self.seat = int(seating.argmin())
            self._lineup.seat(seating)
            self._lineup.start_deals([0], seeds)
            self._play_others()
            if not self._ended:
                return self._observe(), {}

    def step(self, action: int) -> tuple[dict[str, Any], float, bool, bool, dict[str, Any]]:
        if self._ended:
            raise gymnasium.error.ResetNeeded("no deal is in progress: call reset()")
        try:
            self.game.step(action)
        except IllegalMove as error:
            warn_of_forfeit(error)
            self._ended = True
            return self._observe(), ILLEGAL_REWARD["deal"], True, False, {}
        self._play_others()
        result = self.game.result
        return self._observe(), result.rewards[self.seat] if result else 0.0, self._ended, False, {}

    def action_masks(self) -> Any:
        return self.game.observe(self.seat)["action_mask"] != 0

    def render(self) -> Any:
        return render(self.game, self.render_mode, self.seat)

    def _observe(self) -> dict[str, Any]:
        if self.render_mode == "human":
            self.render()
        return self.game.observe(self.seat, self.history)

    def _play_others(self) -> None:
        game = self.game
        while (legal := game.legal_actions()) and (len(legal) == 1 or game.seat != self.seat):
            game.step(legal[0] if len(legal) == 1 else self._lineup.act_in(game))
        self._ended = not legal


class SingleSeatVectorEnv(VectorEnv):
    """Many of `SingleSeatEnv`, on the compiled batch.

    A finished deal restarts in the same step, so that every observation has a legal action.
    """

    metadata = {"autoreset_mode": AutoresetMode.SAME_STEP, "render_modes": []}

    def __init__(
        self,
        num_envs: int = 1,
        opponents: Opponents = None,
        rules: Rules = DEFAULT_RULES,
        seat: int | None = None,
        history: bool = False,
        threads: int = 1,
    ) -> None:
        self._lineup = _lineup(opponents)
        logged = history or self._lineup.wants_history
        self._batch = BatchEnv(
            num_envs, threads=threads, rules=rules, autoreset=False, history=logged
        )
        self.num_envs = num_envs
        self.single_observation_space = observation_space(history)
        self.single_action_space = gymnasium.spaces.Discrete(ACTIONS)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self._fixed_seat = None if seat is None else seat_number(seat)
        self._rows, self._latest = np.arange(num_envs), self._batch.new_buffers()
        self._started = False

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        self._lineup.seat(np.zeros((self.num_envs, SEATS), int))
        self._restart(self._rows)
        self._started = True
        return self._observe(), {}

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        if not self._started:
            raise gymnasium.error.ResetNeeded("call reset() first")
        actions, forfeits = np.asarray(actions), np.zeros(self.num_envs, bool)
        rows = self._rows
        try:
            step = self._batch.step(actions)
        except BatchIllegalMove as error:
            if ((actions < 0) | (actions > PASS)).any():
                raise ValueError(
                    f"actions[{((actions < 0) | (actions > PASS)).argmax()}] is not from 0 to {PASS}"
                ) from None
            warn_of_forfeit(error)
            forfeits = self._latest.action_mask[rows, actions] == 0
            rows = rows[~forfeits]
            step = (
                self._batch.step(actions[rows], rows=rows)
                if len(rows)
                else select(self._latest, rows)
            )
        self._play_others(step, rows)

        seats, ended = self._lineup.seating.argmin(1), self._latest.done | forfeits
        rewards = np.where(
            forfeits, ILLEGAL_REWARD["deal"], self._latest.rewards[self._rows, seats].astype(float)
        )
        infos: dict[str, Any] = {}
        if ended.any():
            finals = np.full(self.num_envs, None, object)
            for row in np.flatnonzero(ended).tolist():
                seen = self._batch.observe(row, seats[row])
                finals[row] = {key: seen[key] for key in self.single_observation_space}  # type: ignore[attr-defined]
            infos = {
                "final_obs": finals,
                "_final_obs": ended.copy(),
                "final_info": {},
                "_final_info": ended.copy(),
            }
            self._restart(np.flatnonzero(ended))
        return self._observe(), rewards, ended, np.zeros(self.num_envs, bool), infos

    def action_masks(self) -> Any:
        return self._latest.action_mask != 0

    def close_extras(self, **kwargs: Any) -> None:
        self._batch.close()

    def _observe(self) -> dict[str, Any]:
        return {key: getattr(self._latest, key).copy() for key in self.single_observation_space}  # type: ignore[attr-defined]

    def _restart(self, rows: Any) -> None:
        while len(rows):  # a seat might never have a choice
            seeds, self._lineup.seating[rows] = _draw_deals(
                self.np_random, len(rows), self._fixed_seat
            )
            self._lineup.start_deals(rows, seeds)
            self._play_others(
                self._batch.reset(
                    deal_seeds=seeds, rows=rows if len(rows) < self.num_envs else None
                ),
                rows,
            )
            rows = rows[self._latest.done[rows]]

    def _play_others(self, step: Any, rows: Any) -> None:
        store(self._latest, rows, step)
        agent: Any = self._lineup.agents[0]
        # The longest wait sets the number of rounds in Python, which a compiled player skips.
        if (
            not self._batch.history
            and hasattr(agent, "compiled_mover")
            and (mover := agent.compiled_mover())
        ):
            rows = rows[~step.done]
            seats = self._lineup.seating[rows].argmin(1)
            store(
                self._latest,
                rows,
                self._batch.fast_forward(mover, rows, seats),
            )
            return
        for turn in self._lineup.play(self._batch, step, rows):
            store(self._latest, turn.rows, turn.after)
