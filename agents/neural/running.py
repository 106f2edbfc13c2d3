"""Running a PyTorch module on NumPy's arrays."""

import contextlib
import os
import platform
from collections.abc import Iterator
from typing import Any, cast

import numpy as np
import torch
from torch import Tensor

from shengji_env.arrays import Floats, Histories

from ..networks.inputs import CriticInputs, PolicyInputs
from ..networks.network import Allocate
from . import gpu
from .built_in import BuiltIn
from .user_networks import UserNetwork, UserPolicy

_ON_ARM = platform.machine() == "aarch64"

if hasattr(os, "register_at_fork"):
    # A fork copies none of PyTorch's threads, and a child that hands them work waits for ever.
    os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))


@contextlib.contextmanager
def quick_layers() -> Iterator[None]:
    """On ARM, do without oneDNN, whose set-up costs 100 µs a layer."""
    mkldnn = torch.backends.mkldnn
    enabled, mkldnn.enabled = mkldnn.enabled, mkldnn.enabled and not _ON_ARM  # type: ignore[assignment]
    try:
        yield
    finally:
        mkldnn.enabled = enabled


def as_tensors(arrays: Any, device: torch.device | str = "cpu") -> Any:
    """Send a named tuple of arrays, of which some may be None, to a device."""
    return arrays._make(x if x is None else torch.as_tensor(x, device=device) for x in arrays)


class TorchNetwork:
    """A module as a `Network`, on whatever device it is. It shares the module's weights."""

    batch_size = 256
    thread_safe = False
    pinned: Allocate | None = None

    def __init__(self, module: BuiltIn | UserNetwork) -> None:
        self._module, self.needs = module, module.needs
        self.memory_size = getattr(module, "memory_size", 0)
        self._device = next(module.parameters()).device
        module.to(self._device)  # a copied recurrent layer needs its weights in one block again
        if self._device.type != "cpu":
            self.batch_size, self.pinned = gpu.BATCH_SIZE, gpu.pinned

    def __call__(self, inputs: PolicyInputs[np.ndarray] | CriticInputs[np.ndarray]) -> Floats:
        return self.outputs(inputs)[0].cpu().numpy()

    def remember(self, events: Histories, memory: Floats) -> Floats:
        if not events.size:
            return memory
        given = (torch.as_tensor(each, device=self._device) for each in (events, memory))
        with torch.no_grad(), quick_layers():
            return cast(UserPolicy, self._module).read(*given)[1].float().cpu().numpy()

    def outputs(
        self, inputs: PolicyInputs[np.ndarray] | CriticInputs[np.ndarray]
    ) -> tuple[Tensor, object]:
        """Return its logits or values, and whatever else a user's network returned."""
        # A network may keep what it computes, which inference_mode would spoil.
        with torch.no_grad(), quick_layers():
            return self._module(as_tensors(inputs, self._device))
