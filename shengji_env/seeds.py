"""Seeds: checking one, and deriving others that are the same on every platform and release."""

import contextlib
import random
import sys
from collections.abc import Callable, Iterator, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType

import numpy as np

from .arrays import Seeds, whole_number
from .engine import batch
from .engine.chance import derive_seed
from .engine.constants import DRAWN_SEED_BIT

__all__ = [
    "DRAWN_SEED_BIT",
    "derive_seed",
    "draw_seed",
    "drawn_seeds",
    "global_seeds",
    "seed_number",
]


def seed_number(seed: object) -> int:
    """A checked seed, or a fresh one for None."""
    if seed is None:
        return int(np.random.default_rng().integers(2**63))
    return whole_number(seed, "a seed", 0, 2**64 - 1) % 2**63


def draw_seed(generator: np.random.Generator) -> int:
    """A seed for a deal or a match to train on: never one of the arena's."""
    return int(generator.integers(2**63)) | DRAWN_SEED_BIT


def drawn_seeds(seed: int, count: int) -> Seeds:
    """As many of those as are wanted, from one seed."""
    seeds = np.empty(count, np.int64)
    batch.draw_seeds(seed, seeds)
    return seeds


class _AfterImport:
    """A finder for `sys.meta_path`, which calls `then` as soon as a module has been imported."""

    def __init__(self, name: str, then: Callable[[], None]) -> None:
        self._name, self._then = name, then

    def find_spec(
        self, name: str, path: Sequence[str] | None, _: object = None
    ) -> ModuleSpec | None:
        if name != self._name or not (spec := PathFinder.find_spec(name, path)) or not spec.loader:
            return None
        load = spec.loader.exec_module

        def load_and_tell(module: ModuleType) -> None:
            with _kept_generators():  # so that later draws are the same, whenever it loads
                load(module)
            self._then()

        spec.loader.exec_module = load_and_tell  # type: ignore[method-assign]
        return spec


@contextlib.contextmanager
def _kept_generators() -> Iterator[None]:
    with contextlib.ExitStack() as stack:
        stack.callback(random.setstate, random.getstate())
        stack.callback(np.random.set_state, np.random.get_state())
        yield


@contextlib.contextmanager
def global_seeds(*seed: int) -> Iterator[None]:
    """Seed the global generators for a while, so that users' code that draws on them repeats.

    They are Python's, NumPy's and PyTorch's, even if that is first imported meanwhile.
    """
    words = np.random.SeedSequence(seed).generate_state(4)
    with _kept_generators(), contextlib.ExitStack() as stack:

        def seed_torch() -> None:
            torch = sys.modules["torch"]
            gpus = range(torch.cuda.device_count() if torch.cuda.is_initialized() else 0)
            stack.enter_context(torch.random.fork_rng([*gpus]))
            torch.manual_seed(int(words.view(np.uint64)[0]))

        random.seed(words.tobytes())
        np.random.seed(words)
        if sys.modules.get("torch"):
            seed_torch()
        else:
            sys.meta_path.insert(0, finder := _AfterImport("torch", seed_torch))
            stack.callback(sys.meta_path.remove, finder)
        yield
