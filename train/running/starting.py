"""A new run's first model."""

import numpy as np
import torch
from torch import nn

from agents import plugins
from agents.evaluator.files import MODEL_VERSION
from agents.neural import tensor_file
from agents.neural.critic import BaseCritic, Critic
from agents.neural.model import Model
from agents.neural.network import FeaturePolicy, Policy
from agents.neural.saving import check_rebuilds
from agents.neural.user_networks import UserCritic, UserPolicy
from agents.neural.widening import wider_critic, wider_policy
from agents.registry import model_file, without_suffixes
from shengji_env import SEATS, BatchEnv
from shengji_env.features import critic_features

from ..config import Config, Settings, make_config, shapes_of
from .console import say
from .rehearsal import measure_reward, users_code_blamed


def _loaded_model(config: Config) -> Model:
    file = model_file(config.init)
    if not file or without_suffixes(config.init) != config.init:
        raise ValueError(f"init must be pretrained or a model file, not {config.init}")
    path, allowed = file
    header, weights = tensor_file.read(path, "model", MODEL_VERSION)
    flags = {"policy": config.network, "critic": config.critic}
    named = [name for part, name in flags.items() if name and "factory" in header.get(part, ())]
    model = Model.build(path, header, weights, allowed or named)
    if differences := model.rules.differences(config.house_rules):
        say(f"note: {config.init} was trained with {differences}")
    model.rules = config.house_rules
    return model


def _new_policy(config: Config) -> Policy:
    if config.network:
        return UserPolicy(config.network, plugins.build(config.network))
    return FeaturePolicy(config.width, config.action_width)


def _new_critic(config: Config) -> BaseCritic:
    if config.critic:
        return UserCritic(config.critic, plugins.build(config.critic))
    return Critic(config.critic_width)


def _widen(model: Model, settings: Settings) -> None:
    own = shapes_of(model.header())
    wanted = {name: max(own[name], settings.get(name, 0)) for name in own if "width" in name}
    if isinstance(model.policy, FeaturePolicy):
        model.policy = wider_policy(model.policy, wanted["width"], wanted["action_width"])
    if isinstance(model.critic, Critic):
        model.critic = wider_critic(model.critic, wanted["critic_width"])


def _fit_to_the_problem(model: Model, config: Config) -> None:
    """The built-in networks get any new inputs, and what a match or another reward needs."""
    plays_matches, zero_sum = config.episode == "match", config.reward == "levels"
    if (plays_matches or config.init) and isinstance(model.policy, FeaturePolicy):
        model.policy = model.policy.extended(plays_matches)
    if (plays_matches or config.init or not zero_sum) and isinstance(model.critic, Critic):
        model.critic = model.critic.extended(plays_matches, zero_sum)


def _call_once(model: Model, config: Config) -> None:
    """Lazy layers get their weights."""
    batch = BatchEnv(2, rules=config.house_rules, history=model.policy.wants_history)
    step, states = batch.reset(), batch.state()
    with users_code_blamed(config), torch.no_grad():
        model.eval().policy(step.observation, step.action_mask, None, step.history)
        model.critic(critic_features(states), np.zeros((len(states), SEATS), bool), states)
    for name, network in model.named_children():
        if not any(weight.requires_grad for weight in network.parameters()):
            raise ValueError(f"the {name} has no weights that require a gradient")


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


def first_model(settings: Settings, device: torch.device) -> tuple[Config, Model]:
    """The model, and settings that describe it truly."""
    config = make_config(settings)
    torch.manual_seed(config.seed)
    if config.init:
        model = _loaded_model(config)
        if config.critic and isinstance(model.critic, Critic):
            model.critic = _new_critic(config)
        _widen(model, settings)
    else:
        model = Model(_new_policy(config), _new_critic(config), config.house_rules)
    _fit_to_the_problem(model, config)
    _call_once(model.to(device), config)
    is_usual = config.reward == "levels" or (config.reward, config.episode) == ("win", "deal")
    model.reward_unit = 1.0 if is_usual else measure_reward(config, model)
    shapes = shapes_of(model.header())
    for name, value in shapes.items():
        if settings.get(name, value) != value and settings[name]:
            raise ValueError(
                f"{name} is {settings[name]}, but {config.init} has "
                f"{value or 'the built-in network'}: leave {name} out"
            )
    is_new = not config.init
    if is_new and isinstance(model.policy, UserPolicy) and _brings_trained_weights(config.network):
        _free_from_its_files(model.policy, config.network)
        if not settings.keys() & {"teacher", "warm_start"}:
            say(f"note: {config.network} brings its own weights, so there is no warm start")
            settings = settings | {"warm_start": 0}
    return make_config(settings | shapes), model
