"""The policy, which scores each legal action from its own features, and the all-seeing critic."""

import contextlib
import platform
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from shengji_env import ACTIONS, SEATS
from shengji_env.features import (
    ACTION_FEATURES,
    CRITIC_FEATURES,
    SITUATION_FEATURES,
    Legal,
    action_features,
    critic_features,
    legal_actions,
)

ON_ARM = platform.machine() == "aarch64"


def _columns(wanted: Sequence[str], available: Sequence[str]) -> Any:
    """Where the inputs that a network was trained on are in today's features."""
    if missing := [name for name in wanted if name not in available]:
        raise ValueError(
            f"it needs the input {missing[0]!r:.40}, which this release lacks: upgrade shengji-env"
        )
    return (
        slice(None)
        if tuple(wanted) == tuple(available)
        else [available.index(name) for name in wanted]
    )


@contextlib.contextmanager
def inference() -> Iterator[None]:
    """No gradients; and on ARM no oneDNN, whose set-up costs 100 µs a layer."""
    mkldnn: Any = torch.backends.mkldnn
    enabled, mkldnn.enabled = mkldnn.enabled, mkldnn.enabled and not ON_ARM
    try:
        with torch.inference_mode():
            yield
    finally:
        mkldnn.enabled = enabled


def _feed(layer: nn.Linear, array: Any) -> Tensor:
    return layer(torch.from_numpy(array).to(layer.weight.device))


class Policy(nn.Module):
    """Called with NumPy observations and masks; gives a logit for each entry of `Legal`."""

    threads = 1  # that compute features


class FeaturePolicy(Policy):
    def __init__(
        self,
        width: int,
        action_width: int,
        situation_inputs: Sequence[str] = SITUATION_FEATURES,
        action_inputs: Sequence[str] = ACTION_FEATURES,
    ) -> None:
        super().__init__()
        self.shape = {
            "width": width,
            "action_width": action_width,
            "situation_inputs": list(situation_inputs),
            "action_inputs": list(action_inputs),
        }
        self._situation_columns = _columns(situation_inputs, SITUATION_FEATURES)
        self._action_columns = _columns(action_inputs, ACTION_FEATURES)
        self.situation = nn.Linear(len(situation_inputs), width)
        self.trunk = nn.Linear(width, width)
        self.context = nn.Linear(width, action_width)
        self.action = nn.Linear(len(action_inputs), action_width, bias=False)
        self.mix = nn.Linear(action_width, action_width // 2)
        self.score = nn.Linear(action_width // 2, 1, bias=False)

    def forward(self, observations: Any, masks: Any) -> tuple[Tensor, Legal]:
        situation, action, legal = action_features(observations, masks, self.threads)
        hidden = _feed(self.situation, situation[:, self._situation_columns]).relu_()
        hidden = hidden + self.trunk(hidden).relu_()
        context = self.context(hidden).index_select(
            0, torch.from_numpy(legal.rows).to(hidden.device)
        )
        mixed = self.mix(
            _feed(self.action, action[:, self._action_columns]).add_(context).relu_()
        ).relu_()
        return self.score(mixed)[:, 0], legal


class UserPolicy(Policy):
    """Wraps a user's module: (float observations [N, D], bool masks [N, 217]) to logits [N, 217]."""

    def __init__(self, factory: str, network: Any) -> None:
        super().__init__()
        if not isinstance(network, nn.Module) or not list(network.parameters()):
            raise ValueError(f"{factory} must return a torch.nn.Module that has weights")
        self.shape, self.network = {"factory": factory}, network

    def forward(self, observations: Any, masks: Any) -> tuple[Tensor, Legal]:
        weight, legal = next(self.parameters()), legal_actions(masks)
        inputs = torch.tensor(observations, device=weight.device).to(weight.dtype)
        logits = self.network(inputs, torch.tensor(np.asarray(masks) != 0, device=weight.device))
        if not isinstance(logits, Tensor) or logits.shape != (len(masks), ACTIONS):
            raise ValueError(
                f"the network from {self.shape['factory']} must return logits of shape (N, {ACTIONS})"
            )
        return logits[legal.rows, legal.actions].float(), legal


class Critic(nn.Module):
    """The six seats' expected rewards, starting at the seat to move."""

    def __init__(self, width: int, inputs: Sequence[str] = CRITIC_FEATURES) -> None:
        super().__init__()
        self.shape = {"width": width, "inputs": list(inputs)}
        self._columns = _columns(inputs, CRITIC_FEATURES)
        self._sides = [CRITIC_FEATURES.index(f"side_chance.{place}") for place in range(SEATS)]
        self.state = nn.Linear(len(inputs), width)
        self.trunk = nn.Linear(width, width)
        self.values = nn.Linear(width, SEATS + 1)

    def forward(self, features: Any) -> Tensor:
        hidden = _feed(self.state, features[:, self._columns]).relu_()
        out = self.values(hidden + self.trunk(hidden).relu_())
        # Most of a reward is one number, the dealer's side's margin, signed by the seat's side.
        sides = torch.from_numpy(features[:, self._sides]).to(out.device)
        values = out[:, :SEATS] + 2 * out[:, SEATS:] * sides
        return values - values.mean(1, keepdim=True)

    def of_states(self, states: Any) -> Any:
        with inference():
            return self(critic_features(states)).cpu().numpy()


def log_softmax(logits: Tensor, legal: Legal) -> Tensor:
    """Within each row of the flat list."""
    rows = torch.from_numpy(legal.rows).to(logits.device)
    zeros = logits.new_zeros(len(legal.starts) - 1)
    peaks = zeros.scatter_reduce(0, rows, logits.detach(), "amax", include_self=False)
    shifted = logits - peaks.index_select(0, rows)
    return shifted - zeros.index_add(0, rows, shifted.exp()).log().index_select(0, rows)
