"""A deal's moves, read from its log."""

from typing import NamedTuple

import numpy as np

from ..engine.cards import ACTION_AT
from ..engine.constants import DECKS
from .actions import move_text
from .notation import PHASE_NAMES
from .raw_deal import RawDeal


class Move(NamedTuple):
    seat: int
    phase: str
    text: str  # as it was tried: all of a failed throw
    actions: tuple[int, ...]


def _start_of(deal: RawDeal, move: int) -> int:
    return int(deal.log["made"][move - 1]["end"]) if move else 0


def finished_moves(deal: RawDeal, first: int) -> tuple[Move, ...]:
    log, level, start, moves = deal.log, int(deal.table["level"]), _start_of(deal, first), []
    actions = log["actions"].tobytes()
    for end, seat, phase, trump in log["made"][first : log["moves_kept"]].tolist():
        picks, name, start = tuple(actions[start:end]), PHASE_NAMES[phase], end
        moves.append(Move(seat, name, move_text(picks, name, (level, trump)), picks))
    return tuple(moves)


def picks_held(deal: RawDeal) -> list[int]:
    """Read the unfinished move's picks off the state, which does not know their order."""
    own, picked = deal.own, deal.own["picks"].copy()
    if deal.phase == "call":
        picked[own["first_call_slot"]] = own["first_call_copy"]
    slots = np.flatnonzero(picked)
    return list(ACTION_AT[deal.order][DECKS * slots + picked[slots] - 1].tolist())


def log_picks_held(deal: RawDeal) -> None:
    """Give a log that begins within a move that move's picks, so that it is told whole."""
    if not deal.log["picks_kept"]:
        picks = picks_held(deal)
        deal.log["actions"][: len(picks)], deal.log["picks_kept"] = picks, len(picks)


def unfinished_picks(deal: RawDeal) -> list[int]:
    start = _start_of(deal, deal.log["moves_kept"])
    return list(deal.log["actions"][start : deal.log["picks_kept"]].tobytes())
