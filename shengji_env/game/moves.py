"""A deal's moves, read from its log."""

from typing import NamedTuple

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


def unfinished_picks(deal: RawDeal) -> list[int]:
    start = _start_of(deal, deal.log["moves_kept"])
    return list(deal.log["actions"][start : deal.log["picks_kept"]].tobytes())
