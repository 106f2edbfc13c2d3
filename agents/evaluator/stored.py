"""A model file whose networks are both built in."""

import functools
from typing import NamedTuple

import safetensors.numpy

from shengji_env import Rules
from shengji_env.files import PathLike

from . import files
from .networks import CompiledCritic, CompiledPolicy


class CompiledModel(NamedTuple):
    policy: CompiledPolicy
    critic: CompiledCritic | None  # unless it has learned something else than deals' own rewards
    rules: Rules


def compiled_model(data: bytes, path: PathLike) -> CompiledModel | None:
    """None if a user wrote either network: that needs PyTorch."""
    header = files.header_in(data, path, "model", files.MODEL_VERSION)
    with files.faults_named(path):
        described = files.Described.by(header)
    if described.code:
        return None
    weights = files.tensors_in(data, path, safetensors.numpy.load)
    with files.faults_named(path):
        files.check_finite(weights)
        policy = CompiledPolicy(files.under_prefix("policy", weights), **header["policy"])
        critic = CompiledCritic(files.under_prefix("critic", weights), **header["critic"])
    return CompiledModel(policy, critic if described.values_deals else None, described.rules)


@functools.cache
def shipped_critic() -> CompiledCritic:
    shipped = compiled_model(files.read_bytes(files.PRETRAINED), files.PRETRAINED)
    assert shipped and shipped.critic
    return shipped.critic
