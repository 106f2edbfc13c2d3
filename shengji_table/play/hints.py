"""What Hint suggests."""

from agents.players.search import advice
from shengji_env import Game
from shengji_env.arrays import JsonObject

from . import guide
from .bots import Bots


def hint(bots: Bots, game: Game, guided: bool) -> JsonObject:
    """Return the model's likeliest moves, or in the guided deal, one move with its reasons."""
    if guided and game.phase != "bid":
        move = bots.playing_for(guide.TEACHER).move(game)
        reasons = guide.reasons_for(game, move)
        return {"best": [{"move": move, "probability": 1}], "reasons": reasons}
    moves = advice.best_moves(bots.model_at(game.rules), game)
    listed = [{"move": each.move, "probability": each.probability} for each in moves]
    return {"best": listed, "reasons": []}
