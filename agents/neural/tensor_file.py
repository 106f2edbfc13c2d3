"""Versioned safetensors files: tensors and JSON, so that reading one never runs code."""

import json

import safetensors
import safetensors.torch
from torch import Tensor

from shengji_env.arrays import JsonObject
from shengji_env.files import PathLike, write_atomically

_LENGTH_BYTES = 8


def write(
    path: PathLike, kind: str, version: int, header: JsonObject, tensors: dict[str, Tensor]
) -> None:
    # One key, because safetensors writes several in no fixed order, which would change the hash.
    described = json.dumps({"format": f"shengji-{kind}", "version": version, **header})
    plain = {name: tensor.detach().cpu().clone().contiguous() for name, tensor in tensors.items()}
    write_atomically(path, safetensors.torch.save(plain, {"shengji": described}))


def read_bytes(path: PathLike) -> bytes:
    """The whole file in one reading, unless its first bytes show that it is something else."""
    with open(path, "rb") as file:
        start = file.read(_LENGTH_BYTES + 1)
        if start[_LENGTH_BYTES:] != b"{":
            raise ValueError(f"{path} is truncated, damaged or not a safetensors file")
        return start + file.read()


def read(
    path: PathLike, kind: str, version: int, data: bytes | None = None
) -> tuple[JsonObject, dict[str, Tensor]]:
    """`data` is the file's bytes, if they have been read already."""
    data = read_bytes(path) if data is None else data
    try:
        tensors = safetensors.torch.load(data)
        # The library gives no metadata from bytes. The file starts with its JSON's length.
        end = _LENGTH_BYTES + int.from_bytes(data[:_LENGTH_BYTES], "little")
        metadata = json.loads(data[_LENGTH_BYTES:end]).get("__metadata__") or {}
        header = json.loads(metadata.get("shengji", "{}"))
    except (safetensors.SafetensorError, ValueError, KeyError) as error:
        raise ValueError(
            f"{path} is truncated, damaged or not a safetensors file ({error})"
        ) from None
    found = header.get("format") if isinstance(header, dict) else None
    if found != f"shengji-{kind}":
        other = f": it is a {found}" if found in ("shengji-model", "shengji-checkpoint") else ""
        raise ValueError(f"{path} is not a shengji-env {kind}{other}")
    if header.get("version") != version:
        raise ValueError(
            f"{path} has format version {header.get('version')!r:.20}, and this release reads "
            f"version {version}: if it is newer, upgrade shengji-env"
        )
    return header, {name: tensors[name].clone() for name in sorted(tensors)}


def with_prefix(prefix: str, tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    return {f"{prefix}.{name}": tensor for name, tensor in tensors.items()}


def under_prefix(prefix: str, tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    start = prefix + "."
    return {
        name.removeprefix(start): tensor
        for name, tensor in tensors.items()
        if name.startswith(start)
    }
