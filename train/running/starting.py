"""A new run's first model."""

import copy
import dataclasses
import hashlib

import numpy as np
import torch
from torch import nn

from agents import plugins
from agents.models.files import faults_named, read_bytes
from agents.models.playable import Header, code_in_header, model_header
from agents.names import file_of_model
from agents.networks import FeatureCritic, FeaturePolicy
from agents.networks.inputs import CriticInputs, Needs, PolicyInputs, critic_inputs
from agents.neural.built_in import BuiltIn
from agents.neural.running import TorchNetwork
from agents.neural.saving import check_rebuilds
from agents.neural.trainable import Model, Module
from agents.neural.trial_inputs import trial_inputs
from agents.neural.user_networks import UserCritic, UserNetwork, UserPolicy

from ..collecting.dealing import dealt
from ..config import Config
from ..settings import make_config, shapes_of
from .console import say
from .dry_run import measure_reward, users_code_blamed

_WIDTHS = {
    "policy": {"width": "width", "action_width": "action_width"},
    "critic": {"width": "critic_width"},
}


def _loaded_model(config: Config) -> tuple[Model, str]:
    """Return the model from `init`, and its file's hash."""
    path, allowed = file_of_model(config.init)
    data = read_bytes(path)
    stored = model_header(data, path)
    with faults_named(path):
        code = code_in_header(stored)
    flags = {"policy": config.network, "critic": config.critic}
    model = Model.load(path, allowed or [flags[part] for part in code if flags[part]], data)
    if differences := model.header.differences(config.house_rules):
        say(f"note: {config.init} was trained with {differences}")
    if config.critic and isinstance(model.critic, BuiltIn):
        model.critic = _new_critic(config)
    return model, hashlib.sha256(data).hexdigest()


def _new_policy(config: Config) -> Module:
    if config.network:
        return UserPolicy({"factory": config.network}, plugins.build(config.network))
    return BuiltIn(FeaturePolicy(config.width, config.action_width))


def _new_critic(config: Config) -> Module:
    if config.critic:
        return UserCritic({"factory": config.critic}, plugins.build(config.critic))
    return BuiltIn(FeatureCritic(config.critic_width))


def _grow(model: Model, config: Config) -> None:
    """Give the built-in networks any larger widths, new inputs, and what the episode and reward need."""
    for part, network in [*model.named_children()]:
        if isinstance(network, BuiltIn):
            own = network.architecture.with_todays_inputs(config.episode == "match")
            changes = {
                field: max(getattr(own, field), getattr(config, name))
                for field, name in _WIDTHS[part].items()
            }
            if part == "critic" and not config.has_games_reward:
                changes["zero_sum"] = False
            if (wanted := dataclasses.replace(own, **changes)).shape != network.shape:
                setattr(model, part, network.grown(wanted))


def _try_out(model: Model, config: Config) -> dict[str, list[str]]:
    """Call both networks, so that lazy layers get their weights. Return their layers with statistics."""
    states = dealt(np.arange(2), config.house_rules).state()
    found = {}
    for part, network, inputs in (
        ("policy", model.eval().policy, trial_inputs(model.policy.needs, 2)),
        ("critic", model.critic, critic_inputs(states)),
    ):
        with users_code_blamed(config):
            TorchNetwork(network)(inputs)
            found[part] = _layers_with_statistics(network, inputs)
        if not any(weight.requires_grad for weight in network.parameters()):
            raise ValueError(f"the {part} has no weights that require a gradient")
    return found


def _layers_with_statistics(network: Module, inputs: PolicyInputs | CriticInputs) -> list[str]:
    """Name the layers that work by a batch's statistics, or learn buffers only in training mode."""
    if not isinstance(network, UserNetwork):
        return []
    idle, training = copy.deepcopy(network), copy.deepcopy(network).train()
    for each in (idle, training):
        with torch.random.fork_rng([]):
            TorchNetwork(each)(inputs)
    return [
        f"{name} ({type(layer).__name__})"
        for (name, layer), twin in zip(
            idle.network.named_modules(), training.network.modules(), strict=True
        )
        if isinstance(layer, nn.modules.batchnorm._BatchNorm)
        or not all(map(torch.equal, layer.buffers(False), twin.buffers(False)))
    ]


def _brings_trained_weights(factory: str) -> bool:
    """Random weights differ each time that it is called. Loaded ones do not."""
    first, second = (dict(plugins.build(factory).named_parameters()) for _ in range(2))
    return any(
        not nn.parameter.is_lazy(weight)
        and weight.ndim > 1
        and (weight != weight.flatten()[0]).any()
        and torch.equal(weight, second[name])
        for name, weight in first.items()
    )


def _free_from_its_files(policy: UserPolicy, factory: str) -> None:
    """If its class builds the same layers, the model file need not call the factory again."""
    own_class = type(policy.network).__qualname__
    name = f"{factory.partition(':')[0]}:{own_class}"
    try:
        if name != factory:
            check_rebuilds(policy, lambda: plugins.build(name, base=nn.Module))
            policy.shape["class"] = own_class
    except ValueError:
        say(f"note: loading this model will call {factory} again; save_model can avoid that")


def _refuse_statistics(layers: dict[str, list[str]], config: Config) -> None:
    """The trainer keeps every layer in evaluation mode, or PPO's ratios would not start at 1."""
    for part, factory in (("policy", config.network), ("critic", config.critic)):
        for layer in layers[part][:1]:
            if config.init or _brings_trained_weights(factory):
                say(f"note: the {part}'s layer {layer} keeps the statistics that it has")
                continue
            raise ValueError(
                f"the layer {layer} of {factory} needs a batch's statistics, which it would never "
                "learn here: use LayerNorm or GroupNorm"
            )


def first_model(config: Config, device: torch.device) -> tuple[Config, Model, dict[str, str]]:
    """Return settings that describe the model truly, the model, and the hash of `init`."""
    sha256 = {}
    torch.manual_seed(config.seed)
    if config.init:
        model, sha256[config.init] = _loaded_model(config)
    else:
        model = Model(_new_policy(config), _new_critic(config), Header())
    _grow(model, config)
    _refuse_statistics(_try_out(model.to(device), config), config)
    header, reads_features = model.header, Needs.FEATURES in model.policy.needs
    header.rules, header.other_rules, header.any_rules = config.rules, [], False
    header.avoids_hopeless_throws = reads_features
    if config.hide and not reads_features:
        raise ValueError(f"hide has no effect, since {config.network} reads no features")
    header.hidden_features = sorted({*header.hidden_features, *config.hide})
    is_usual = config.has_games_reward or (config.reward, config.episode) == ("win", "deal")
    header.reward_unit = 1.0 if is_usual else measure_reward(config)
    found = shapes_of(model.described()) | {"hide": header.hidden_features}
    for name in ("network", "critic"):
        if (given := getattr(config, name)) not in ("", found[name]):
            theirs = found[name] or "the built-in network"
            raise ValueError(f"{name} is {given}, but {config.init} has {theirs}: leave it out")
    is_new = not config.init
    if is_new and isinstance(model.policy, UserPolicy) and _brings_trained_weights(config.network):
        _free_from_its_files(model.policy, config.network)
        if config.warm_start and not config.teacher:
            say(f"note: {config.network} brings its own weights, so there is no warm start")
            found["warm_start"] = 0
    return make_config(config.in_effect() | found), model, sha256
