"""PPO's loss."""

import numpy as np
import torch
from torch import Tensor

from shengji_env.arrays import Floats, Records

from .minibatches import Minibatch

# A call decides much, so the usual bonus barely moves it, and a run could keep its teacher's habit.
_ENTROPY_OF_CALLS = 5


class Objective:
    """Of an update's picks, which go to the device once."""

    def __init__(
        self, picks: Records, advantages: Floats, clip: float, device: torch.device
    ) -> None:
        curiosity = picks["weight"] * np.where(picks["is_call"], _ENTROPY_OF_CALLS, 1)
        columns = picks["taken"], picks["log_prob"], picks["weight"], curiosity, advantages
        self._columns = torch.as_tensor(np.stack(columns, 1, dtype=np.float32), device=device)
        self._clip = clip

    def terms(self, logits: Tensor, minibatch: Minibatch) -> dict[str, Tensor]:
        """Each is a weighted sum over the minibatch's picks."""
        columns = self._columns.index_select(0, minibatch.on_device)
        taken, before, weight, curiosity, advantage = columns.T
        log_probs = minibatch.log_softmax(logits)
        log_ratio = log_probs.index_select(0, minibatch.firsts + taken.long()) - before
        ratio = log_ratio.exp()
        clipped = ratio.clamp(1 - self._clip, 1 + self._clip)
        return {
            "policy": -torch.minimum(ratio * advantage, clipped * advantage) @ weight,
            "entropy": -(log_probs.exp() * log_probs) @ curiosity.index_select(0, minibatch.owners),
            "approx_kl": (ratio - 1 - log_ratio).detach() @ weight,
            "clip_fraction": (ratio != clipped).float() @ weight,
        }
