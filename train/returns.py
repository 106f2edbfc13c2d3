"""What the critic makes of a rollout."""

import itertools
from typing import Any

import numpy as np
import torch
from torch import Tensor

from agents.neural.critic import Critic
from agents.search.lookahead import places_from
from shengji_env.arrays import select
from shengji_env.features import CriticFeatures

from .rollouts import Rests, Rollout

_CRITIC_ROWS = 1024  # few enough to stay in the processor's cache


def critic_values(critic: Critic, rests: Rests) -> Tensor:
    return critic(CriticFeatures(rests.deal_features, rests.seat_features), rests.outsiders)


def estimate_values(critic: Critic, rests: Rests) -> Any:
    parts = (slice(at, at + _CRITIC_ROWS) for at in range(0, len(rests.seat), _CRITIC_ROWS))
    with torch.inference_mode():
        values = [critic_values(critic, select(rests, part)) for part in parts]
    return torch.cat(values).cpu().numpy()


def lambda_returns(rollout: Rollout, values: Any, trace: float) -> Any:
    """For each rest, all six seats' λ-returns from the next one on, with no discount.

    `trace` is λ for a trick. The critic knows little before the play, so λ is 1 there.
    """
    rests, ahead = rollout.rests, rollout.rewards.copy()
    seats, returns = places_from(rests.seat), np.empty_like(values)
    traces = np.where(rests.in_play, trace, 1.0)[:, None]
    for start, stop in reversed(list(itertools.pairwise([0, *rollout.step_ends]))):
        rows = slice(start, stop)
        where = rests.deal[rows, None], seats[rows]
        returns[rows] = ahead[where]
        ahead[where] = traces[rows] * returns[rows] + (1 - traces[rows]) * values[rows]
    return returns
