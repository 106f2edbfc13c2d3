"""Whole deals that a seat could not tell from the real one."""

from collections.abc import Mapping

import numpy as np

from ..arrays import ArrayLike, whole_number
from ..engine.state import STATE
from ..game.positions import Positions
from ..observation import read_view
from ..seeds import seed_number
from .sampling import sample_states

MOST_SAMPLES = 2**20  # each takes 3 KB


def sample_positions(
    observation: Mapping[str, object] | ArrayLike, count: int, seed: int | None = 0
) -> Positions:
    """Up to `count` deals that agree with the observation of the seat to move.

    There are fewer only where its proven voids leave the hidden cards almost no place to be.
    """
    tables, owns = read_view(observation)
    if not owns["turn"][0]:
        raise ValueError("only the view of the seat to move can be played on from")
    states = np.zeros(whole_number(count, "count", 0, MOST_SAMPLES), STATE)
    return Positions(states[: sample_states(tables, owns, seed_number(seed), states)])
