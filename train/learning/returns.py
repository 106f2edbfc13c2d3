"""What the critic makes of a rollout: values, returns and advantages."""

import itertools

import numpy as np
import torch
from torch import Tensor

from agents.neural.critic import BaseCritic
from agents.neural.model import Model
from agents.search.lookahead import places_from
from shengji_env import SEATS, block
from shengji_env.arrays import Floats, Rewards, Rows, select
from shengji_env.features import CriticFeatures

from .rollouts import Positions, Rollout
from .samples import Samples

_CRITIC_ROWS = 1024  # few enough to stay in the processor's cache


def critic_values(critic: BaseCritic, positions: Positions) -> Tensor:
    """[N, 6], from the seat to move."""
    features = CriticFeatures(positions.deal_features, positions.seat_features)
    return critic(features, positions.bot_seats, positions.states)


def estimate_values(critic: BaseCritic, positions: Positions) -> Floats:
    parts = (slice(at, at + _CRITIC_ROWS) for at in range(0, len(positions.seat), _CRITIC_ROWS))
    with torch.no_grad():
        values = [critic_values(critic, select(positions, part)) for part in parts]
    return torch.cat(values).cpu().numpy()


def final_values(model: Model, rollout: Rollout) -> Rewards:
    """By seat, in the critic's unit: each deal's reward, and the value of the rest of its match."""
    values = ((rollout.rewards + rollout.advances) / model.reward_unit).astype(np.float32)
    if onward := rollout.next_deals:
        values[onward.deal[:, None], places_from(onward.seat)] += estimate_values(
            model.critic, onward
        )
    return values


def lambda_returns(rollout: Rollout, values: Floats, finals: Rewards, trace: float) -> Floats:
    """For each position, all six seats' λ-returns from the next one on, with no discount.

    `trace` is λ for a trick. The critic knows little before the play, so λ is 1 there.
    """
    positions, ahead = rollout.positions, finals.copy()
    seats, returns = places_from(positions.seat), np.empty_like(values)
    traces = np.where(positions.in_play, trace, 1.0)[:, None]
    for start, stop in reversed(list(itertools.pairwise([0, *rollout.step_ends]))):
        rows = slice(start, stop)
        where = positions.deal[rows, None], seats[rows]
        returns[rows] = ahead[where]
        ahead[where] = traces[rows] * returns[rows] + (1 - traces[rows]) * values[rows]
    return returns


def advantages_of(
    samples: Samples,
    before: Rows,
    rollout: Rollout,
    values: Floats,
    finals: Rewards,
    gae_lambda: float,
    follow_lambda: float,
) -> Floats:
    """Each pick's λ-return for its own seat, less that seat's value in the position `before` it."""
    where = before, (samples.seat - rollout.positions.seat[before]) % SEATS
    is_follow = block(samples.observation, "winner").any(1)
    for_follows = lambda_returns(rollout, values, finals, follow_lambda)[where]
    for_others = lambda_returns(rollout, values, finals, gae_lambda)[where]
    return np.where(is_follow, for_follows, for_others) - values[where]
