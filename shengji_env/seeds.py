"""Seeds: checking one, and deriving others that are the same on every platform and release."""

import numpy as np

from .arrays import Seeds, whole_number
from .engine import batch
from .engine.chance import derive_seed
from .engine.constants import DRAWN_SEED_BIT

__all__ = ["DRAWN_SEED_BIT", "derive_seed", "draw_seed", "drawn_seeds", "seed_number"]


def seed_number(seed: object) -> int:
    """A checked seed, or a fresh one for None."""
    if seed is None:
        return int(np.random.default_rng().integers(2**63))
    return whole_number(seed, "a seed", 0, 2**64 - 1) % 2**63


def draw_seed(random: np.random.Generator) -> int:
    """A seed for a deal or a match to train on: never one of the arena's."""
    return int(random.integers(2**63)) | DRAWN_SEED_BIT


def drawn_seeds(seed: int, count: int) -> Seeds:
    """As many of those as are wanted, from one seed."""
    seeds = np.empty(count, np.int64)
    batch.draw_seeds(seed, seeds)
    return seeds
