"""The policy's losses. Each takes a `Minibatch` and returns a loss for each pick, as a user's does."""

from collections.abc import Callable
from typing import NamedTuple

from torch import Tensor, nn

from agents import plugins

from ..collecting.experience import Minibatch
from ..config import Config
from .forks import fork_regret
from .imitation import imitation
from .kl_penalty import kl_penalty
from .ppo import PPO


class Term(NamedTuple):
    """One loss in the sum that the policy descends."""

    name: str
    loss: Callable[[Minibatch], Tensor]
    weighted_by: str = "weight"

    def total(self, batch: Minibatch) -> Tensor:
        losses, weights = self.loss(batch), getattr(batch, self.weighted_by)
        if not isinstance(losses, Tensor) or losses.shape != weights.shape:
            found = (*losses.shape,) if isinstance(losses, Tensor) else type(losses).__name__
            raise ValueError(
                f"the {self.name} must return a loss for each pick, of shape (N,), "
                f"but for N = {len(weights)} it returned {found}"
            )
        if not losses.requires_grad:
            raise ValueError(
                f"the {self.name}'s loss has no gradient: it must depend on the logits"
            )
        return losses.float() @ weights


IMITATION = [Term("imitation", imitation)]


def terms_for(config: Config) -> list[Term]:
    """Return the terms after the warm start. The first is the objective."""
    objective = plugins.build(config.objective, config=config) if config.objective else PPO(config)
    if not callable(objective):
        raise ValueError(f"{config.objective} must return something to call with each minibatch")
    if isinstance(objective, nn.Module) and objective.state_dict():
        raise ValueError(
            f"{config.objective} has weights, which would be neither trained nor saved: "
            "put them in the network"
        )
    terms = [Term("objective", objective)]
    if config.forks:
        terms.append(Term("forks", fork_regret, "fork_weight"))
        terms.append(Term("kl_penalty", kl_penalty))
    return terms
