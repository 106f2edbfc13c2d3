"""Reading model files and checkpoints: safetensors with a JSON header, so that none runs code."""

import contextlib
import dataclasses
import json
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import TypeVar

import numpy as np
import safetensors

from shengji_env import OBSERVATION_VERSION, Rules
from shengji_env.arrays import Floats, JsonObject
from shengji_env.features import FEATURES_VERSION
from shengji_env.files import PathLike

PRETRAINED = Path(__file__).parents[1] / "pretrained.safetensors"
SHIPPED = {"pretrained": PRETRAINED, "pretrained-v1": PRETRAINED.with_stem("pretrained-v1")}
MODEL_VERSION = 1
PARTS = ("policy", "critic")

_LENGTH_BYTES = 8
_UNREADABLE = "is truncated, damaged or not a safetensors file"

Tensor = TypeVar("Tensor")


def read_bytes(path: PathLike) -> bytes:
    """The whole file in one reading, unless its first bytes show that it is something else."""
    with open(path, "rb") as file:
        start = file.read(_LENGTH_BYTES + 1)
        if start[_LENGTH_BYTES:] != b"{":
            raise ValueError(f"{path} {_UNREADABLE}")
        return start + file.read()


def header_in(data: bytes, path: PathLike, kind: str, version: int) -> JsonObject:
    try:
        # The library gives no metadata from bytes. The file starts with its JSON's length.
        end = _LENGTH_BYTES + int.from_bytes(data[:_LENGTH_BYTES], "little")
        metadata = json.loads(data[_LENGTH_BYTES:end]).get("__metadata__") or {}
        header = json.loads(metadata.get("shengji", "{}"))
    except (ValueError, TypeError, AttributeError, RecursionError) as error:
        raise ValueError(f"{path} {_UNREADABLE} ({error})") from None
    found = header.get("format") if isinstance(header, dict) else None
    if found != f"shengji-{kind}":
        other = f": it is a {found}" if found in ("shengji-model", "shengji-checkpoint") else ""
        raise ValueError(f"{path} is not a shengji-env {kind}{other}")
    if header.get("version") not in range(1, version + 1):
        raise ValueError(
            f"{path} has format version {header.get('version')!r:.20}, and this release reads "
            f"up to version {version}: if it is newer, upgrade shengji-env"
        )
    return header


def tensors_in(
    data: bytes, path: PathLike, load: Callable[[bytes], dict[str, Tensor]]
) -> dict[str, Tensor]:
    """`load` is safetensors' own, for NumPy or for PyTorch."""
    try:
        return load(data)
    except (safetensors.SafetensorError, ValueError, KeyError) as error:
        raise ValueError(f"{path} {_UNREADABLE} ({error})") from None


def check_finite(weights: Mapping[str, Floats]) -> None:
    if not all(np.isfinite(each).all() for each in weights.values()):
        raise ValueError("it has weights that are not finite")


def under_prefix(prefix: str, tensors: Mapping[str, Tensor]) -> dict[str, Tensor]:
    start = prefix + "."
    return {
        name.removeprefix(start): tensor
        for name, tensor in tensors.items()
        if name.startswith(start)
    }


@contextlib.contextmanager
def faults_named(path: PathLike) -> Iterator[None]:
    """Round the building of networks from a file, whose header may say anything."""
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
    except (KeyError, TypeError, AttributeError, RuntimeError) as error:
        raise ValueError(
            f"{path} is damaged: its weights and its header disagree ({error!r:.120})"
        ) from None


@dataclasses.dataclass(frozen=True)
class Described:
    """What a model's header says, besides the shapes of its networks."""

    rules: Rules
    reward_unit: float
    values_deals: bool
    notes: JsonObject
    code: dict[str, str]  # the `module:factory` of each part that a user wrote

    @classmethod
    def by(cls, header: JsonObject) -> "Described":
        if (
            header["observation_version"] != OBSERVATION_VERSION
            or header["features_version"] > FEATURES_VERSION
        ):
            raise ValueError(
                "its inputs are of another version: if it is newer, upgrade shengji-env"
            )
        return cls(
            Rules.from_dict(header["rules"]),
            float(header.get("reward_unit", 1)),
            bool(header.get("values_deals", True)),
            dict(header["notes"]),
            {part: header[part]["factory"] for part in PARTS if "factory" in header[part]},
        )
