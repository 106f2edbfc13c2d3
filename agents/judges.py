"""Ways to value candidate actions on sampled deals. Each gives rewards[action, sample]."""

from collections.abc import Callable
from typing import Any

import numpy as np

from shengji_env import SEATS, Agent, BatchEnv, Lineup, Step, block
from shengji_env.engine.constants import PLAY
from shengji_env.engine.state import STATE
from shengji_env.lineup import select, store

from .kernels.playouts import play_out
from .rewards import smoothed_rewards

Judge = Callable[[Any, Any, int], Any]  # samples, actions, a seed
_POINTS_WEIGHT = 0.7
_PLAYED_OUT = 2  # with so few cards in each hand, playing on is cheap and exact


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
        batch, step = _after_actions(samples, actions)
        seat, hand_size = int(samples["seat"][0]), samples["table"]["hand_size"][0]
        in_play = samples["table"]["phase"][0] == PLAY
        values, rows = np.empty(batch.num_envs), np.arange(batch.num_envs)
        while len(rows):
            if (done := step.done).any():
                rewards = smoothed_rewards(step.rewards, step.points, step.dealer_side, 0.5)
                values[rows[done]] = rewards[done, seat]
            left = block(step.observation, "hand_size")
            settled = (
                (left < hand_size) & (left > _PLAYED_OUT)
                if in_play
                else block(step.observation, "phase")[:, PLAY] > 0
            )
            if (settled := settled & ~done).any():
                estimates = agent.model.critic.of_states(batch.state(rows[settled]))
                values[rows[settled]] = estimates[
                    np.arange(len(estimates)), (seat - step.seat[settled]) % SEATS
                ]
            going = ~(done | settled)
            rows = rows[going]
            if len(rows):
                step = batch.step(
                    agent.act_batch(step.observation[going], step.action_mask[going]), rows=rows
                )
        return values.reshape(len(actions), -1)

    return judge
