"""A pull towards the averaged policy, for the picks that forks do not teach.

Forks can use far larger steps than PPO can. Bids, buries and calls would drift under those.
"""

import numpy as np
import torch
from torch import Tensor

from shengji_env.arrays import Flags, Records

from .minibatches import Minibatch
from .samples import Scorer

_STRENGTH = 0.05  # in reward, for each unit of KL divergence


class Tether:
    def __init__(self, average: Scorer, picks: Records, held: Flags, device: torch.device) -> None:
        weights = np.repeat(_STRENGTH * picks["weight"] * held, picks["options"])
        self._average, self._weights = average, torch.as_tensor(weights, device=device)

    def loss(self, logits: Tensor, minibatch: Minibatch) -> Tensor:
        """A weighted sum over the minibatch's picks that are held."""
        with torch.no_grad():
            wanted = minibatch.log_softmax(self._average(minibatch)[0])
        weights = self._weights.index_select(0, minibatch.entries) * wanted.exp()
        return weights @ (wanted - minibatch.log_softmax(logits))
