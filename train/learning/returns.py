"""What the critic makes of a rollout: values, returns and advantages."""

import numpy as np
import torch
from torch import Tensor

from agents.neural.critic import BaseCritic
from agents.neural.model import Model
from agents.search.lookahead import places_from
from shengji_env import SEATS
from shengji_env.arrays import Floats, Records, Rewards, Rows
from shengji_env.features import CriticFeatures

from .kernels.returns import walk_back
from .rollouts import Positions, Rollout

_CRITIC_ROWS = 1024  # few enough to stay in the processor's cache


class CriticInputs:
    """Some positions' features, which go to the critic's device once."""

    def __init__(self, positions: Positions, device: torch.device) -> None:
        arrays = positions.deal_features, positions.seat_features, positions.bot_seats
        self._tensors = [torch.as_tensor(each, device=device) for each in arrays]
        self._states = positions.states

    def values(self, critic: BaseCritic, rows: Rows, on_device: Tensor) -> Tensor:
        """[N, 6], from the seat to move."""
        return self._values(
            critic, [each.index_select(0, on_device) for each in self._tensors], rows
        )

    def estimates(self, critic: BaseCritic) -> Floats:
        starts = range(0, len(self._tensors[0]), _CRITIC_ROWS)
        with torch.no_grad():
            values = [
                self._values(critic, [each[part] for each in self._tensors], part)
                for part in (slice(start, start + _CRITIC_ROWS) for start in starts)
            ]
        return torch.cat(values).cpu().numpy()

    def _values(self, critic: BaseCritic, tensors: list[Tensor], rows: Rows | slice) -> Tensor:
        states = None if self._states is None else self._states[rows]
        return critic(CriticFeatures._make(tensors[:2]), tensors[2], states)


def final_values(model: Model, rollout: Rollout) -> Rewards:
    """By seat, in the critic's unit: each deal's reward, and the value of the rest of its match."""
    values = ((rollout.rewards + rollout.advances) / model.reward_unit).astype(np.float32)
    if onward := rollout.next_deals:
        inputs = CriticInputs(onward, next(model.parameters()).device)
        values[onward.deal[:, None], places_from(onward.seat)] += inputs.estimates(model.critic)
    return values


def lambda_returns(rollout: Rollout, values: Floats, finals: Rewards, trace: float) -> Floats:
    """For each position, all six seats' λ-returns from the next one on, with no discount.

    `trace` is λ for a trick. The critic knows little before the play, so λ is 1 there.
    """
    positions, returns = rollout.positions, np.empty_like(values)
    traces = np.where(positions.in_play, trace, 1.0)
    walk_back(positions.deal, positions.seat, traces, values, finals.copy(), returns)
    return returns


def advantages_of(
    picks: Records,
    rollout: Rollout,
    values: Floats,
    finals: Rewards,
    gae_lambda: float,
    follow_lambda: float,
) -> Floats:
    """Each pick's λ-return for its own seat, less that seat's value in the position before it."""
    before = picks["position"]
    where = before, (picks["seat"] - rollout.positions.seat[before]) % SEATS
    for_follows = lambda_returns(rollout, values, finals, follow_lambda)[where]
    for_others = lambda_returns(rollout, values, finals, gae_lambda)[where]
    return np.where(picks["is_follow"], for_follows, for_others) - values[where]
