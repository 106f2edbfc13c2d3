"""Ways to value candidate actions on sampled deals."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from shengji_env import SEATS, Agent, BatchEnv, Lineup, Step
from shengji_env.arrays import select, store
from shengji_env.engine.state import STATE

from ..rewards import smoothed_rewards
from ..rule_based.kernels.playouts import play_out
from .lookahead import values_at_rest

_POINTS_WEIGHT = 0.7


class Trial(NamedTuple):
    """One decision's actions, each to be tried on every sample."""

    samples: Any
    actions: Any
    seed: int = 0

    @property
    def rollouts(self) -> int:
        return len(self.actions) * len(self.samples)

    def movers_rewards(self, rewards: Any) -> Any:
        """[action, sample], from each rollout's six."""
        return rewards[:, self.samples["seat"][0]].reshape(len(self.actions), -1)


Judge = Callable[[Sequence[Trial]], list[Any]]  # the mover's rewards in each trial


def _play_out_compiled(trial: Trial) -> Any:
    ends = np.empty(trial.rollouts, STATE)
    play_out(trial.samples, trial.actions, ends)
    result, sides = ends["result"], ends["table"]["dealer_side"] != 0
    return smoothed_rewards(result["rewards"], result["points"], sides, _POINTS_WEIGHT)


def by_heuristic(trials: Sequence[Trial]) -> list[Any]:
    return [trial.movers_rewards(_play_out_compiled(trial)) for trial in trials]


def _after_actions(trials: Sequence[Trial]) -> tuple[BatchEnv, Step]:
    batch = BatchEnv(sum(trial.rollouts for trial in trials), autoreset=False)
    return batch, batch.start_from_states((trial.samples, trial.actions) for trial in trials)


def by_playing_out(make_agent: Callable[[], Agent]) -> Judge:
    """Any agent plays all six seats to the end."""
    lineup = Lineup([make_agent])

    def play(trial: Trial) -> Any:
        batch, step = _after_actions([trial])
        rows = np.arange(batch.num_envs)
        lineup.seat(np.zeros((len(rows), SEATS), int))
        lineup.start_deals(rows, trial.seed + rows % len(trial.samples))
        last = select(step, rows)
        for turn in lineup.play(batch, step):
            store(last, turn.rows[turn.after.done], select(turn.after, turn.after.done))
        return smoothed_rewards(last.rewards, last.points, last.dealer_side, _POINTS_WEIGHT)

    return lambda trials: [trial.movers_rewards(play(trial)) for trial in trials]


def by_critic(agent: Any) -> Judge:
    """A model plays until a trick ends, and its critic values what is left.

    A network is too slow to play many deals out, and the critic's noise is far smaller.
    All trials go in one batch, since each call of the network has a fixed cost.
    """

    def judge(trials: Sequence[Trial]) -> list[Any]:
        values = values_at_rest(*_after_actions(trials), agent)
        parts = np.split(values, np.cumsum([trial.rollouts for trial in trials[:-1]], dtype=int))
        return [trial.movers_rewards(part) for trial, part in zip(trials, parts, strict=True)]

    return judge
