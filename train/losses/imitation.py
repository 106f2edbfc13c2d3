"""The warm start's loss: the policy learns to pick as its teacher does."""

import torch
from torch import Tensor

from agents.networks.inputs import HOPELESS_PENALTY

from ..collecting.experience import Minibatch


def imitation(batch: Minibatch) -> Tensor:
    """Return the cross-entropy with the teacher's softmax."""
    wanted = batch.targets.nan_to_num(-torch.inf).softmax(1)
    # The policy must not learn its way past the guard against hopeless throws.
    return -(wanted * (batch.log_probs > -HOPELESS_PENALTY / 2) * batch.log_probs).sum(1)
