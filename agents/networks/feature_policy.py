"""The built-in policy, which scores each legal action from its own features."""

import dataclasses
from collections.abc import Sequence
from typing import Self

from shengji_env.features import ACTION_FEATURES, MATCH_FEATURES, SITUATION_FEATURES

from .architecture import Architecture, Linear, Numbers, Operations, Vector, extended, input_columns
from .inputs import Needs, PolicyInputs

_LOGIT_SCALE, _GATE_SCALE = 1.5, 0.2


@dataclasses.dataclass
class FeaturePolicy(Architecture):
    name = "feature-policy"

    width: int
    action_width: int
    situation_inputs: Sequence[str] = SITUATION_FEATURES
    action_inputs: Sequence[str] = ACTION_FEATURES

    def __post_init__(self) -> None:
        self._reads_match = not {*self.situation_inputs}.isdisjoint(MATCH_FEATURES)
        available = SITUATION_FEATURES + MATCH_FEATURES
        self._situation_columns = input_columns(self.situation_inputs, available)
        self._action_columns = input_columns(self.action_inputs, ACTION_FEATURES)

    @property
    def needs(self) -> Needs:
        return Needs.FEATURES | Needs.MATCH if self._reads_match else Needs.FEATURES

    def layers(self) -> dict[str, Linear | Vector]:
        width, head, half = self.width, self.action_width, self.action_width // 2
        return {
            "situation": Linear([len(self.situation_inputs)], [width]),
            "trunk": Linear([width], [width]),
            "context": Linear([width], [head, head, half], grows_from_zero=True),
            "action": Linear([len(self.action_inputs)], [head], bias=False),
            "mix": Linear([head], [half]),
            "score": Linear([half], [1], bias=False),
        }

    def with_todays_inputs(self, reads_match: bool) -> Self:
        offered = SITUATION_FEATURES + (MATCH_FEATURES if reads_match else ())
        return dataclasses.replace(
            self,
            situation_inputs=extended(self.situation_inputs, offered),
            action_inputs=extended(self.action_inputs, ACTION_FEATURES),
        )

    def embed(self, ops: Operations[Numbers], inputs: PolicyInputs[Numbers]) -> Numbers:
        """Return what the trunk makes of each decision's situation."""
        situation = inputs.situation
        if self._reads_match:
            situation = ops.concat([situation, inputs.match])
        hidden = ops.linear("situation", situation[:, self._situation_columns], relu=True)
        return hidden + ops.linear("trunk", hidden, relu=True)

    def forward(self, ops: Operations[Numbers], inputs: PolicyInputs[Numbers]) -> Numbers:
        """Return a logit for each action."""
        rows, size = inputs.rows, self.action_width
        context = ops.linear("context", self.embed(ops, inputs))
        gate = _LOGIT_SCALE * (ops.weight("score.weight") + _GATE_SCALE * context[:, 2 * size :])
        head = ops.linear("action", inputs.action[:, self._action_columns])
        # The situation multiplies as well as adds: what a card is worth turns on who is an ally.
        head = ops.modulate(head, context, rows)
        return ops.dot(ops.linear("mix", head, relu=True), gate, rows)
