"""New deals: single ones, or the next of some matches."""

from collections.abc import Sequence

import numpy as np

from shengji_env import SEATS, Positions, Rules
from shengji_env.arrays import Floats, Integers, Records, Seats, Seeds
from shengji_env.seeds import DRAWN_SEED_BIT

from .kernels.dealing import DRAWN, LOG, STATE, start_deals


def dealt(
    seeds: Seeds,
    rules: Rules | Records,
    standing: tuple[Integers, Seats] | None = None,
    logged: bool = False,
) -> Positions:
    """`standing` has each deal's levels, and its dealer or -1. Without it, the seeds draw both.

    The rules may be one for each deal, in the engine's form.
    """
    count = len(seeds)
    levels, dealers = standing or (np.zeros((count, SEATS)), np.full(count, DRAWN))
    positions = Positions(np.zeros(count, STATE), np.zeros(count, LOG) if logged else None)
    positions.states["table"]["rules"] = rules.record if isinstance(rules, Rules) else rules
    seats = positions.table_seats  # a resumed match may have moved to another table
    dealers = np.where(dealers < 0, dealers, dealers % seats)
    setting = (np.ascontiguousarray(each, np.int64) for each in (levels, dealers))
    start_deals(*positions.memory, seeds | DRAWN_SEED_BIT, *setting)  # never the arena's deals
    return positions


def rules_in_turn(tables: Sequence[Rules], deals: int, first: int = 0) -> Records:
    """Share some deals out among these tables."""
    return np.array([each.record for each in tables])[(first + np.arange(deals)) % len(tables)]


def drawn_rules(tables: Sequence[Rules], draws: Floats) -> Records:
    """Return a table for each number from 0 to 1, by its last digits: the first choose an opponent."""
    return rules_in_turn(tables, len(tables))[(draws * 2**52).astype(np.int64) % len(tables)]
