"""Gradient steps for one network, shared by all ranks, and their state as a checkpoint holds it."""

from typing import Any

import torch
from pytorch_optimizer import SOAP
from torch import Tensor, nn

from .ranks import Ranks

_LARGEST_GRADIENT = 1.0
_LARGEST_BASIS = 1024  # a wider layer's would cost more than it saves
_WARM_UP_STEPS = 100  # full steps before the bases settle would spoil a trained model
_MOMENTS, _BASES = ("exp_avg", "exp_avg_sq"), ("GG", "Q")


class Diverged(ValueError):
    """A loss or gradient was not finite."""


class Descent:
    """SOAP is Adam in each layer's own basis. The features are so correlated that this pays."""

    def __init__(self, network: nn.Module, ranks: Ranks) -> None:
        self._weights, self._ranks = dict(network.named_parameters()), ranks
        self._soap = SOAP(
            list(self._weights.values()),
            betas=(0.9, 0.99),
            weight_decay=0.0,
            precondition_frequency=20,
            max_precondition_dim=_LARGEST_BASIS,
        )

    def step(self, loss: Tensor, rate: float) -> None:
        self._soap.zero_grad()
        loss.backward()
        weights = self._weights.values()
        total = loss.detach().reshape(1).clone()
        self._ranks.average([total, *(each.grad for each in weights if each.grad is not None)])
        total += nn.utils.clip_grad_norm_(weights, _LARGEST_GRADIENT, foreach=True)
        if not total.isfinite():
            raise Diverged("the loss is not finite")
        group = self._soap.param_groups[0]
        group["lr"] = rate * min(1, (group.get("step", 0) + 1) / _WARM_UP_STEPS)
        self._soap.step()
        # A file keeps no strides, and products round by them: a resumed run must have the same.
        for state in self._soap.state.values():
            state["Q"] = [each.contiguous() if len(each) else each for each in state["Q"]]

    def tensors(self) -> dict[str, Tensor]:
        found = {"steps": torch.tensor(self._soap.param_groups[0].get("step", 0))}
        for name, weight in self._weights.items():
            if state := self._soap.state.get(weight):
                found |= {f"{name}.{key}": state[key] for key in _MOMENTS}
                for key in _BASES:
                    for axis, basis in enumerate(state[key]):
                        found[f"{name}.{key}.{axis}"] = basis if len(basis) else torch.empty(0)
        return found

    def restore(self, tensors: dict[str, Tensor]) -> None:
        group = self._soap.param_groups[0]
        group["step"] = int(tensors["steps"])
        for name, weight in self._weights.items():
            if f"{name}.{_MOMENTS[0]}" in tensors:
                state: dict[str, Any] = self._soap.state[weight]
                state |= {key: tensors[f"{name}.{key}"].to(weight) for key in _MOMENTS}
                for key in _BASES:
                    axes = range(weight.ndim)
                    state[key] = [tensors[f"{name}.{key}.{axis}"].to(weight) for axis in axes]
                state["precondition_frequency"] = group["precondition_frequency"]
                state["shampoo_beta"] = group["betas"][1]
