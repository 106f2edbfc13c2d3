"""The processes of a run, called ranks. They play different deals and average their gradients."""

import contextlib
import datetime
import zlib
from collections.abc import Iterator, Sequence

import torch
import torch.distributed as dist
from torch import Tensor

from agents.neural import gpu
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

    def share(self, count: int) -> range:
        """Return this rank's part of so many things."""
        return range(count * self.rank // self.size, count * (self.rank + 1) // self.size)

    @contextlib.contextmanager
    def computing_on(self, device: str, threads: int) -> Iterator["Ranks"]:
        """PyTorch's settings are put back afterwards, for a caller that goes on using it."""
        self.device, self.threads = gpu.own_device(device, self.rank), threads
        with contextlib.ExitStack() as stack:
            stack.enter_context(torch.random.fork_rng([]))
            stack.callback(torch.set_num_threads, torch.get_num_threads())
            torch.set_num_threads(threads if self.device.type == "cpu" else 1)  # the rest play
            stack.enter_context(quick_layers())
            if self.device.type != "cpu":
                stack.enter_context(gpu.computing_on(self.device))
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

    def from_rank(self, source: int, data: bytes) -> bytes:
        """Return that rank's bytes, on every rank: they need no shared disk, and nothing is pickled."""
        length = int(self.largest([len(data) if self.rank == source else 0])[0])
        if self.size == 1 or not length:
            return data
        buffer = bytearray(data if self.rank == source else length)
        _wait(dist.broadcast(torch.frombuffer(buffer, dtype=torch.uint8), source, async_op=True))
        return bytes(buffer)

    def _gpus_differ(self) -> bool:
        mine = zlib.crc32(gpu.full_name(self.device).encode())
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
