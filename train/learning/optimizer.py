"""Gradient steps for one network, shared by all ranks, and their state as a checkpoint holds it."""

import torch
from pytorch_optimizer import SOAP
from torch import Tensor, nn

from ..ranks import Ranks

_BETAS = (0.9, 0.99)
_STEPS_PER_BASIS = 20
_LARGEST_GRADIENT = 1.0
_LARGEST_BASIS = 1024  # a wider layer's would cost more than it saves
_WARM_UP_STEPS = 100  # full steps before the bases settle would spoil a trained model
# SOAP's private names for its state, which is why pyproject.toml allows one release of it.
_MOMENTS, _BASES = ("exp_avg", "exp_avg_sq"), ("GG", "Q")


class Diverged(ValueError):
    """A loss or gradient was not finite."""


class Optimizer:
    """SOAP is Adam in each layer's own basis. The features are so correlated that this pays."""

    def __init__(self, network: nn.Module, ranks: Ranks) -> None:
        self._ranks = ranks
        self._weights = {
            name: weight for name, weight in network.named_parameters() if weight.requires_grad
        }
        self._soap = SOAP(
            list(self._weights.values()),
            betas=_BETAS,
            weight_decay=0.0,
            precondition_frequency=_STEPS_PER_BASIS,
            max_precondition_dim=_LARGEST_BASIS,
        )

    def step(self, loss: Tensor | None, rate: float) -> None:
        """A rank with no samples gives no loss, and still takes the step that the others take."""
        self._soap.zero_grad()
        total = torch.zeros(1, device=self._ranks.device)
        if loss is not None:
            loss.backward()
            total += loss.detach()
        weights, gradients = self._weights.values(), []
        for weight in weights:  # all ranks must send the same tensors, whichever layers they used
            weight.grad = (
                torch.zeros_like(weight) if weight.grad is None else weight.grad.to_dense()
            )
            gradients.append(weight.grad)
        self._ranks.average([total, *gradients])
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
        self._soap.param_groups[0]["step"] = int(tensors["steps"])
        for name, weight in self._weights.items():
            if f"{name}.{_MOMENTS[0]}" in tensors:
                state = self._soap.state[weight]
                state |= {key: tensors[f"{name}.{key}"].to(weight) for key in _MOMENTS}
                for key in _BASES:
                    axes = range(weight.ndim)
                    state[key] = [tensors[f"{name}.{key}.{axis}"].to(weight) for axis in axes]
                state["precondition_frequency"], state["shampoo_beta"] = _STEPS_PER_BASIS, _BETAS[1]
