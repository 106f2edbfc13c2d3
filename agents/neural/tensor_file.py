"""Versioned safetensors files: tensors and JSON, so that reading one never runs code."""

import json
from typing import Any

import safetensors
import safetensors.torch
from torch import Tensor

from shengji_env.files import PathLike, write_atomically


def write(
    path: PathLike, kind: str, version: int, header: dict[str, Any], tensors: dict[str, Tensor]
) -> None:
    # One key, because safetensors writes several in no fixed order, which would change the hash.
    described = json.dumps({"format": f"shengji-{kind}", "version": version, **header})
    plain = {name: tensor.detach().cpu().clone().contiguous() for name, tensor in tensors.items()}
    write_atomically(path, safetensors.torch.save(plain, {"shengji": described}))


def read(path: PathLike, kind: str, version: int) -> tuple[dict[str, Any], dict[str, Tensor]]:
    with open(path, "rb"):  # for the usual error if it is missing, a folder or unreadable
        pass
    try:
        with safetensors.safe_open(path, "pt") as file:
            header = json.loads((file.metadata() or {}).get("shengji", "{}"))
            found = header.get("format") if isinstance(header, dict) else None
            if found != f"shengji-{kind}":
                other = (
                    f": it is a {found}" if found in ("shengji-model", "shengji-checkpoint") else ""
                )
                raise ValueError(f"{path} is not a shengji-env {kind}{other}")
            if header.get("version") != version:
                raise ValueError(
                    f"{path} has format version {header.get('version')!r:.20}, and this release reads "
                    f"version {version}: if it is newer, upgrade shengji-env"
                )
            return header, {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118
    except (safetensors.SafetensorError, json.JSONDecodeError) as error:
        raise ValueError(
            f"{path} is truncated, damaged or not a safetensors file ({error})"
        ) from None


def with_prefix(prefix: str, tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    return {f"{prefix}.{name}": tensor for name, tensor in tensors.items()}


def under_prefix(prefix: str, tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    start = prefix + "."
    return {
        name.removeprefix(start): tensor
        for name, tensor in tensors.items()
        if name.startswith(start)
    }
