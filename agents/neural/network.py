"""The policy, which scores each legal action from its own features."""

import contextlib
import platform
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from shengji_env.arrays import Floats, Histories, JsonObject, Masks, Observations
from shengji_env.features import (
    ACTION_FEATURES,
    MATCH_FEATURES,
    SITUATION_FEATURES,
    Legal,
    action_features,
    match_features,
)

from ..evaluator.networks import GATE_SCALE, LOGIT_SCALE, CompiledPolicy, aversion_of
from ..evaluator.packing import Weights, input_columns

ON_ARM = platform.machine() == "aarch64"
_HOPELESS = ACTION_FEATURES.index("hopeless")


@contextlib.contextmanager
def inference() -> Iterator[None]:
    """No gradients; and on ARM no oneDNN, whose set-up costs 100 µs a layer."""
    mkldnn = torch.backends.mkldnn
    enabled, mkldnn.enabled = mkldnn.enabled, mkldnn.enabled and not ON_ARM  # type: ignore[assignment]
    try:
        with torch.inference_mode():
            yield
    finally:
        mkldnn.enabled = enabled


class Scored(NamedTuple):
    logits: Tensor  # one for each entry of `legal`
    legal: Legal
    predictions: object = None  # whatever else a user's network returned


class Policy(nn.Module):
    """Called with NumPy observations, masks, `wanted` and histories; gives `Scored`.

    `wanted` is like the masks, and narrows the actions to score.
    """

    shape: JsonObject  # what a model file needs to build it again
    threads = 1  # that compute features
    wants_history = wants_labels = False


def weights_of(network: nn.Module) -> Weights:
    return {name: tensor.cpu().numpy() for name, tensor in network.state_dict().items()}


def with_zero_columns(weight: Tensor, count: int) -> Tensor:
    """So that a trained layer takes new inputs, and at first ignores them."""
    return nn.functional.pad(weight, (0, count))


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
        self._reads_match = not {*situation_inputs}.isdisjoint(MATCH_FEATURES)
        available = SITUATION_FEATURES + (MATCH_FEATURES if self._reads_match else ())
        self._situation_columns = input_columns(situation_inputs, available)
        self._action_columns = input_columns(action_inputs, ACTION_FEATURES)
        self.aversion = aversion_of(action_inputs)
        self._context_parts = [action_width, action_width, action_width // 2]
        self.situation = nn.Linear(len(situation_inputs), width)
        self.trunk = nn.Linear(width, width)
        self.context = nn.Linear(width, sum(self._context_parts))
        self.action = nn.Linear(len(action_inputs), action_width, bias=False)
        self.mix = nn.Linear(action_width, action_width // 2)
        self.score = nn.Linear(action_width // 2, 1, bias=False)

    def compiled(self) -> CompiledPolicy:
        return CompiledPolicy(weights_of(self), **self.shape)

    def extended(self, reads_match: bool) -> "FeaturePolicy":
        """One that can learn from all of today's features, and at first ignores the new ones."""
        offered = {
            "situation": SITUATION_FEATURES + (MATCH_FEATURES if reads_match else ()),
            "action": ACTION_FEATURES,
        }
        shape, weights = dict(self.shape), self.state_dict()
        for layer, names in offered.items():
            added = [name for name in names if name not in shape[f"{layer}_inputs"]]
            shape[f"{layer}_inputs"] = shape[f"{layer}_inputs"] + added
            weights[f"{layer}.weight"] = with_zero_columns(weights[f"{layer}.weight"], len(added))
        grown = FeaturePolicy(**shape)
        grown.load_state_dict(weights)
        return grown

    def features(self, observations: Observations, masks: Masks) -> tuple[Floats, Floats, Legal]:
        situations, actions, legal = action_features(observations, masks, self.threads)
        if self._reads_match:
            situations = np.hstack([situations, match_features(observations)])
        return situations, actions, legal

    def logits(self, situations: Tensor, actions: Tensor, rows: Tensor) -> Tensor:
        """From all of today's `features`. `rows` has each action's situation."""
        hidden = self.situation(situations[:, self._situation_columns]).relu_()
        hidden = hidden + self.trunk(hidden).relu_()
        # The situation multiplies as well as adds: what a card is worth turns on who is an ally.
        shift, scale, gate = self.context(hidden).split(self._context_parts, 1)
        shift, scale, gate = (
            each.contiguous().index_select(0, rows)
            for each in (shift, 1 + scale, LOGIT_SCALE * (self.score.weight + GATE_SCALE * gate))
        )
        head = shift.addcmul_(self.action(actions[:, self._action_columns]), scale).relu_()
        return (self.mix(head).relu_() * gate).sum(1) - self.aversion * actions[:, _HOPELESS]

    def forward(
        self,
        observations: Observations,
        masks: Masks,
        wanted: Masks | None = None,
        histories: Histories | None = None,
    ) -> Scored:
        *features, legal = self.features(observations, masks if wanted is None else wanted)
        device = self.score.weight.device
        inputs = (torch.as_tensor(each, device=device) for each in (*features, legal.rows))
        return Scored(self.logits(*inputs), legal)
