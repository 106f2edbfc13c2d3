"""Proximal policy optimization."""

import torch
from torch import Tensor

from .. import tuning
from ..collecting.experience import Minibatch
from ..config import Config


class PPO:
    thins = True  # near-certain picks and negligible actions have almost no gradient

    def __init__(self, config: Config) -> None:
        self._config = config

    def __call__(self, batch: Minibatch) -> Tensor:
        clip, log_ratio = tuning.CLIP, batch.log_prob - batch.old_log_prob
        ratio = log_ratio.exp()
        clipped = ratio.clamp(1 - clip, 1 + clip)
        loss = -torch.minimum(ratio * batch.advantages, clipped * batch.advantages)
        batch.log("policy", loss)
        batch.log("entropy", batch.entropy)
        batch.log("approx_kl", ratio - 1 - log_ratio)
        batch.log("clip_fraction", ratio != clipped)
        bonus = entropy_weight(self._config, batch.progress) * batch.entropy
        return loss - torch.where(batch.is_call, tuning.ENTROPY_OF_CALLS * bonus, bonus)


def entropy_weight(config: Config, progress: float) -> float:
    return config.entropy * (1 - tuning.ENTROPY_DECAY * config.decayed(progress))
