"""What the page offers, dims and preselects."""

from shengji_env import PASS, Game, action_text, split_action
from shengji_env.arrays import JsonObject
from shengji_env.game.choices import playable_and_forced

from .stages import BIDDING


def options(game: Game) -> JsonObject:
    """What the seat to move may do."""
    actions = game.legal_actions()
    if game.phase in BIDDING:
        return {"bids": [action_text(each, game.phase) for each in actions if each != PASS]}
    if game.phase == "call":
        return {"callable": list(dict.fromkeys(split_action(each)[0] for each in actions))}
    playable, forced = playable_and_forced(game)
    return {"playable": playable, "forced": forced}
