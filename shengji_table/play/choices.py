"""What the page offers, dims and preselects."""

from collections import Counter

from shengji_env import PASS, Game, action_text, split_action
from shengji_env.arrays import JsonObject
from shengji_env.game.choices import playable_and_forced

from . import stages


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
