"""An update's figures: the means of its losses, and where its time went."""

import collections
import contextlib
import time
from collections.abc import Iterator

import torch
from torch import Tensor


class Logbook:
    def __init__(self) -> None:
        self._sums: dict[str, list[tuple[Tensor, Tensor]]] = collections.defaultdict(list)
        self._seconds: dict[str, float] = collections.defaultdict(float)
        self._started = time.perf_counter()

    @contextlib.contextmanager
    def timing(self, part: str) -> Iterator[None]:
        started = time.perf_counter()
        yield
        self._seconds[part] += time.perf_counter() - started

    def add(self, name: str, total: Tensor, count: Tensor) -> None:
        """Note a sum over some samples. Both stay on the device until the update ends."""
        self._sums[name].append((total.detach(), count))

    def figures(self, deals: int) -> dict[str, float]:
        figures = {}
        for name, pairs in self._sums.items():
            total, count = (torch.stack(each).sum().item() for each in zip(*pairs, strict=True))
            figures[f"losses/{name}"] = total / (count or 1)
        seconds = time.perf_counter() - self._started
        figures |= {f"time/{part}": spent / seconds for part, spent in self._seconds.items()}
        return figures | {"deals": deals, "speed/deals_per_second": deals / seconds}
