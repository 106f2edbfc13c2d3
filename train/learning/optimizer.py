"""Gradient steps for one network, shared by all ranks, and their state as a checkpoint holds it.

The method is SOAP: Adam, in a basis for each axis of a weight in which its
gradients are uncorrelated. The features are so correlated that this pays.
"""

import math

import torch
from torch import Tensor, nn

from ..ranks import Ranks

_BETAS = (0.9, 0.99)
_EPSILON = 1e-8
_STEPS_PER_BASIS, _STEPS_PER_SPREAD = 20, 2
_LARGEST_GRADIENT = 1.0
_LARGEST_BASIS = 1024  # a wider layer's would cost more than it saves
_WARM_UP_STEPS = 100  # full steps before the bases settle would spoil a trained model


class Diverged(ValueError):
    """A loss or gradient was not finite."""


class _Bases:
    """Of one weight, by axis: the gradients' spread (their covariance), and its eigenvectors."""

    def __init__(self, weight: Tensor) -> None:
        sizes = enumerate(weight.shape if weight.ndim > 1 else ())
        self.spreads = {
            axis: torch.zeros(size, size, device=weight.device)
            for axis, size in sizes
            if size <= _LARGEST_BASIS
        }
        self.vectors = {axis: torch.zeros_like(each) for axis, each in self.spreads.items()}

    def rotated(self, tensor: Tensor, back: bool = False) -> Tensor:
        for axis, vectors in self.vectors.items():
            turn = vectors.T if back else vectors
            if tensor.ndim == 2:
                tensor = tensor @ turn if axis else turn.T @ tensor
            else:
                tensor = (tensor.movedim(axis, -1) @ turn).movedim(-1, axis)
        return tensor

    def observe(self, gradient: Tensor, share: float) -> None:
        for axis, spread in self.spreads.items():
            rows = gradient.movedim(axis, 0).flatten(1)
            spread.addmm_(rows, rows.T, beta=1 - share, alpha=share)

    def start(self) -> None:
        for axis, spread in self.spreads.items():
            self.vectors[axis].copy_(torch.linalg.eigh(spread.double()).eigenvectors.flip(1))

    def refresh(self, mean: Tensor, square: Tensor) -> None:
        """One round of power iteration. Adam's two moments move to the new bases."""
        plain = self.rotated(mean, back=True)
        for axis, vectors in self.vectors.items():
            product = self.spreads[axis] @ vectors
            order = (vectors * product).sum(0).argsort(descending=True)
            square.copy_(square.index_select(axis, order))
            vectors.copy_(torch.linalg.qr(product.index_select(1, order)).Q)
        mean.copy_(self.rotated(plain))


class Optimizer:
    """All weights share flat moments, and a step reads nothing back from the device."""

    def __init__(self, network: nn.Module, ranks: Ranks) -> None:
        self._ranks, self._steps = ranks, 0
        self._weights = {
            name: weight for name, weight in network.named_parameters() if weight.requires_grad
        }
        self._bases = [_Bases(weight) for weight in self._weights.values()]
        self._sizes = [weight.numel() for weight in self._weights.values()]
        self._mean, self._square = torch.zeros(2, sum(self._sizes), device=ranks.device)
        self._trouble = torch.zeros((), device=ranks.device)  # 0 while all has been finite

    def step(self, loss: Tensor | None, rate: float) -> None:
        """A rank with no samples gives no loss, and still takes the step that the others take."""
        flat = self._gradient(loss)
        with torch.no_grad():
            gradients = list(zip(self._bases, self._by_weight(flat), strict=True))
            if self._steps:
                rotated = torch.cat([bases.rotated(each).flatten() for bases, each in gradients])
                self._descend(rotated, rate * min(1, (self._steps + 1) / _WARM_UP_STEPS))
            if self._steps % _STEPS_PER_SPREAD == 0:
                for bases, gradient in gradients:
                    bases.observe(gradient, 1 - _BETAS[1] ** _STEPS_PER_SPREAD)
            if self._steps % _STEPS_PER_BASIS == 0:
                self._renew_bases()
        self._steps += 1

    def check(self) -> None:
        """No loss has seen the latest step's weights, so their size is checked too."""
        sizes = (weight.detach().float().square().sum() for weight in self._weights.values())
        if not sum(sizes, self._trouble).isfinite():
            raise Diverged("a loss or a weight is not finite")

    def _by_weight(self, flat: Tensor) -> list[Tensor]:
        parts = zip(flat.split(self._sizes), self._weights.values(), strict=True)
        return [part.view_as(weight) for part, weight in parts]

    def _gradient(self, loss: Tensor | None) -> Tensor:
        """Averaged and clipped. All ranks send the same tensor, whichever layers they used."""
        if loss is None:
            flat = self._mean.new_zeros(len(self._mean) + 1)
        else:
            found = torch.autograd.grad(loss, [*self._weights.values()], materialize_grads=True)
            flat = torch.cat(
                [each.to_dense().flatten() for each in (*found, loss.detach())]
            ).float()
        self._ranks.average([flat])
        gradient, norm = flat[:-1], flat[:-1].norm()
        self._trouble += 0 * (norm + flat[-1])
        return gradient.mul_(_LARGEST_GRADIENT / norm.clamp(min=_LARGEST_GRADIENT))

    def _descend(self, rotated: Tensor, rate: float) -> None:
        self._mean.lerp_(rotated, 1 - _BETAS[0])
        self._square.lerp_(rotated.square_(), 1 - _BETAS[1])
        moves = self._by_weight(self._mean / self._square.sqrt().add_(_EPSILON))
        rate *= math.sqrt(1 - _BETAS[1] ** self._steps) / (1 - _BETAS[0] ** self._steps)
        for weight, bases, move in zip(self._weights.values(), self._bases, moves, strict=True):
            weight.sub_(bases.rotated(move, back=True), alpha=rate)

    def _renew_bases(self) -> None:
        self.check()
        for _, bases, mean, square in self._states():
            if self._steps:
                bases.refresh(mean, square)
            else:
                bases.start()

    def _states(self) -> list[tuple[str, _Bases, Tensor, Tensor]]:
        moments = self._by_weight(self._mean), self._by_weight(self._square)
        return list(zip(self._weights, self._bases, *moments, strict=True))

    def _named_state(self) -> dict[str, Tensor]:
        found: dict[str, Tensor] = {}
        for name, bases, mean, square in self._states():
            found |= {f"{name}.rotated_exp_avg": mean, f"{name}.exp_avg_sq": square}
            found |= {f"{name}.GG.{axis}": each for axis, each in bases.spreads.items()}
            found |= {f"{name}.Q.{axis}": each for axis, each in bases.vectors.items()}
        return found

    def tensors(self) -> dict[str, Tensor]:
        return self._named_state() | {"steps": torch.tensor(self._steps)}

    def restore(self, tensors: dict[str, Tensor], version: int) -> None:
        """Version 1 has no state before the first step, and keeps the first moment unrotated."""
        self._steps = int(tensors["steps"])
        for name, state in self._named_state().items() if self._steps else ():
            stored = tensors[name.replace(".rotated_exp_avg", ".exp_avg") if version == 1 else name]
            if stored.shape != state.shape:
                raise KeyError(f"{name} in the shape {tuple(state.shape)}")
            state.copy_(stored)
        for _, bases, mean, _ in self._states() if version == 1 else ():
            mean.copy_(bases.rotated(mean))
