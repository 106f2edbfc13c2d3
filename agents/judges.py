"""Ways to value candidate actions on sampled deals. Each gives rewards[action, sample]."""

from collections.abc import Callable
from typing import Any

import numpy as np

from shengji_env import SEATS, Agent, BatchEnv, Lineup, Step
from shengji_env.engine.state import STATE
from shengji_env.lineup import select, store

from .kernels.playouts import play_out
from .lookahead import values_at_rest
from .rewards import smoothed_rewards

Judge = Callable[[Any, Any, int], Any]  # samples, actions, a seed
_POINTS_WEIGHT = 0.7


def by_heuristic(samples: Any, actions: Any, seed: int) -> Any:
    """The compiled path."""
    ends = np.empty(len(actions) * len(samples), STATE)
    play_out(samples, actions, ends)
    result, sides = ends["result"], ends["table"]["dealer_side"] != 0
    rewards = smoothed_rewards(result["rewards"], result["points"], sides, _POINTS_WEIGHT)
    return rewards[:, samples["seat"][0]].reshape(len(actions), -1)


def _after_actions(samples: Any, actions: Any) -> tuple[BatchEnv, Step]:
    batch = BatchEnv(len(actions) * len(samples), autoreset=False)
    return batch, batch.start_from_states(samples, actions)


def by_playing_out(make_agent: Callable[[], Agent]) -> Judge:
    """Any agent plays all six seats to the end."""
    lineup = Lineup([make_agent])

    def judge(samples: Any, actions: Any, seed: int) -> Any:
        batch, step = _after_actions(samples, actions)
        rows = np.arange(batch.num_envs)
        lineup.seat(np.zeros((len(rows), SEATS), int))
        lineup.start_deals(rows, seed + rows % len(samples))
        last = select(step, rows)
        for turn in lineup.play(batch, step):
            store(last, turn.rows[turn.after.done], select(turn.after, turn.after.done))
        rewards = smoothed_rewards(last.rewards, last.points, last.dealer_side, _POINTS_WEIGHT)
        return rewards[:, samples["seat"][0]].reshape(len(actions), -1)

    return judge


def by_critic(agent: Any) -> Judge:
    """A model plays until a trick ends, and its critic values what is left.

    A network is too slow to play many deals out, and the critic's noise is far smaller.
    """

    def judge(samples: Any, actions: Any, seed: int) -> Any:
        values = values_at_rest(*_after_actions(samples, actions), agent)
        return values[:, samples["seat"][0]].reshape(len(actions), -1)

    return judge
