"""A built-in architecture as a PyTorch module."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from shengji_env.arrays import JsonObject

from ..networks.architecture import Architecture, Linear
from ..networks.inputs import CriticInputs, PolicyInputs


class BuiltIn(nn.Module):
    """It is also the `Operations` that its architecture's forward pass runs on."""

    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        self.architecture, self.needs = architecture, architecture.needs
        for name, layer in architecture.layers().items():
            if isinstance(layer, Linear):
                self.add_module(name, nn.Linear(sum(layer.inputs), sum(layer.outputs), layer.bias))
            else:
                self.register_parameter(name, nn.Parameter(torch.zeros(layer.size)))

    @property
    def shape(self) -> JsonObject:
        return self.architecture.shape

    def forward(self, inputs: PolicyInputs[Tensor] | CriticInputs[Tensor]) -> tuple[Tensor, None]:
        """Return its outputs, and no predictions."""
        return self.architecture.forward(self, inputs), None  # type: ignore[attr-defined]

    def linear(self, name: str, inputs: Tensor, relu: bool = False) -> Tensor:
        outputs = getattr(self, name)(inputs)
        return outputs.relu_() if relu else outputs

    def weight(self, name: str) -> Tensor:
        return self.get_parameter(name)

    def relu(self, values: Tensor) -> Tensor:
        return values.relu_()

    def modulate(self, values: Tensor, context: Tensor, rows: Tensor) -> Tensor:
        shift, scale = context[:, : 2 * values.shape[1]].chunk(2, 1)
        shift, scale = shift.contiguous().index_select(0, rows), (1 + scale).index_select(0, rows)
        return shift.addcmul_(scale, values).relu_()

    def dot(self, values: Tensor, weights: Tensor, rows: Tensor) -> Tensor:
        return (values * weights.index_select(0, rows)).sum(1)

    def concat(self, parts: Sequence[Tensor]) -> Tensor:
        return torch.cat([*parts], -1)

    def grown(self, architecture: Architecture) -> "BuiltIn":
        """Return a copy with more inputs or units, which at first computes just what this one does.

        New units get random weights, so that they can learn, but no old unit reads them yet.
        """
        grown, layers = BuiltIn(architecture), architecture.layers()
        known, old_axes = self.state_dict(), self.architecture.weight_axes()
        for name, axes in architecture.weight_axes().items():
            weight = grown.get_parameter(name).data
            if getattr(layers[name.partition(".")[0]], "grows_from_zero", False):
                weight.zero_()
            if name in known:
                outputs, *inputs = map(_old_places, old_axes[name], axes)
                weight[outputs] = 0
                is_known = outputs[:, None] & inputs[0] if inputs else outputs
                weight[is_known] = known[name].flatten().to(weight)
        return grown


def _old_places(before: Sequence[int], after: Sequence[int]) -> Tensor:
    return torch.cat([torch.arange(new) < old for old, new in zip(before, after, strict=True)])
