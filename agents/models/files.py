"""Models, checkpoints and beliefs as files: safetensors with a JSON header, so that none runs code."""

import contextlib
import hashlib
import json
from collections.abc import Callable, Iterator, Mapping
from typing import TypeVar

import numpy as np
import pydantic
import safetensors

from shengji_env.arrays import Floats, JsonObject
from shengji_env.files import PathLike, check_version, first_problem

VERSIONS = {"model": 2, "checkpoint": 4, "beliefs": 1}

_LENGTH_BYTES = 8
_UNREADABLE = "is truncated, damaged or not a safetensors file"

Tensor = TypeVar("Tensor")


def read_bytes(path: PathLike) -> bytes:
    """Read the whole file at once, unless its first bytes show that it is something else."""
    with open(path, "rb") as file:
        start = file.read(_LENGTH_BYTES + 1)
        if start[_LENGTH_BYTES:] != b"{":
            raise ValueError(f"{path} {_UNREADABLE}")
        return start + file.read()


def _header_end(data: bytes) -> int:
    """The library gives no metadata from bytes. The file starts with its JSON's length."""
    return _LENGTH_BYTES + int.from_bytes(data[:_LENGTH_BYTES], "little")


def _checksum(data: bytes) -> str:
    return hashlib.sha256(memoryview(data)[_header_end(data) :]).hexdigest()


def encode(kind: str, header: JsonObject, save: Callable[[dict[str, str]], bytes]) -> bytes:
    """Return a file's bytes. `save` gives those of its tensors with some metadata."""
    front = {"format": f"shengji-{kind}", "version": VERSIONS[kind]}
    # One key, because safetensors writes several in no fixed order, which would change the hash.
    return save({"shengji": json.dumps(front | header | {"tensors_sha256": _checksum(save({}))})})


def header_in(data: bytes, path: PathLike, kind: str) -> JsonObject:
    """Return the header as it was written, once the file has proved to be of this kind."""
    try:
        metadata = json.loads(data[_LENGTH_BYTES : _header_end(data)]).get("__metadata__") or {}
        header = json.loads(metadata.get("shengji", "{}"))
    except (ValueError, TypeError, AttributeError, RecursionError) as error:
        raise ValueError(f"{path} {_UNREADABLE} ({error})") from None
    found = header.get("format") if isinstance(header, dict) else None
    if found != f"shengji-{kind}":
        other = f": it is a {found}" if found in [f"shengji-{each}" for each in VERSIONS] else ""
        if (found, kind) == ("shengji-checkpoint", "model"):
            other += ". Name its run's folder, or the model.safetensors beside it"
        raise ValueError(f"{path} is not a shengji-env {kind}{other}")
    check_version(header.get("version"), VERSIONS[kind], str(path))
    if "tensors_sha256" in header and header["tensors_sha256"] != _checksum(data):
        raise ValueError(f"{path} is truncated or damaged: its tensors do not fit its checksum")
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


def with_prefix(prefix: str, tensors: Mapping[str, Tensor]) -> dict[str, Tensor]:
    return {f"{prefix}.{name}": tensor for name, tensor in tensors.items()}


@contextlib.contextmanager
def faults_named(path: PathLike) -> Iterator[None]:
    """Turn what goes wrong in reading a file, whose header may say anything, into one line."""
    try:
        yield
    except pydantic.ValidationError as error:
        raise ValueError(f"{path} is damaged: {first_problem(error)}") from None
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
    except (LookupError, TypeError, AttributeError, RuntimeError) as error:
        raise ValueError(
            f"{path} is damaged: its tensors and its header disagree ({error!r:.120})"
        ) from None
