"""Gradient steps for one network, shared by all ranks."""

import torch
from torch import Tensor, nn

from agents.networks.network import NotFinite

from .. import tuning
from .ranks import Ranks
from .soap import SOAP

_OPTIMIZERS = {"soap": SOAP, "adam": torch.optim.Adam}


class Descent:
    """It averages and clips the gradient, and warms the rate up. It reads nothing from the device."""

    def __init__(self, network: nn.Module, optimizer: str, ranks: Ranks) -> None:
        self._ranks, self.steps = ranks, torch.tensor(0)
        self._weights = {
            name: weight for name, weight in network.named_parameters() if weight.requires_grad
        }
        self._optimizer = _OPTIMIZERS[optimizer](self._weights.values(), betas=tuning.BETAS)
        self._trouble = torch.zeros((), device=ranks.device)  # 0 while all has been finite

    def step(self, loss: Tensor | None, rate: float) -> None:
        """A rank with no samples gives no loss, and still takes the step that the others take."""
        gradient = self._gradient(loss)
        if not self.steps:
            self.check()  # SOAP's first step cannot take what is not finite
        self.steps += 1
        self._apply(gradient, rate * min(1, int(self.steps) / tuning.WARM_UP_STEPS))

    def check(self) -> None:
        """No loss has seen the latest step's weights, so their size is checked too."""
        sizes = (weight.detach().float().square().sum() for weight in self._weights.values())
        if not sum(sizes, self._trouble).isfinite():
            raise NotFinite("a loss or a weight is not finite")

    def tensors(self) -> dict[str, Tensor]:
        """Return all of its state, by name. Writing on these restores it."""
        return {"steps": self.steps} | {
            f"{name}.{key}": tensor
            for name, weight in self._weights.items()
            for key, tensor in self._optimizer.state[weight].items()
        }

    def make_room(self) -> None:
        """Have the optimizer make its state, as it does in its first step, and move no weight."""
        self._apply(self._no_gradient()[:-1], 0.0)

    def _no_gradient(self) -> Tensor:
        return self._trouble.new_zeros(1 + sum(each.numel() for each in self._weights.values()))

    def _gradient(self, loss: Tensor | None) -> Tensor:
        """All ranks send the same tensor, whichever layers they used."""
        if loss is None:
            flat = self._no_gradient()
        else:
            found = torch.autograd.grad(loss, [*self._weights.values()], materialize_grads=True)
            flat = torch.cat(
                [each.to_dense().flatten() for each in (*found, loss.detach())]
            ).float()
        self._ranks.average([flat])
        gradient, norm = flat[:-1], flat[:-1].norm()
        self._trouble += 0 * (norm + flat[-1])
        return gradient.mul_(tuning.LARGEST_GRADIENT / norm.clamp(min=tuning.LARGEST_GRADIENT))

    def _apply(self, gradient: Tensor, rate: float) -> None:
        weights = self._weights.values()
        for weight, part in zip(
            weights, gradient.split([*map(Tensor.numel, weights)]), strict=True
        ):
            weight.grad = part.view_as(weight).to(weight.dtype)
        self._optimizer.param_groups[0]["lr"] = rate
        self._optimizer.step()
        self._optimizer.zero_grad()
