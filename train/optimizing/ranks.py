"""The processes of a run, called ranks. They play different deals and average their gradients."""

import contextlib
import datetime
import os
import re
import socket
import zlib
from collections.abc import Iterator, Sequence

import torch
import torch.distributed as dist
from torch import Tensor

from agents.neural.running import quick_layers

PATIENCE = datetime.timedelta(hours=6)  # the others wait while rank 0 evaluates
# Ranks meet through gloo before each run of gradient steps, so NCCL never waits for an evaluation.
GPU_PATIENCE = datetime.timedelta(minutes=3)
_BETWEEN_SIGNAL_CHECKS = datetime.timedelta(seconds=0.25)


class RankLost(ValueError):
    """Another process of the run has died, failed or never come."""


class Ranks:
    """They always meet through gloo. NCCL is added if each turns out to have a GPU of its own."""

    def __init__(self, rank: int = 0, size: int = 1) -> None:
        self.rank, self.size, self.threads = rank, size, 1
        self.device = torch.device("cpu")
        self._gpu_group: dist.ProcessGroup | None = None

    @property
    def is_writer(self) -> bool:
        return self.rank == 0

    def share(self, count: int) -> range:
        """Return this rank's part of so many things."""
        return range(count * self.rank // self.size, count * (self.rank + 1) // self.size)

    @contextlib.contextmanager
    def computing_on(self, device: str, threads: int) -> Iterator["Ranks"]:
        """PyTorch's settings are put back afterwards, for a caller that goes on using it."""
        self.device, self.threads = own_device(device, self.rank), threads
        with contextlib.ExitStack() as stack:
            stack.enter_context(torch.random.fork_rng([]))
            stack.callback(torch.set_num_threads, torch.get_num_threads())
            torch.set_num_threads(threads if self.device.type == "cpu" else 1)  # the rest play
            stack.enter_context(quick_layers())
            if self.device.type == "cuda":
                torch.cuda.set_device(self.device)
                matmul = torch.backends.cuda.matmul
                stack.callback(setattr, matmul, "fp32_precision", matmul.fp32_precision)
                matmul.fp32_precision = "tf32"
                if self.size > 1 and self._gpus_differ():
                    self._gpu_group = dist.new_group(timeout=GPU_PATIENCE, backend="nccl")
            yield self

    def average(self, tensors: Sequence[Tensor]) -> None:
        if self.size == 1:
            return
        flat = torch.cat([tensor.reshape(-1) for tensor in tensors])
        if self._gpu_group:
            with _dead_rank_named():
                dist.all_reduce(flat, group=self._gpu_group)
        else:
            _wait(dist.all_reduce(on_host := flat.cpu(), async_op=True))
            flat = on_host.to(flat.device)
        means = flat.div_(self.size).split([each.numel() for each in tensors])
        for tensor, mean in zip(tensors, means, strict=True):
            tensor.copy_(mean.view_as(tensor))

    def largest(self, numbers: Sequence[float]) -> list[float]:
        tensor = torch.tensor(numbers, dtype=torch.float64)
        if self.size > 1:
            _wait(dist.all_reduce(tensor, dist.ReduceOp.MAX, async_op=True))
        return tensor.tolist()

    def from_writer(self, data: bytes) -> bytes:
        """Rank 0's bytes, on every rank: the others need no shared disk, and nothing is pickled."""
        length = int(self.largest([len(data) if self.is_writer else 0])[0])
        if self.size == 1 or not length:
            return data
        buffer = bytearray(data if self.is_writer else length)
        _wait(dist.broadcast(torch.frombuffer(buffer, dtype=torch.uint8), 0, async_op=True))
        return bytes(buffer)

    def _gpus_differ(self) -> bool:
        visible, index = os.environ.get("CUDA_VISIBLE_DEVICES"), self.device.index
        gpu = visible.split(",")[index].strip() if visible else index
        mine = zlib.crc32(f"{socket.gethostname()} {gpu}".encode())
        taken = self.largest([mine * (rank == self.rank) for rank in range(self.size)])
        return len(set(taken)) == self.size


def _wait(work: dist.Work) -> None:
    """In short spells, since Python handles no signal while gloo blocks."""
    while not work.is_completed():
        with contextlib.suppress(RuntimeError):
            work.wait(_BETWEEN_SIGNAL_CHECKS)
    with _dead_rank_named():
        work.wait()


@contextlib.contextmanager
def _dead_rank_named() -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        raise RankLost("another process of this run has died") from error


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


def own_device(name: str, rank: int = 0) -> torch.device:
    """The device of this rank. A machine's ranks take its GPUs in turn, and may share them."""
    if not re.fullmatch(r"cpu|cuda(:\d{1,2})?", name):
        raise ValueError(f"unknown device {name!r}: choose cpu, cuda or cuda:N")
    device = torch.device(name)
    if device.type == "cpu":
        return device
    gpus = torch.cuda.device_count() if torch.cuda.is_available() else 0
    if (device.index or 0) >= gpus:
        raise ValueError(
            f"PyTorch finds no device {name} ({_why_no_gpu(gpus)}). Or use --device cpu"
        )
    if device.index is not None:
        return device
    return torch.device("cuda", int(os.environ.get("LOCAL_RANK", rank)) % gpus)
