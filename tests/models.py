"""Small models, and decisions and deals to try them on."""

import functools

import numpy as np
import torch

import agents
from agents.models.playable import Header
from agents.networks import FeatureCritic, FeaturePolicy
from agents.networks.inputs import critic_inputs, policy_inputs
from agents.neural.built_in import BuiltIn
from agents.neural.running import as_tensors
from agents.neural.trainable import Model
from agents.neural.user_networks import UserPolicy
from shengji_env import BatchEnv, Game, block


def model_of(policy=None, critic=None, **header):
    """The policy is an architecture, or a network from `networks`."""
    if isinstance(policy, torch.nn.Module):
        module = UserPolicy({"factory": f"networks:{type(policy).__name__}"}, policy)
    else:
        module = BuiltIn(policy or FeaturePolicy(8, 8))
    return Model(module, BuiltIn(critic or FeatureCritic(4)), Header(**header))


def logits_of(model, observations, masks):
    return model(as_tensors(policy_inputs(model.needs, observations, masks)))[0]


def values_of(model, states, bot_seats=False):
    inputs = critic_inputs(states)
    inputs.bot_seats[:] = bot_seats
    return model.critic(as_tensors(inputs))[0]


def is_at_rest(game):
    """Stated a second time, to check the actor."""
    if game.result:
        return False
    state = game.state()
    under_way = game.view(game.seat).trick or block(state, "picks").any()
    has_called = game.phase == "call" and block(state, "calls").any()
    return not under_way and not has_called and block(state, "hand_size") > 2


@functools.cache
def decisions():
    """Observations, masks and states of every phase, at unequal levels."""
    batch, bot = BatchEnv(6, autoreset=False), agents.load("heuristic")
    levels = [*"2A597K"]
    step = batch.reset(games=[Game(n, level=levels[n], dealer=n, levels=levels) for n in range(6)])
    rows = []
    while not step.done.any():
        rests = [is_at_rest(batch.positions([row]).game(0)) for row in range(6)]
        rows.append((step.observation.copy(), step.action_mask.copy(), batch.state()[rests]))
        step = batch.step(bot.act_batch(step.observation, step.action_mask))
    return [np.concatenate(column) for column in zip(*rows[::2], strict=True)]
