"""Seeds: checking one, and deriving others that are the same on every platform and release."""

import contextlib
import random
import sys
from collections.abc import Iterator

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


@contextlib.contextmanager
def global_seeds(*seed: int) -> Iterator[None]:
    """Seed the global generators for a while, so that users' code that draws on them repeats.

    They are Python's, NumPy's and, if it is loaded, PyTorch's.
    """
    words = np.random.SeedSequence(seed).generate_state(4)
    with contextlib.ExitStack() as stack:
        stack.callback(random.setstate, random.getstate())
        stack.callback(np.random.set_state, np.random.get_state())
        random.seed(words.tobytes())
        np.random.seed(words)
        if torch := sys.modules.get("torch"):
            gpus = range(torch.cuda.device_count() if torch.cuda.is_initialized() else 0)
            stack.enter_context(torch.random.fork_rng([*gpus]))
            torch.manual_seed(int(words.view(np.uint64)[0]))
        yield
