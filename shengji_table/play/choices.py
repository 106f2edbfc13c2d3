"""What the page offers, dims and preselects."""

from collections import Counter

from shengji_env import PASS, Game, IllegalMove, action_text, split_action
from shengji_env.arrays import JsonObject
from shengji_env.game.choices import playable_and_forced

from ..base import Refused
from . import stages

_WIDTH_OWED = {"follow_pair": 2, "follow_triple": 3, "follow_bomb": 4}


def options(game: Game) -> JsonObject:
    """What the seat to move may do."""
    actions = game.legal_actions()
    if game.phase in stages.BIDDING:
        return {"bids": [action_text(each, game.phase) for each in actions if each != PASS]}
    if game.phase == "call":
        return {"callable": list(dict.fromkeys(split_action(each)[0] for each in actions))}
    playable, forced = playable_and_forced(game)
    return {"playable": playable, "forced": forced}


def early_bids(seat: int, game: Game, stage: int) -> JsonObject | None:
    """Return the bids that the seat could make in the next lap, with the cards that it has now."""
    chance = stages.chance_in_next_lap(seat, game, stage)
    held = Counter(stages.view_at(game, stage, seat).hand)
    later = options(chance)["bids"] if chance else []
    bids = [bid for bid in later if Counter(bid.split()) <= held]
    return {"bids": bids} if bids else None


def refusal(move: str, error: IllegalMove) -> Refused:
    """Return the engine's reason for the page. A move that has one pair, and owes two, is told so."""
    owed, widths = _WIDTH_OWED.get(error.reason), Counter(move.split()).values()
    code = error.reason + "_more" * (owed is not None and max(widths) >= owed)
    return Refused(code, cards=error.cards, count=error.count, detail=error.detail)
