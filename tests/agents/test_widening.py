"""Wider copies of the built-in networks."""

from pathlib import Path

import numpy as np
import pytest
import torch

import agents
from agents.evaluator.files import PRETRAINED
from agents.neural.model import Model
from agents.neural.widening import wider_critic, wider_policy
from shengji_env import BatchEnv
from shengji_env.features import critic_features


@pytest.fixture(scope="module")
def outputs_of():
    batch, heuristic = BatchEnv(32, seed=3), agents.load("heuristic")
    step = batch.reset()
    for _ in range(90):
        step = batch.step(heuristic.act_batch(step.observation, step.action_mask))
    features, bots = critic_features(batch.state()), np.tri(32, 6, dtype=bool)
    return lambda policy, critic: (
        policy(step.observation, step.action_mask).logits,
        critic(features, bots),
    )


@pytest.mark.parametrize("more", [0, 1, 7, 64])
def test_they_compute_what_they_did(outputs_of, more):
    model = Model.load(PRETRAINED)
    shape = model.policy.shape
    policy = wider_policy(model.policy, shape["width"] + more, shape["action_width"] + more)
    critic = wider_critic(model.critic, model.critic.shape["width"] + more)
    assert len(policy.trunk.weight) == shape["width"] + more
    before = outputs_of(model.policy, model.critic)
    for now, was in zip(outputs_of(policy, critic), before, strict=True):
        assert torch.allclose(now, was, atol=1e-4)


def test_their_new_units_learn(outputs_of):
    model = Model.load(Path(__file__).with_name("stored") / "model-v1.safetensors")
    networks = wider_policy(model.policy, 64, 64), wider_critic(model.critic, 128)
    inputs = networks[0].situation, networks[0].action, networks[1].seat, networks[1].deal
    optimizer = torch.optim.SGD([each for net in networks for each in net.parameters()], 1e-3)
    for _ in range(2):
        optimizer.zero_grad()
        sum(each.square().mean() for each in outputs_of(*networks)).backward()
        optimizer.step()
    assert all(layer.weight.grad[32:].any() for layer in inputs)
