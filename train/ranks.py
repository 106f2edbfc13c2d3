"""The processes of a run. They play different deals and average their gradients."""

import datetime
import os
import re
from collections.abc import Sequence
from typing import Any

import torch
import torch.distributed as dist
from torch import Tensor

from agents.neural.network import ON_ARM

_PATIENCE = datetime.timedelta(minutes=30)  # the others wait while rank 0 evaluates


class Ranks:
    def __init__(
        self, device: str, threads: int, rank: int = 0, size: int = 1, rendezvous: str = "env://"
    ) -> None:
        self.rank, self.size, self.threads = rank, size, threads
        self.device = checked_device(device)
        torch.set_num_threads(threads)
        if ON_ARM:
            torch.backends.mkldnn.enabled = False  # type: ignore[assignment]  # 100 µs a call slower
        if self.device.type == "cuda":
            if self.device.index is None:
                self.device = torch.device(
                    "cuda", int(os.environ.get("LOCAL_RANK", rank)) % torch.cuda.device_count()
                )
            torch.cuda.set_device(self.device)
            torch.set_float32_matmul_precision("high")
        if size > 1:
            backend = "nccl" if self.device.type == "cuda" else "gloo"
            dist.init_process_group(backend, rendezvous, _PATIENCE, size, rank)

    @property
    def is_writer(self) -> bool:
        return self.rank == 0

    def average(self, tensors: Sequence[Tensor]) -> None:
        if self.size > 1:
            flat = torch.cat([tensor.reshape(-1) for tensor in tensors])
            dist.all_reduce(flat)
            for tensor, mean in zip(
                tensors, flat.div_(self.size).split([each.numel() for each in tensors]), strict=True
            ):
                tensor.copy_(mean.view_as(tensor))

    def largest(self, numbers: Sequence[float]) -> list[float]:
        tensor = torch.tensor(numbers, dtype=torch.float64, device=self.device)
        if self.size > 1:
            dist.all_reduce(tensor, dist.ReduceOp.MAX)
        return tensor.tolist()

    def from_writer(self, data: bytes) -> bytes:
        """Rank 0's bytes, on every rank: the others need no shared disk, and nothing is pickled."""
        length = int(self.largest([len(data) if self.is_writer else 0])[0])
        if self.size == 1 or not length:
            return data
        buffer: Any = torch.frombuffer(
            bytearray(data if self.is_writer else length), dtype=torch.uint8
        ).to(self.device)
        dist.broadcast(buffer, 0)
        return bytes(buffer.cpu().numpy())

    def close(self) -> None:
        if self.size > 1:
            dist.destroy_process_group()


def checked_device(name: str) -> torch.device:
    if not re.fullmatch(r"cpu|cuda(:\d{1,2})?", name):
        raise ValueError(f"unknown device {name!r}: choose cpu, cuda or cuda:N")
    device = torch.device(name)
    if device.type == "cuda" and (device.index or 0) >= torch.cuda.device_count():
        raise ValueError(f"PyTorch finds no device {name} here: use --device cpu")
    return device
