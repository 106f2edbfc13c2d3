"""Where the critic can judge a deal, and playing on to there."""

from typing import Any

import numpy as np

from shengji_env import SEATS, BatchEnv, Step, block
from shengji_env.arrays import select
from shengji_env.engine.constants import CALL
from shengji_env.features import critic_features

from ..rewards import smoothed_rewards

_PLAYED_OUT = 2  # with so few cards in each hand, playing on is cheap and exact


def at_rest(observations: Any) -> Any:
    """Whether no trick and no move is under way: the critic's inputs would leave those out."""
    calling = (block(observations, "phase")[:, CALL] > 0) & block(observations, "calls").any((1, 2))
    moving = calling | block(observations, "picks").any(1) | block(observations, "winner").any(1)
    return ~moving & (block(observations, "hand_size") > _PLAYED_OUT)


def places_from(seats: Any) -> Any:
    """[N, 6]: the seats in playing order from each of these, as the critic orders them."""
    return (seats[:, None] + np.arange(SEATS)) % SEATS


def values_at_rest(batch: BatchEnv, step: Step, agent: Any) -> Any:
    """[N, 6], by seat: a model plays each deal until it is at rest or over, and values it there."""
    from ..neural.network import inference

    critic = agent.model.critic
    values, rows = np.empty((batch.num_envs, SEATS), np.float32), np.arange(batch.num_envs)
    movers = np.full(batch.num_envs, -1)
    while True:
        if (done := step.done).any():
            outcome = step.rewards[done], step.points[done], step.dealer_side[done]
            values[rows[done]] = smoothed_rewards(*outcome, critic.points_weight)
        resting = at_rest(step.observation) & ~done
        movers[rows[resting]] = step.seat[resting]
        if not (going := ~(done | resting)).any():
            break
        if not going.all():
            rows, step = rows[going], select(step, going)
        step = batch.step(agent.act_batch(step.observation, step.action_mask), rows=rows)
    if len(rows := np.flatnonzero(movers >= 0)):
        features, outsiders = critic_features(batch.state(rows)), np.zeros((len(rows), SEATS), bool)
        with inference():
            estimates = critic(features, outsiders).cpu().numpy()
        values[rows[:, None], places_from(movers[rows])] = estimates
    return values
