"""Models, checkpoints and beliefs, to and from PyTorch's tensors."""

import functools

import safetensors.torch
from torch import Tensor

from shengji_env.arrays import JsonObject
from shengji_env.files import PathLike, write_atomically

from ..models import files


def write(path: PathLike, kind: str, header: JsonObject, tensors: dict[str, Tensor]) -> None:
    plain = {name: tensor.detach().cpu().clone().contiguous() for name, tensor in tensors.items()}
    save = functools.partial(safetensors.torch.save, plain)
    write_atomically(path, files.encode(kind, header, save))


def tensors_in(data: bytes, path: PathLike) -> dict[str, Tensor]:
    tensors = files.tensors_in(data, path, safetensors.torch.load)
    return {name: tensors[name].clone() for name in sorted(tensors)}
