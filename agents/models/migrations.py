"""Every migration of a stored model or checkpoint: from an old version to today's form.

Configs have theirs in `train/settings/`. The other formats have only gained optional keys,
so their old files read as they are.
"""

import re
from typing import TYPE_CHECKING

from shengji_env.arrays import JsonObject

from .files import under_prefix

if TYPE_CHECKING:
    from torch import Tensor


def model_header(header: JsonObject, version: int) -> JsonObject:
    """Version 1 named no architecture, and guarded a policy if it had the input `hopeless`."""
    if version > 1:
        return header
    policy, critic = dict(header["policy"]), dict(header["critic"])
    for shape, name in ((policy, "feature-policy"), (critic, "feature-critic")):
        shape |= {} if "factory" in shape else {"architecture": name}
    return header | {
        "points_weight": critic.pop("points_weight", 0.0),
        "avoids_hopeless_throws": "hopeless" in policy.get("action_inputs", ()),
        "policy": policy,
        "critic": critic,
    }


def checkpoint(
    header: JsonObject, tensors: dict[str, "Tensor"]
) -> tuple[JsonObject, dict[str, "Tensor"]]:
    """Versions 1 and 2 held a model of version 1, and the state of one optimizer, as `soap`."""
    if header["version"] > 2:
        return header, tensors
    kept = {name: each for name, each in tensors.items() if not name.startswith("soap.")}
    for part in ("policy", "critic"):
        state = under_prefix(f"soap.{part}", tensors)
        kept[f"optimizer.{part}.steps"] = steps = state.pop("steps")
        for name, tensor in state.items():
            if header["version"] == 1 and name.endswith(".exp_avg"):
                tensor = _rotated(tensor, under_prefix(name.replace(".exp_avg", ".Q"), state))
            if found := re.fullmatch(r"(.+)\.(rotated_)?exp_avg", name):
                name = f"{found[1]}.exp_avg"
                kept[f"optimizer.{part}.{found[1]}.step"] = steps
            name = re.sub(r"\.GG\.(\d+)$", r".covariance.\1", name)
            kept[f"optimizer.{part}." + re.sub(r"\.Q\.(\d+)$", r".basis.\1", name)] = tensor
    snapshots = [int(name.partition(".")[0]) + 1 for name in under_prefix("snapshot", tensors)]
    changes = {"model": model_header(header["model"], 1), "snapshots": max(snapshots, default=0)}
    return header | changes, kept


def _rotated(moment: "Tensor", bases: dict[str, "Tensor"]) -> "Tensor":
    """Version 1 kept SOAP's first moment outside its bases, and an empty basis for none."""
    for axis, basis in bases.items():
        if basis.numel():
            moment = (moment.movedim(int(axis), -1) @ basis).movedim(-1, int(axis))
    return moment
