"""The observation's layout: one table of named blocks, which also generates its doc page."""

import itertools
import math
from typing import Annotated, Any, NamedTuple

import numpy as np
from numba import from_dtype
from numpy.typing import NDArray

from ..jit.compiling import array_of
from .constants import (
    CALLS,
    CARDS,
    DECK_POINTS,
    DECK_SIZE,
    DECKS,
    LONGEST_SUIT,
    NO_TRUMP,
    PHASES,
    POINT_UNIT,
    RANKS,
    SEATS,
    SMALLEST_BOTTOM,
    STRAINS,
    SUITS,
)
from .house_rules import CODE_BYTES, HIGHEST_CODE, SIZES, sizes_for
from .state import OWED

OBSERVATION_VERSION = 0

_MOST_CARDS = DECK_SIZE // SEATS
_POINT_UNITS = DECKS * DECK_POINTS // POINT_UNIT


class Block(NamedTuple):
    """A run of bytes, each from 0 to `high` at the default table. A shape of () is one byte."""

    name: str
    shape: tuple[int, ...]
    high: int
    meaning: str

    @property
    def size(self) -> int:
        return math.prod(self.shape)


# fmt: off
BLOCKS = (
    Block("seat", (SEATS,), 1, "the observer's own seat number, one-hot; all other seats are relative"),
    Block("phase", (PHASES,), 1, "bid, bury, swap, call, play or over, one-hot"),
    Block("turn", (), 2, "0: not this seat's turn; 1: its turn; 2: its turn, just after a packet"),
    Block("rules", (CODE_BYTES,), HIGHEST_CODE, "the house rules, which `Rules.decode` reads: the packet; swaps, plus 2 without suit_order, 4 with defend_last_level and 8 with overturn_own; throws, plus 2 for each missing seat and 6 for each missing deck; calls (0: side suits only; 1: any card; 2: none, for fixed teams); free_trump_bombs; linear multiplier; last level (0 is the 2)"),
    Block("level", (RANKS,), 1, "the deal's level, one-hot"),
    Block("levels", (SEATS,), RANKS - 1, "each seat's level (0 is the 2)"),
    Block("trump", (NO_TRUMP + 1,), 1, "D, C, H, S or no-trump, one-hot; no-trump until there is a bid"),
    Block("dealer", (SEATS,), 1, "one-hot; all 0 until the contest ends"),
    Block("first", (SEATS,), 1, "who got the first packet, one-hot"),
    Block("round_end", (SEATS,), 1, "the last seat with a chance in this round of bids or swaps, one-hot"),
    Block("bidder", (SEATS,), 1, "who holds the standing bid, one-hot"),
    Block("bid", (STRAINS,), DECKS, "the standing bid's copies, under D, C, H, S, LJ or BJ"),
    Block("bids", (SEATS, STRAINS), DECKS, "the most copies that each seat has bid, by strain"),
    Block("burier", (SEATS,), 1, "who is burying or buried last, one-hot"),
    Block("has_buried", (SEATS,), 1, "who has buried"),
    Block("takers", (SEATS,), 1, "who has taken the bottom since the observer first buried"),
    Block("bottom_size", (), SMALLEST_BOTTOM, "cards in the bottom; fewer than usual only in a set position"),
    Block("hand_size", (), _MOST_CARDS, "cards in every hand when this trick began; a whole hand before the play"),
    Block("called_gone", (CALLS,), DECKS, "copies played of each called card"),
    Block("dealer_side", (SEATS,), 1, "the dealer and the known friends"),
    Block("points", (SEATS,), _POINT_UNITS, "points taken in tricks, divided by 5"),
    Block("fed", (SEATS, SEATS), _POINT_UNITS, "points that each seat played into each seat's won tricks, divided by 5"),
    Block("multiplier", (), 64, "the bottom's multiplier, once the deal is over"),
    Block("leader", (SEATS,), 1, "who leads this trick, one-hot"),
    Block("winner", (SEATS,), 1, "who is winning this trick, one-hot"),
    Block("owed", (OWED.itemsize,), LONGEST_SUIT, "the follow in progress: the width owed next (0 in the fill), the groups left in the owed tractor, the strength that it goes on with, the lead's unit being answered, that unit's unanswered groups, and the other unanswered groups of width 1 to 4"),
    Block("void", (SEATS, SUITS), 1, "proven voids: four side suits in card order, then trumps"),
    Block("no_pair", (SEATS, SUITS), 1, "proven to hold no exact pair in the suit, among cards that the seat has never played"),
    Block("flipped", (CARDS,), 1, "the bottom card that set the trump, if nobody bid"),
    Block("calls", (CALLS, CARDS), DECKS, "each call's copy number, at its card; the dealer sees its first call while it makes the second"),
    Block("hand", (CARDS,), DECKS, "the hand, less the picks"),
    Block("picks", (CARDS,), DECKS, "the picks of the unfinished move"),
    Block("bottom", (CARDS,), DECKS, "the bottom, if the observer buried last or the deal is over"),
    Block("passed_on", (CARDS,), DECKS, "what the observer buried earlier, and has not had back"),
    Block("played", (SEATS, CARDS), DECKS, "each seat's played cards, this trick included"),
    Block("trick", (SEATS, CARDS), DECKS, "each seat's play in this trick"),
    Block("shown", (SEATS, CARDS), DECKS, "cards shown in bids and failed throws that are certainly still in that hand"),
)

# The all-seeing state is the observation of the seat to move, followed by these.
HIDDEN_BLOCKS = (
    Block("hands", (SEATS, CARDS), DECKS, "every hand, less the picks"),
    Block("true_bottom", (CARDS,), DECKS, "the bottom; empty while cards are dealt or buried"),
)
# fmt: on


def _record(blocks: tuple[Block, ...]) -> np.dtype[np.void]:
    return np.dtype([(block.name, "i1", block.shape) for block in blocks])


def _upper_bounds(seats: int, decks: int) -> NDArray[np.int8]:
    """Of the all-seeing state at such a table. A seat or a call that it lacks is all zeros."""
    sizes, points, parts = sizes_for(seats, decks), decks * DECK_POINTS // POINT_UNIT, []
    highs = {"points": points, "fed": points, "hand_size": decks * CARDS // seats}
    highs["bottom_size"] = sizes["bottom_size"]
    for name, shape, high, _ in BLOCKS + HIDDEN_BLOCKS:
        part = np.full(shape, highs.get(name, decks if high == DECKS else high), np.int8)
        if name in ("calls", "called_gone"):
            part[sizes["calls"] :] = 0
        elif shape[:1] == (SEATS,) and name not in ("phase", "bid"):
            part[seats:] = 0
        if name == "fed":
            part[:, seats:] = 0
        parts.append(part.ravel())
    return np.concatenate(parts)


BOUNDS = np.stack([_upper_bounds(*each) for each in SIZES])  # by `table_size`
OBSERVATION = _record(BLOCKS)
ALL_SEEING = np.dtype([("observation", OBSERVATION), *_record(HIDDEN_BLOCKS).descr])
OBSERVATION_SIZE = OBSERVATION.itemsize
STATE_SIZE = ALL_SEEING.itemsize
_ENDS = itertools.accumulate(block.size for block in BLOCKS + HIDDEN_BLOCKS)
SPANS = {
    block.name: slice(end - block.size, end)
    for block, end in zip(BLOCKS + HIDDEN_BLOCKS, _ENDS, strict=True)
}

ObservationRecord = Annotated[Any, from_dtype(OBSERVATION)]
ObservationRecords = Annotated[Any, array_of(OBSERVATION)]
AllSeeing = Annotated[Any, from_dtype(ALL_SEEING)]
AllSeeingRows = Annotated[Any, array_of(ALL_SEEING)]
