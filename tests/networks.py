"""Users' own networks, as the tests name them with `networks:Network`."""

import multiprocessing
import os

import torch
from torch import nn

from agents.neural import load_model
from shengji_env import OBSERVATION_SIZE, STATE_SIZE, block, slot_actions
from shengji_env.features import ACTION_FEATURES, DEAL_FEATURES, SITUATION_FEATURES


class Network(nn.Module):
    def __init__(self):
        super().__init__()
        self.layer = nn.Linear(OBSERVATION_SIZE, 217)

    def forward(self, observations, masks):
        return self.layer(observations / 4)


class Picky(Network):
    """Written as people do: `view` cannot infer a width from no rows."""

    def forward(self, observations, masks):
        return super().forward(observations.view(len(observations), -1), masks)


class Unusual(nn.Module):
    """Lazy, sparse, frozen, recurrent and unused layers, a scalar, and a table built on first use."""

    def __init__(self):
        super().__init__()
        self.first, self.unused = nn.LazyLinear(4), nn.Linear(2, 2)
        self.seats = nn.Embedding(6, 4, sparse=True)
        self.memory = nn.GRU(4, 4, 2, dropout=0.5)
        self.last = nn.Linear(4, 217).requires_grad_(False)
        self.scale, self.table = nn.Parameter(torch.tensor(1.0)), None

    def forward(self, observations, masks):
        if self.table is None:
            self.table = torch.linspace(1, 2, 217, device=observations.device)
        hidden = self.first(observations) + self.seats(block(observations, "seat").argmax(1))
        return self.last(self.memory(hidden[None])[0][0]) * self.scale * self.table


class Squeezes(Network):
    def forward(self, observations, masks):
        return super().forward(observations, masks).squeeze()


class WrongWidth(Network):
    def forward(self, observations, masks):
        return super().forward(observations[:, :100], masks)


class SpoilsItsGradient(Network):
    def forward(self, observations, masks):
        return super().forward(observations, masks).tanh().mul_(2)


class NotFinite(Network):
    def forward(self, observations, masks):
        return super().forward(observations, masks) * torch.nan


class FailsInLargeBatches(Network):
    def forward(self, observations, masks):
        assert torch.is_grad_enabled() or len(masks) < 3, "too many"
        return super().forward(observations, masks)


class FailsInWorkers(Network):
    def forward(self, observations, masks):
        if multiprocessing.parent_process():
            raise KeyError("only here")
        return super().forward(observations, masks)


class Spy(nn.Module):
    """It asks for every input, and notes all that it is given."""

    calls, labels = [], []

    def __init__(self):
        super().__init__()
        self.score, self.guess = nn.Linear(len(ACTION_FEATURES), 1), nn.Linear(OBSERVATION_SIZE, 6)

    def forward(self, observations, masks, history, features):
        self.calls.append((observations, masks, history, features))
        logits = features.logits(self.score(features.action))
        return logits, (self.guess(observations / 9), observations)

    def losses(self, predictions, labels):
        self.labels.append((predictions[1], labels))
        return {"sides": (predictions[0] - labels.dealer_side).square().mean()}


class FollowsHistory(nn.Module):
    """Its picks depend on the events and on nothing else."""

    def __init__(self):
        super().__init__()
        self.table = nn.Embedding(97, 217)

    def forward(self, observations, masks, history):
        return self.table(history.sum((1, 2)) % 97)


class LossPerRow(Network):
    def losses(self, predictions, labels):
        return {"mine": labels.rewards.sum(1)}


class LossCalledValue(Network):
    def losses(self, predictions, labels):
        return {"value": labels.rewards.sum()}


class Sized(Network):
    def __init__(self, scale=1.0):
        super().__init__()
        self.scale = scale

    def forward(self, observations, masks):
        return self.scale * super().forward(observations, masks)


def from_file():
    network = Network()
    network.load_state_dict(torch.load(os.environ["TEST_WEIGHTS"]))
    return network


class Critic(nn.Module):
    def __init__(self, values=6):
        super().__init__()
        self.layer = nn.Linear(STATE_SIZE + 6, values)

    def forward(self, states, bot_seats):
        return self.layer(torch.cat([states / 9, bot_seats], 1))


def critic_of_one_seat():
    return Critic(1)


class BySlot(Network):
    def forward(self, observations, masks):
        actions = torch.as_tensor(slot_actions(observations))
        logits = super().forward(observations, masks)
        return torch.zeros_like(logits).scatter(1, actions, logits)


class Branches(Network):
    def forward(self, observations, masks):
        return super().forward(observations, masks) * (2 if observations[0, 0] else 3)


class TracesWrongly(Network):
    def forward(self, observations, masks):
        return super().forward(observations, masks) * (1 if torch.compiler.is_exporting() else 2)


class OnlyFeatures(nn.Module):
    def __init__(self):
        super().__init__()
        self.score = nn.Linear(len(ACTION_FEATURES), 1)

    def forward(self, features):
        return features.logits(self.score(features.action))


class Normalized(Network):
    def __init__(self):
        super().__init__()
        self.norm = nn.BatchNorm1d(217)

    def forward(self, observations, masks):
        return self.norm(super().forward(observations, masks))


class WithHead(nn.Module):
    def __init__(self):
        super().__init__()
        self.body = load_model("pretrained-v1")
        self.head = nn.Linear(self.body.width, 6)

    def forward(self, features):
        return self.body(features), self.head(self.body.embed(features))

    def losses(self, sides, labels):
        return {"sides": nn.functional.binary_cross_entropy_with_logits(sides, labels.dealer_side)}


def loaded():
    return load_model("pretrained-v1")


class Tallies(nn.Module):
    """Its state is more than its output, and it counts the events that it is given."""

    memory_size, state_size, events_read = 3, 5, 0

    def __init__(self):
        super().__init__()
        self.mix, self.score = nn.Linear(5, 3), nn.Linear(len(ACTION_FEATURES), 3)

    def remember(self, events, state):
        Tallies.events_read += int(events[..., 0].count_nonzero())
        sums = state[:, None] + (events / 50).cumsum(1)
        return self.mix(sums).sin(), sums[:, -1]

    def forward(self, features, memory):
        return features.logits((self.score(features.action) * memory[features.rows]).sum(1))


class ForgetsItsState(Tallies):
    def remember(self, events, state):
        return super().remember(events, state)[0]


class SizedByFeatures(nn.Module):
    """As the examples are written: its layers grow when a release adds features."""

    def __init__(self):
        super().__init__()
        inputs = len(SITUATION_FEATURES)
        self.register_buffer("scale", torch.rand(inputs))
        self.norm, self.cell = nn.LayerNorm(inputs), nn.GRU(inputs, 1)
        self.action = nn.Linear(inputs + len(ACTION_FEATURES), 1)

    def forward(self, observations, masks, features):
        situation = self.norm(features.situation * self.scale)
        both = torch.cat([situation[features.rows], features.action], 1)
        return features.logits(self.action(both) * self.cell(situation[None])[0][0][features.rows])


class CriticSizedByFeatures(nn.Module):
    def __init__(self):
        super().__init__()
        self.layer = nn.Linear(len(DEAL_FEATURES) + 1, 6)

    def forward(self, states, features):
        return self.layer(torch.cat([features.deal, features.seats[:, 0, :1]], 1))
