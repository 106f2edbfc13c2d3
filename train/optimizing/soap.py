"""SOAP (arXiv 2409.11321): Adam, in a basis for each axis of a weight in which its gradients are
uncorrelated. The features are so correlated that this pays."""

import math
from collections.abc import Callable

import torch
from torch import Tensor
from torch.optim.optimizer import ParamsT

_STEPS_PER_BASIS, _STEPS_PER_COVARIANCE = 40, 4
_LARGEST_BASIS = 1024  # a wider layer's would cost more than it saves

State = dict[str, Tensor]  # of one weight: `step`, Adam's two moments, `covariance.N`, `basis.N`


class SOAP(torch.optim.Optimizer):
    """A weight's first step only finds its bases. Only every fortieth waits for a GPU."""

    def __init__(
        self,
        params: ParamsT,
        lr: float = 2e-3,
        betas: tuple[float, float] = (0.9, 0.99),
        eps: float = 1e-8,
    ) -> None:
        super().__init__(params, {"lr": lr, "betas": betas, "eps": eps})

    def step(self, closure: Callable[[], float] | None = None) -> float | None:  # type: ignore[override]
        loss = closure() if closure else None
        with torch.no_grad():
            for group in self.param_groups:
                for weight in group["params"]:
                    if weight.grad is not None:
                        self._step(weight, weight.grad, group["lr"], group["betas"], group["eps"])
        return loss

    def _step(
        self, weight: Tensor, gradient: Tensor, lr: float, betas: tuple[float, float], eps: float
    ) -> None:
        state = self.state[weight] = self.state[weight] or _new_state(weight)
        steps, mean, square = int(state["step"]), state["exp_avg"], state["exp_avg_sq"]
        axes = [axis for axis in range(weight.ndim) if f"basis.{axis}" in state]
        bases = {axis: state[f"basis.{axis}"] for axis in axes}
        if steps:
            rotated = _rotated(gradient, bases)
            mean.lerp_(rotated, 1 - betas[0])
            square.lerp_(rotated.square(), 1 - betas[1])
            rate = lr * math.sqrt(1 - betas[1] ** steps) / (1 - betas[0] ** steps)
            weight.sub_(_rotated(mean / square.sqrt().add_(eps), bases, back=True), alpha=rate)
        for axis in axes if steps % _STEPS_PER_COVARIANCE == 0 else ():
            rows, kept = gradient.movedim(axis, 0).flatten(1), betas[1] ** _STEPS_PER_COVARIANCE
            state[f"covariance.{axis}"].addmm_(rows, rows.T, beta=kept, alpha=1 - kept)
        if steps % _STEPS_PER_BASIS == 0:
            _renew_bases(state, bases, is_first=not steps)
        state["step"] += 1


def _new_state(weight: Tensor) -> State:
    state = {name: torch.zeros_like(weight) for name in ("exp_avg", "exp_avg_sq")}
    for axis, size in enumerate(weight.shape if weight.ndim > 1 else ()):
        for name in ("covariance", "basis") if size <= _LARGEST_BASIS else ():
            state[f"{name}.{axis}"] = weight.new_zeros(size, size)
    return state | {"step": torch.tensor(0)}


def _rotated(tensor: Tensor, bases: dict[int, Tensor], back: bool = False) -> Tensor:
    for axis, basis in bases.items():
        turn = basis.T if back else basis
        if tensor.ndim == 2:
            tensor = tensor @ turn if axis else turn.T @ tensor
        else:
            tensor = (tensor.movedim(axis, -1) @ turn).movedim(-1, axis)
    return tensor


def _renew_bases(state: State, bases: dict[int, Tensor], is_first: bool) -> None:
    """After the first time, by one round of power iteration. The moments move to the new bases."""
    mean, square = state["exp_avg"], state["exp_avg_sq"]
    plain = _rotated(mean, bases, back=True)
    for axis, basis in bases.items():
        covariance = state[f"covariance.{axis}"]
        if is_first:
            basis.copy_(torch.linalg.eigh(covariance.double()).eigenvectors.flip(1))
            continue
        product = covariance @ basis
        order = (basis * product).sum(0).argsort(descending=True)
        square.copy_(square.index_select(axis, order))
        basis.copy_(torch.linalg.qr(product.index_select(1, order)).Q)
    mean.copy_(_rotated(plain, bases))
