"""A network that the user built, as a model file."""

import copy
import json
from collections.abc import Callable

import numpy as np
import torch
from torch import nn

from shengji_env.arrays import JsonObject
from shengji_env.files import PathLike
from shengji_env.game.rules import DEFAULT_RULES, RulesLike, as_rules

from .. import plugins
from ..models.playable import Header
from ..networks import FeatureCritic
from .built_in import BuiltIn
from .loading import LoadedPolicy
from .running import TorchNetwork
from .trainable import Model
from .trial_inputs import trial_inputs
from .user_networks import UserPolicy


def check_rebuilds(policy: UserPolicy, build: Callable[[], object]) -> None:
    """Raise unless what `build` returns, given the policy's weights, scores actions as it does."""
    name, original = policy.shape["factory"], copy.deepcopy(policy).cpu().eval()
    expected = TorchNetwork(original)(inputs := trial_inputs(policy.needs))
    try:
        rebuilt = UserPolicy({"factory": name}, build()).eval()
        rebuilt.load_state_dict(original.state_dict())
        found = TorchNetwork(rebuilt)(inputs)
    except Exception as error:
        raise ValueError(f"{name} does not build this network again: {error}") from error
    if not np.allclose(found, expected, atol=1e-5):
        raise ValueError(f"{name} builds a network that plays differently with the same weights")


def save_model(
    network: nn.Module,
    path: PathLike,
    *,
    factory: str | Callable[..., nn.Module] | None = None,
    arguments: JsonObject | None = None,
    rules: RulesLike | None = None,
) -> None:
    """Write a policy network as a model file, with a critic that is not yet trained.

    Loading calls `factory(**arguments)` for the layers, and takes every weight from the file.
    The factory is by default the network's own class. A built-in policy from `load_model` needs
    none, and keeps its critic.
    """
    if type(network) is LoadedPolicy and factory is None:
        model = network.as_model()
        if rules is not None:
            model.header.rules, model.header.other_rules = as_rules(rules).to_dict(), []
            model.header.any_rules = False
        return model.save(path)
    chosen = type(network) if factory is None else factory
    name = chosen if isinstance(chosen, str) else plugins.name_of(chosen)
    try:
        options = json.loads(json.dumps(arguments or {}, allow_nan=False))
    except (TypeError, ValueError) as error:
        raise ValueError(f"arguments must be numbers, text, lists and dicts: {error}") from None
    policy = UserPolicy({"factory": name} | ({"arguments": options} if options else {}), network)
    with torch.random.fork_rng([]):
        try:
            check_rebuilds(policy, lambda: plugins.build(name, options))
        except ValueError as error:
            raise ValueError(
                f"{error}. Give save_model the arguments, or a factory, that build its layers"
            ) from error.__cause__
        torch.manual_seed(0)
        critic = BuiltIn(FeatureCritic())
    header = Header(rules=as_rules(rules or DEFAULT_RULES).to_dict(), values_deals=False)
    Model(policy, critic, header).save(path)
    plugins.trust(name)
