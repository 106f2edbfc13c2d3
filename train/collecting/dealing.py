"""New deals: single ones, or the next of some matches."""

import numpy as np

from shengji_env import SEATS, Positions, Rules
from shengji_env.arrays import Integers, Seats, Seeds
from shengji_env.seeds import DRAWN_SEED_BIT

from .kernels.dealing import DRAWN, LOG, STATE, start_deals


def dealt(
    seeds: Seeds,
    rules: Rules,
    standing: tuple[Integers, Seats] | None = None,
    logged: bool = False,
) -> Positions:
    """`standing` has each deal's six levels, and its dealer or -1. Without it, the seeds draw both."""
    count = len(seeds)
    levels, dealers = standing or (np.zeros((count, SEATS)), np.full(count, DRAWN))
    positions = Positions(np.zeros(count, STATE), np.zeros(count, LOG) if logged else None)
    positions.states["table"]["rules"] = rules.encode()
    setting = (np.ascontiguousarray(each, np.int64) for each in (levels, dealers))
    start_deals(*positions.memory, seeds | DRAWN_SEED_BIT, *setting)  # never the arena's deals
    return positions
