"""Wider copies of the built-in networks."""

import dataclasses

import numpy as np
import pytest
import torch
from helpers import STORED
from models import decisions, logits_of, values_of

from agents.models.playable import PRETRAINED
from agents.neural.trainable import Model


def outputs_of(model):
    observations, masks, states = decisions()
    bots = np.arange(len(states) * 6).reshape(-1, 6) % 5 == 0
    return logits_of(model, observations, masks), values_of(model, states, bots)


def grown(model, more):
    networks = []
    for network in model.children():
        own = network.architecture.with_todays_inputs(reads_match=True)
        widths = {name: size + more for name, size in own.shape.items() if name.endswith("width")}
        networks.append(network.grown(dataclasses.replace(own, **widths)))
    return Model(*networks, model.header)


@pytest.mark.parametrize("path", [PRETRAINED, STORED / "model-v1.safetensors"], ids=["new", "old"])
@pytest.mark.parametrize("more", [0, 1, 7, 64])
def test_they_compute_what_they_did(path, more):
    wider = grown(model := Model.load(path), more)
    assert len(wider.policy.trunk.weight) == len(model.policy.trunk.weight) + more
    for now, was in zip(outputs_of(wider), outputs_of(model), strict=True):
        assert torch.allclose(now, was, atol=1e-4)


def test_their_new_units_learn():
    model = grown(Model.load(STORED / "model-v1.safetensors"), 96)
    optimizer = torch.optim.SGD(model.parameters(), 1e-3)
    for _ in range(2):
        optimizer.zero_grad()
        sum(each.square().mean() for each in outputs_of(model)).backward()
        optimizer.step()
    inputs = model.policy.situation, model.policy.action, model.critic.seat, model.critic.deal
    assert all(layer.weight.grad[32:].any() for layer in inputs)
