"""The forks' loss: the policy moves towards the picks that were worth more."""

import torch
from torch import Tensor

from .. import tuning
from ..collecting.experience import Minibatch
from ..collecting.kernels.forks import FORK_OPTIONS, FORK_SOFTENING


def fork_regret(batch: Minibatch) -> Tensor:
    """Return the expected regret among the picks that were tried, less an entropy bonus."""
    values, actions = batch.targets.nan_to_num(-torch.inf).topk(FORK_OPTIONS)
    is_tried = values > -torch.inf
    regrets = torch.where(is_tried, values[:, :1] - values, 0)
    logits = batch.logits.gather(1, actions) / FORK_SOFTENING
    log_probs = torch.where(is_tried, logits, -1e9).log_softmax(1)
    stake = regrets.amax(1, keepdim=True)
    entropy_weight = tuning.FORK_LEAST_ENTROPY + tuning.FORK_ENTROPY_PER_STAKE * stake
    loss = (log_probs.exp() * (regrets + entropy_weight * log_probs)).sum(1)
    return loss * torch.where(batch.is_follow, tuning.FORK_FOLLOW_WEIGHT, tuning.FORK_LEAD_WEIGHT)
