"""All that only a GPU runs. The rest of training is the same code as on a CPU."""

import contextlib
import os
import re
import socket
from collections.abc import Iterator

import numpy as np
import torch

from shengji_env.arrays import Array

BATCH_SIZE = 16384  # a small call costs a GPU as much as a large one, and holds the GIL as long


def pinned(shape: tuple[int, ...], dtype: type) -> Array:
    """Return an array that a GPU reads by itself, and much sooner."""
    kind = torch.from_numpy(np.empty(0, dtype)).dtype
    return torch.empty(shape, dtype=kind, pin_memory=True).numpy()


@contextlib.contextmanager
def computing_on(gpu: torch.device) -> Iterator[None]:
    """Make it the current one, and multiply in TF32."""
    torch.cuda.set_device(gpu)
    with contextlib.ExitStack() as stack:
        if torch.backends.cuda.matmul.fp32_precision != "tf32":  # if it is, the query may raise
            stack.callback(torch.set_float32_matmul_precision, torch.get_float32_matmul_precision())
            torch.set_float32_matmul_precision("high")
        yield


def full_name(gpu: torch.device) -> str:
    """It is the same in every process that uses this GPU, whichever others each can see."""
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    own = visible.split(",")[gpu.index].strip() if visible else gpu.index
    return f"{socket.gethostname()} {own}"


def gpu_count() -> int:
    return torch.cuda.device_count() if torch.cuda.is_available() else 0


def own_device(name: str, rank: int = 0) -> torch.device:
    """The device of this rank. A machine's ranks take its GPUs in turn, and may share them."""
    if not re.fullmatch(r"cpu|cuda(:\d{1,2})?", name):
        raise ValueError(f"unknown device {name!r}: choose cpu, cuda or cuda:N")
    device = torch.device(name)
    if device.type == "cpu":
        return device
    if (device.index or 0) >= (gpus := gpu_count()):
        raise ValueError(
            f"PyTorch finds no device {name} ({_why_no_gpu(gpus)}). Or use --device cpu"
        )
    if device.index is not None:
        return device
    return torch.device("cuda", int(os.environ.get("LOCAL_RANK", rank)) % gpus)


def _why_no_gpu(gpus: int) -> str:
    if gpus:
        return f"it sees only {gpus}, numbered from 0"
    if not torch.backends.cuda.is_built():
        return f"this build of it, {torch.__version__}, is for the CPU only: install one with CUDA"
    try:
        torch.cuda.init()
    except RuntimeError as error:  # which tells an old driver from none, and from no GPU
        return str(error)
    return "it sees no GPU"
