"""A pull towards the averaged policy, for the picks that forks do not teach.

Forks can use far larger steps than PPO can. Bids, buries and calls would drift under those.
"""

from torch import Tensor

from .. import tuning
from ..collecting.experience import Minibatch


def kl_penalty(batch: Minibatch) -> Tensor:
    early, losses = batch.before_play(), 0 * batch.log_prob
    if count := len(early.weight):
        wanted = early.reference_log_probs
        losses[:count] = (wanted.exp() * (wanted - batch.log_probs[:count])).sum(1)
    return tuning.KL_PENALTY * losses
