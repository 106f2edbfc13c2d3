"""A policy with a memory: a GRU reads each public event of the deal once.

python -m train.selfplay --network examples.gru:Network
"""

import torch
from torch import Tensor, nn

from agents.neural import FeatureTensors
from shengji_env import CARD_NAMES, EVENT_KINDS, SEATS
from shengji_env.features import ACTION_FEATURES, SITUATION_FEATURES

WIDTH, ACTION_WIDTH, MEMORY = 128, 48, 24
# Four of an event's columns share one table: its kind, seat, card and copies.
SIZES = torch.tensor([len(EVENT_KINDS), SEATS, len(CARD_NAMES), 5])


class Forgetful(nn.Module):
    """The same network without the memory, to compare with."""

    def __init__(self, inputs: int = len(SITUATION_FEATURES)) -> None:
        super().__init__()
        self.context = nn.Sequential(
            nn.Linear(inputs, WIDTH), nn.ReLU(), nn.Linear(WIDTH, 2 * ACTION_WIDTH)
        )
        self.action = nn.Linear(len(ACTION_FEATURES), ACTION_WIDTH)
        self.score = nn.Sequential(nn.ReLU(), nn.Linear(ACTION_WIDTH, 1))

    def forward(self, features: FeatureTensors) -> Tensor:
        shift, scale = self.context(features.situation)[features.rows].chunk(2, 1)
        return features.logits(self.score(shift + (1 + scale) * self.action(features.action)))


class Network(nn.Module):
    memory_size = MEMORY

    def __init__(self) -> None:
        super().__init__()
        self.tokens = nn.EmbeddingBag(int(SIZES.sum()), MEMORY)
        self.gru = nn.GRU(MEMORY, MEMORY, batch_first=True)
        self.policy = Forgetful(len(SITUATION_FEATURES) + MEMORY)

    def remember(self, events: Tensor, state: Tensor) -> Tensor:
        """Go on from a seat's state through its new events, and return the memory after each."""
        numbers = events[..., : len(SIZES)] + (SIZES.cumsum(0) - SIZES).to(events)
        tokens = self.tokens(numbers.flatten(0, 1)).unflatten(0, events.shape[:2])
        return self.gru(tokens, state[None].contiguous())[0]

    def forward(self, features: FeatureTensors, memory: Tensor) -> Tensor:
        return self.policy(features._replace(situation=torch.cat([features.situation, memory], 1)))
