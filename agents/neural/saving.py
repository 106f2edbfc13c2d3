"""A network that the user built, as a model file."""

import copy
import json
from collections.abc import Callable

import torch
from torch import nn

from shengji_env import BatchEnv, RandomAgent, Rules
from shengji_env.arrays import JsonObject
from shengji_env.files import PathLike
from shengji_env.game.rules import DEFAULT_RULES, checked_rules

from .. import plugins
from .critic import DEFAULT_WIDTH, Critic
from .model import Model
from .user_networks import UserPolicy

_TRIAL_DEALS, _TRIAL_STEPS = 16, 150  # far enough to reach the play


def check_rebuilds(policy: UserPolicy, build: Callable[[], object]) -> None:
    """Raise unless what `build` returns, given the policy's weights, scores actions as it does."""
    name, original = policy.shape["factory"], copy.deepcopy(policy).cpu().eval()
    batch, player = BatchEnv(_TRIAL_DEALS, history=policy.wants_history), RandomAgent()
    step = batch.reset()
    for _ in range(_TRIAL_STEPS):
        step = batch.step(player.act_batch(step.observation, step.action_mask))
    with torch.no_grad():
        expected = original(step.observation, step.action_mask, None, step.history).logits
        try:
            rebuilt = UserPolicy(name, build()).eval()
            rebuilt.load_state_dict(original.state_dict())
            found = rebuilt(step.observation, step.action_mask, None, step.history).logits
        except Exception as error:
            raise ValueError(f"{name} does not build this network again: {error}") from error
    if not torch.allclose(found, expected, atol=1e-5):
        raise ValueError(f"{name} builds a network that plays differently with the same weights")


def save_model(
    network: nn.Module,
    path: PathLike,
    *,
    factory: str | Callable[..., nn.Module] | None = None,
    arguments: JsonObject | None = None,
    rules: Rules = DEFAULT_RULES,
) -> None:
    """Write a policy network as a model file, with a critic that is not yet trained.

    Loading calls `factory(**arguments)` for the layers, and takes every weight from the file.
    The factory is by default the network's own class.
    """
    chosen = type(network) if factory is None else factory
    name = chosen if isinstance(chosen, str) else plugins.name_of(chosen)
    try:
        options = json.loads(json.dumps(arguments or {}, allow_nan=False))
    except (TypeError, ValueError) as error:
        raise ValueError(f"arguments must be numbers, text, lists and dicts: {error}") from None
    policy = UserPolicy(name, network, **({"arguments": options} if options else {}))
    with torch.random.fork_rng([]):
        try:
            check_rebuilds(policy, lambda: plugins.build(name, options))
        except ValueError as error:
            raise ValueError(
                f"{error}. Give save_model the arguments, or a factory, that build its layers"
            ) from error.__cause__
        torch.manual_seed(0)
        critic = Critic(DEFAULT_WIDTH)
    model = Model(policy, critic, checked_rules(rules))
    model.values_deals = False
    model.save(path)
    plugins.trust(name)
