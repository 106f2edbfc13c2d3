"""The records that the actor's kernels share with Python."""

from typing import Annotated, Any

import numpy as np
from numba import from_dtype

from shengji_env.engine.chance import derive_seed
from shengji_env.engine.constants import PHASES, SEATS
from shengji_env.jit.compiling import array_of, inlined

ASKED, HEURISTIC, BASELINE = range(3)  # how a player picks: Python is asked, or by those rules
READY, STOPPED = -1, -2  # in `waits_for`, where a deal waits for no player

# `by_phase` is the player who really has its seats: itself, or a stand-in.
PLAYER = np.dtype(
    [("rule", "i8"), ("temperature", "f8"), ("waiting", "i8"), ("by_phase", "i8", PHASES)]
)

# What goes with each deal in progress.
LANE = np.dtype(
    [
        ("stream", "i8", (1,)),
        ("deal", "i4"),
        ("choices", "i2"),  # picks so far that were not forced
        ("rests", "i2"),  # noted so far
        ("waits_for", "i2"),
        ("pick", "i2"),  # chosen, and still to be made
        ("players", "i2", SEATS),
        ("until_seat", "i2"),
        ("until_cards", "i2"),
        ("until_rests", "i2"),
    ],
    align=True,
)

# A pick that a player is asked for. Its options are `count` actions of the batch, from `first`.
DECISION = np.dtype(
    [
        ("seed", "i8"),
        ("lane", "i8"),
        ("deal", "i8"),
        ("seat", "i8"),
        ("order", "i8"),  # among the deal's picks that were not forced
        ("rests", "i8"),  # noted before it
        ("first", "i8"),
        ("count", "i8"),
        ("choice", "i8"),  # among its options
    ]
)

# A deal at rest: the `order`th that was noted of it.
REST = np.dtype([("deal", "i8"), ("order", "i8"), ("seat", "i8"), ("seats", "i8"), ("phase", "i8")])

Player = Annotated[Any, from_dtype(PLAYER)]
Players = Annotated[Any, array_of(PLAYER)]
Lane = Annotated[Any, from_dtype(LANE)]
Lanes = Annotated[Any, array_of(LANE)]
Decision = Annotated[Any, from_dtype(DECISION)]
Decisions = Annotated[Any, array_of(DECISION)]
RestRecords = Annotated[Any, array_of(REST)]


@inlined
def stream_of(decision: Decision) -> int:
    """Return the seed of random numbers for a decision, unrelated to those that chose its pick."""
    return derive_seed(decision.seed, 1)
