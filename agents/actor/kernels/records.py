"""The records that the actor's kernels share with Python."""

from typing import Annotated, Any

import numpy as np
from numba import from_dtype

from shengji_env.engine.chance import derive_seed
from shengji_env.engine.constants import PHASES, SEATS
from shengji_env.jit.compiling import array_of, inlined

ASKED, HEURISTIC, BASELINE = range(3)  # how a player picks: Python is asked, or by those rules
# In `waits_for`, where a deal waits for no player: it can go on, has stopped, or is in a batch.
READY, STOPPED, IN_BATCH = -1, -2, -3

PLAYER = np.dtype(
    [
        ("rule", "i8"),
        ("temperature", "f8"),
        ("repeats", "i8"),  # its best pick depends on its seat's view alone
        ("waiting", "i8"),
        ("by_phase", "i8", PHASES),  # who really has its seats: itself, or a stand-in
    ]
)

# What goes with each deal in progress. A *lane* plays one deal after another.
LANE = np.dtype(
    [
        ("stream", "i8", (1,)),
        ("view_hash", "i8"),  # of what the waiting seat sees, or 0 if its pick is not recalled
        ("deal", "i4"),
        ("origin", "i4"),  # the position that it is a copy of
        ("family", "i4"),  # its row of the best picks
        ("choices", "i2"),  # picks so far that were not forced
        ("rests", "i2"),  # noted so far
        ("waits_for", "i2"),
        ("options", "i2"),  # of the pick that it waits for
        ("pick", "i2"),  # chosen, and still to be made
        ("players", "i2", SEATS),
        ("until_seat", "i2"),
        ("until_cards", "i2"),
        ("until_rests", "i2"),
        ("in_play", "?"),
        ("recalls_loosely", "?"),
    ],
    align=True,
)

# One thread's share of the lanes and of the deals, and how far it has come.
STRETCH = np.dtype(
    [
        ("first_lane", "i8"),
        ("stop_lane", "i8"),
        ("next_deal", "i8"),
        ("stop_deal", "i8"),
        ("noted", "i8"),  # rests in its buffer
        ("next_end", "i8"),  # the row for the next finished deal, if only those are kept; or -1
    ]
)

# A pick that a player is asked for. Its options are `count` actions of the batch, from `first`.
DECISION = np.dtype(
    [
        ("seed", "i8"),
        ("view_hash", "i8"),  # its lane's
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
REST = np.dtype([(name, "i8") for name in ("deal", "order", "seat", "seats", "phase")])

Player = Annotated[Any, from_dtype(PLAYER)]
Players = Annotated[Any, array_of(PLAYER)]
Lane = Annotated[Any, from_dtype(LANE)]
Lanes = Annotated[Any, array_of(LANE)]
OneStretch = Annotated[Any, array_of(STRETCH)]
Decision = Annotated[Any, from_dtype(DECISION)]
Decisions = Annotated[Any, array_of(DECISION)]
RestRecords = Annotated[Any, array_of(REST)]


@inlined
def stream_of(decision: Decision) -> int:
    """Return the seed of random numbers for a decision, unrelated to those that chose its pick."""
    return derive_seed(decision.seed, 1)
