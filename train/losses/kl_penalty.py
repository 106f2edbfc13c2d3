"""A pull towards the averaged policy, for the picks that forks do not teach.

Deep forks can use far larger steps than PPO can. Bids, buries and calls would drift under those.
"""

from torch import Tensor

from .. import tuning
from ..collecting.experience import Minibatch


def kl_penalty(batch: Minibatch) -> Tensor:
    wanted = batch.reference_log_probs
    divergence = (wanted.exp() * (wanted - batch.log_probs)).sum(1)
    return tuning.KL_PENALTY * divergence * ~batch.in_play
