"""One call to a GPU for all the threads that are waiting, since a small call costs as much as a large one."""

import queue
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np
import torch
from torch import Tensor

from shengji_env.arrays import Array, Floats, Histories

from ..networks.inputs import CriticInputs, PolicyInputs
from .built_in import BuiltIn
from .running import TorchNetwork
from .user_networks import UserNetwork

Inputs = PolicyInputs[np.ndarray] | CriticInputs[np.ndarray]


class PooledNetwork(TorchNetwork):
    """Any thread may ask it, and only its own thread runs the module."""

    batch_size = 2048
    thread_safe = True

    def __init__(self, module: BuiltIn | UserNetwork) -> None:
        super().__init__(module)
        self._waiting: queue.SimpleQueue[tuple[Inputs, Future[Floats]]] = queue.SimpleQueue()
        self._runner = ThreadPoolExecutor(1)

    def __call__(self, inputs: Inputs) -> Floats:
        self._waiting.put((inputs, answer := Future[Floats]()))
        self._runner.submit(self._answer_waiting)
        return answer.result()

    def remember(self, events: Histories, memory: Floats) -> Floats:
        return self._runner.submit(super().remember, events, memory).result()

    def _answer_waiting(self) -> None:
        if self._waiting.empty():  # an earlier call took this one's inputs along
            return
        waiting = [self._waiting.get() for _ in range(self._waiting.qsize())]
        try:
            found = self._outputs_for([inputs for inputs, _ in waiting])
        except BaseException as error:
            for _, answer in waiting:
                answer.set_exception(error)
        else:
            for (_, answer), outputs in zip(waiting, found, strict=True):
                answer.set_result(outputs)

    def _outputs_for(self, parts: list[Inputs]) -> list[Floats]:
        ends = np.cumsum(
            [len(each[0]) for each in parts]
        )  # a policy's actions, or a critic's deals
        columns = dict(zip(parts[0]._fields, zip(*parts, strict=True), strict=True))
        if "rows" in columns:
            firsts = np.cumsum([0, *(rows[-1] + 1 for rows in columns["rows"][:-1])])
            columns["rows"] = (*map(np.add, columns["rows"], firsts),)
        joined = parts[0]._replace(**{name: self._sent(each) for name, each in columns.items()})  # type: ignore[arg-type]
        return np.split(super().__call__(joined), ends[:-1])

    def _sent(self, parts: Sequence[Array]) -> Tensor | None:
        """They are joined in pinned memory, which a GPU reads by itself and much sooner."""
        if parts[0] is None:
            return None
        shape, dtype = (sum(map(len, parts)), *parts[0].shape[1:]), torch.from_numpy(parts[0]).dtype
        joined = torch.empty(shape, dtype=dtype, pin_memory=self._device.type == "cuda")
        np.concatenate(parts, out=joined.numpy())
        return joined.to(self._device, non_blocking=True)
