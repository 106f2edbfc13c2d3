"""A new run's first model."""

import torch

from agents import plugins
from agents.neural.critic import Critic
from agents.neural.model import Model
from agents.neural.network import FeaturePolicy, UserPolicy
from agents.registry import model_file
from shengji_env import BatchEnv

from ..config import Config, Settings, make_config, shapes_of
from .console import say
from .rehearsal import users_code_blamed


def _loaded_model(config: Config) -> Model:
    if not (file := model_file(config.init)):
        raise ValueError(f"init must be pretrained or a model file, not {config.init}")
    model = Model.load(file[0], file[1] or config.network or None)
    if differences := model.rules.differences(config.house_rules):
        say(f"note: {config.init} was trained with {differences}")
    model.rules = config.house_rules
    return model


def _users_policy(config: Config, device: torch.device) -> UserPolicy:
    policy = UserPolicy(config.network, plugins.build(config.network))
    step = BatchEnv(2, rules=config.house_rules).reset()
    with users_code_blamed(config), torch.no_grad():
        policy.to(device).eval()(
            step.observation, step.action_mask
        )  # lazy layers get their weights
    if not any(weight.requires_grad for weight in policy.parameters()):
        raise ValueError(f"{config.network} has no weights that require a gradient")
    return policy


def first_model(settings: Settings, device: torch.device) -> tuple[Config, Model]:
    """The model, and settings that describe it truly."""
    config = make_config(settings)
    torch.manual_seed(config.seed)
    if config.init:
        model = _loaded_model(config)
    else:
        policy = (
            _users_policy(config, device)
            if config.network
            else FeaturePolicy(config.width, config.action_width)
        )
        model = Model(policy, Critic(config.critic_width), config.house_rules)
    shapes = shapes_of(model.header())
    for name, value in shapes.items():
        if settings.get(name, value) != value and settings[name]:
            raise ValueError(
                f"{name} is {settings[name]}, but {config.init} has "
                f"{value or 'the built-in network'}: leave {name} out"
            )
    return make_config(settings | shapes), model
