"""Wider copies of the built-in networks, which compute what they did and have room to learn more."""

from typing import TypeVar

import torch
from torch import Tensor, nn

from shengji_env.arrays import JsonObject

from .critic import Critic
from .network import FeaturePolicy

Network = TypeVar("Network", bound=nn.Module)


def _old_places(*parts: tuple[int, int]) -> Tensor:
    """Along an axis that is several runs of units, each given as its length before and after."""
    return torch.cat([torch.arange(after) < before for before, after in parts])


def _filled(old: nn.Module, new: Network, split_axes: dict[tuple[str, int], Tensor]) -> Network:
    """New units keep their random weights, but no old unit reads them yet."""
    for name, weight in new.state_dict().items():
        known, layer = old.get_parameter(name).detach(), name.partition(".")[0]
        outputs, *inputs = (
            split_axes.get((layer, axis), _old_places(sizes))
            for axis, sizes in enumerate(zip(known.shape, weight.shape, strict=True))
        )
        is_known = outputs[:, None] & inputs[0] if inputs else outputs
        weight[outputs] = 0
        weight[is_known] = known.flatten().to(weight)
    return new


def wider_policy(policy: FeaturePolicy, width: int, action_width: int) -> FeaturePolicy:
    before = policy.shape["action_width"]
    head, half = (before, action_width), (before // 2, action_width // 2)
    inputs = policy.shape["situation_inputs"], policy.shape["action_inputs"]
    grown = FeaturePolicy(width, action_width, *inputs)
    _filled(policy, grown, {("context", 0): _old_places(head, head, half)})
    for weight in grown.context.state_dict().values():
        weight[2 * action_width + before // 2 :] = 0  # the new units' gates reach the logit
    return grown


def wider_critic(critic: Critic, width: int) -> Critic:
    hands, deal = (critic.shape["width"] // 2, width // 2), len(critic.shape["deal_inputs"])
    split_axes = {
        ("stage", 0): _old_places(hands, hands),
        ("deal", 1): _old_places((deal, deal), hands, hands),
    }
    shape: JsonObject = critic.shape | {"width": width}
    return _filled(critic, Critic(**shape), split_axes)
