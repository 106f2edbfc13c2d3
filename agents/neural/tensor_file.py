"""Model files and checkpoints, to and from PyTorch's tensors."""

import json

import safetensors.torch
from torch import Tensor

from shengji_env.arrays import JsonObject
from shengji_env.files import PathLike, write_atomically

from ..evaluator.files import header_in, read_bytes, tensors_in


def write(
    path: PathLike, kind: str, version: int, header: JsonObject, tensors: dict[str, Tensor]
) -> None:
    # One key, because safetensors writes several in no fixed order, which would change the hash.
    described = json.dumps({"format": f"shengji-{kind}", "version": version, **header})
    plain = {name: tensor.detach().cpu().clone().contiguous() for name, tensor in tensors.items()}
    write_atomically(path, safetensors.torch.save(plain, {"shengji": described}))


def read(
    path: PathLike, kind: str, version: int, data: bytes | None = None
) -> tuple[JsonObject, dict[str, Tensor]]:
    """`data` is the file's bytes, if they have been read already."""
    data = read_bytes(path) if data is None else data
    header = header_in(data, path, kind, version)
    tensors = tensors_in(data, path, safetensors.torch.load)
    return header, {name: tensors[name].clone() for name in sorted(tensors)}


def with_prefix(prefix: str, tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    return {f"{prefix}.{name}": tensor for name, tensor in tensors.items()}
