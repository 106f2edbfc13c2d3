"""A pull towards the averaged policy, for the picks that forks do not teach.

Forks can use far larger steps than PPO can. Bids, buries and calls would drift under those.
"""

import numpy as np
import torch
from torch import Tensor

from agents.neural.network import Policy
from shengji_env.arrays import Flags, Records

from .minibatches import Minibatch, planned
from .samples import Scorer

_STRENGTH = 0.05  # in reward, for each unit of KL divergence
_PICKS_AT_ONCE = 2048


class Tether:
    def __init__(
        self, average: Policy, scorer: Scorer, picks: Records, held: Flags, device: torch.device
    ) -> None:
        weights = np.repeat(_STRENGTH * picks["weight"] * held, picks["options"])
        self._weights = torch.as_tensor(weights, dtype=torch.float32, device=device)
        self._wanted, rows = torch.zeros_like(self._weights), np.flatnonzero(held)
        parts = np.array_split(rows, 1 + len(rows) // _PICKS_AT_ONCE)
        with torch.no_grad():
            for part in planned(parts, picks["options"], device):
                self._wanted[part.entries] = part.log_softmax(scorer(average, part)[0])
        self._weights *= self._wanted.exp()

    def loss(self, logits: Tensor, minibatch: Minibatch) -> Tensor:
        """A weighted sum over the minibatch's picks that are held."""
        weights, wanted = (
            each.index_select(0, minibatch.entries) for each in (self._weights, self._wanted)
        )
        return weights @ (wanted - minibatch.log_softmax(logits))
