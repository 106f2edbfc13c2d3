"""A reward and a critic of your own.

python -m train.selfplay --reward examples.own_reward_and_critic:own_points
python -m train.selfplay --critic examples.own_reward_and_critic:FlatCritic
"""

import torch
from torch import Tensor, nn

from agents.neural import CriticTensors
from shengji_env import SEATS
from shengji_env.arrays import Floats
from shengji_env.features import DEAL_FEATURES, SEAT_FEATURES
from train import Outcome


def own_points(outcome: Outcome) -> Floats:
    """Every seat for itself: it is paid for the points that it took, whoever won."""
    return outcome.points / 80


class FlatCritic(nn.Module):
    """A plain network over all the features, where the built-in one shares a seat's encoder."""

    def __init__(self) -> None:
        super().__init__()
        inputs = len(DEAL_FEATURES) + SEATS * len(SEAT_FEATURES)
        self.layers = nn.Sequential(nn.Linear(inputs, 96), nn.ReLU(), nn.Linear(96, SEATS))

    def forward(self, states: Tensor, features: CriticTensors) -> Tensor:
        return self.layers(torch.cat([features.deal, features.seats.flatten(1)], 1))
