"""A model as it plays: its header, its policy and its critic."""

import functools
from pathlib import Path
from typing import NamedTuple

import pydantic
import safetensors.numpy

from shengji_env import OBSERVATION_VERSION, Rules
from shengji_env.arrays import JsonObject
from shengji_env.features import FEATURES_VERSION
from shengji_env.files import PathLike

from ..networks import architecture_from
from ..networks.compiled import CompiledNetwork
from ..networks.inputs import columns_of
from ..networks.network import Network
from . import files, migrations

PRETRAINED = Path(__file__).parents[1] / "pretrained.safetensors"
SHIPPED = {
    name: PRETRAINED.with_stem(name)
    for name in (f"pretrained{x}" for x in ("", "-classic", "-v1", "-v2", "-v3", "-classic-v1"))
}
PARTS = ("policy", "critic")


class Header(pydantic.BaseModel):
    """What a model's file says, besides the shapes of its networks."""

    model_config = pydantic.ConfigDict(strict=True, allow_inf_nan=False)

    observation_version: int = OBSERVATION_VERSION
    features_version: int = FEATURES_VERSION
    rules: JsonObject = {}
    other_rules: list[JsonObject] = []  # that it was also trained under
    any_rules: bool = False  # whether it was trained at every size, with every house rule
    avoids_hopeless_throws: bool = False
    hidden_features: list[str] = []  # the families that its policy is shown as zeros
    points_weight: float = 0.0  # how the critic's rewards were smoothed
    reward_unit: float = 1.0  # the reward that the critic calls 1
    values_deals: bool = True  # whether the critic has learned whole deals' own rewards
    notes: JsonObject = {}

    @classmethod
    def read(cls, stored: JsonObject) -> "Header":
        header = cls.model_validate(stored)
        if (
            header.observation_version != OBSERVATION_VERSION
            or header.features_version > FEATURES_VERSION
        ):
            raise ValueError(
                "its inputs are of another version: if it is newer, upgrade shengji-env"
            )
        header.rules = header.house_rules.to_dict()
        header.other_rules = [Rules.from_dict(each).to_dict() for each in header.other_rules]
        columns_of((*header.hidden_features,))
        return header

    @property
    def house_rules(self) -> Rules:
        return Rules.from_dict(self.rules)

    def differences(self, rules: Rules) -> str:
        """Empty if it was trained under these."""
        if self.any_rules:
            return ""
        found = [Rules.from_dict(x).differences(rules) for x in (self.rules, *self.other_rules)]
        return found[0] if all(found) else ""


class Playable(NamedTuple):
    header: Header
    policy: Network
    critic: Network


def code_in_header(stored: JsonObject) -> dict[str, str]:
    """Return the `module:factory` of each network that a user wrote."""
    return {part: stored[part]["factory"] for part in PARTS if "factory" in stored[part]}


def model_header(data: bytes, path: PathLike) -> JsonObject:
    """Return a model file's header in today's form."""
    stored = files.header_in(data, path, "model")
    with files.faults_named(path):
        return migrations.model_header(stored, stored["version"])


def compiled_model(data: bytes, path: PathLike) -> Playable | None:
    """Read a model without PyTorch. It is None if a user wrote either network."""
    stored = model_header(data, path)
    with files.faults_named(path):
        header = Header.read(stored)
        if code_in_header(stored):
            return None
    weights = files.tensors_in(data, path, safetensors.numpy.load)
    with files.faults_named(path):
        files.check_finite(weights)
        policy, critic = (
            CompiledNetwork(architecture_from(stored[part]), files.under_prefix(part, weights))
            for part in PARTS
        )
    return Playable(header, policy, critic)


@functools.cache
def shipped_model() -> Playable:
    shipped = compiled_model(files.read_bytes(PRETRAINED), PRETRAINED)
    assert shipped
    return shipped
