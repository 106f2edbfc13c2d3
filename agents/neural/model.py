"""A trained model, and its file."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import torch
from torch import Tensor, nn

from shengji_env import OBSERVATION_VERSION, Rules
from shengji_env.arrays import JsonObject
from shengji_env.features import FEATURES_VERSION
from shengji_env.files import PathLike

from .. import plugins
from ..evaluator.files import MODEL_VERSION, Described, faults_named, under_prefix
from . import tensor_file
from .critic import BaseCritic, Critic
from .network import FeaturePolicy, Policy
from .user_networks import UserCritic, UserPolicy

Network = TypeVar("Network", bound=nn.Module)


class Model(nn.Module):
    def __init__(self, policy: Policy, critic: BaseCritic, rules: Rules) -> None:
        super().__init__()
        self.policy, self.critic, self.rules = policy, critic, rules
        self.reward_unit = 1.0  # the reward that the critic calls 1
        self.values_deals = True  # whether the critic has learned whole deals' own rewards
        self.notes: JsonObject = {}

    def header(self) -> JsonObject:
        rules = self.rules.to_dict()
        # Release 0.1.0 has no such rule, and still opens a model that leaves it at its default.
        if self.rules.teams == Rules().teams:
            del rules["teams"]
        return {
            "observation_version": OBSERVATION_VERSION,
            "features_version": FEATURES_VERSION,
            "rules": rules,
            "policy": self.policy.shape,
            "critic": self.critic.shape,
            **({"reward_unit": self.reward_unit} if self.reward_unit != 1 else {}),
            **({} if self.values_deals else {"values_deals": False}),
            "notes": self.notes,
        }

    def save(self, path: PathLike) -> None:
        tensor_file.write(path, "model", MODEL_VERSION, self.header(), self.state_dict())

    @classmethod
    def load(
        cls, path: PathLike, allowed: Sequence[str] = (), data: bytes | None = None
    ) -> "Model":
        """`allowed` are the `module:factory` names that the user has given for its own networks."""
        return cls.build(path, *tensor_file.read(path, "model", MODEL_VERSION, data), allowed)

    @classmethod
    def build(
        cls, path: PathLike, header: JsonObject, weights: dict[str, Tensor], allowed: Sequence[str]
    ) -> "Model":
        with faults_named(path):
            described = Described.by(header)
            if not all(tensor.isfinite().all() for tensor in weights.values()):
                raise ValueError("it has weights that are not finite")
            code = _code_to_run(path, described.code, allowed)
            policy = _network(header["policy"], code.get("policy"), FeaturePolicy, UserPolicy)
            critic = _network(header["critic"], code.get("critic"), Critic, UserCritic)
            model = cls(policy, critic, described.rules)
            for part, network in model.named_children():
                network.load_state_dict(under_prefix(part, weights), assign=part not in code)
        model.reward_unit, model.values_deals = described.reward_unit, described.values_deals
        model.notes = described.notes
        return model.float().eval()


def _code_to_run(path: PathLike, named: dict[str, str], allowed: Sequence[str]) -> dict[str, str]:
    """A file never chooses code to run: the user has named each factory, now or in training.

    A name that the file does not know stands in for one that it does, since code gets moved.
    """
    code = dict(named)
    others = [name for name in allowed if name not in code.values()]
    for part, factory in code.items():
        if factory not in allowed and others:
            code[part] = others.pop(0)
        elif factory not in allowed and not plugins.is_trusted(factory):
            raise ValueError(
                f"it was trained with the network {factory!r:.80}; if you trust that code, "
                f"name it after the file, as {path}{'@module:factory' * len(code)}"
            )
    return code


def _network(
    shape: JsonObject,
    factory: str | None,
    built_in: Callable[..., Network],
    wrapper: Callable[..., Network],
) -> Network:
    if factory is None:
        # The meta device allocates nothing, so a header cannot ask for more than the file holds.
        with torch.device("meta"):
            return built_in(**shape)
    if "class" in shape:  # the factory read files that may be gone, and its class needs none
        network = plugins.build(f"{factory.partition(':')[0]}:{shape['class']}", base=nn.Module)
    else:
        network = plugins.build(factory, shape.get("arguments"))
    return wrapper(**shape | {"factory": factory, "network": network})
