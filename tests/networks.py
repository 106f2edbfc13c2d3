"""A user's own network, as the tests name it with `networks:Network`."""

from torch import nn

from shengji_env import OBSERVATION_SIZE


class Network(nn.Module):
    def __init__(self):
        super().__init__()
        self.layer = nn.Linear(OBSERVATION_SIZE, 217)

    def forward(self, observations, masks):
        return self.layer(observations / 4)
