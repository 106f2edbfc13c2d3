"""How finished deals came out, for the summary and the score sheet."""

import dataclasses

from shengji_env import Game, Match
from shengji_env.arrays import JsonObject


def outcome(game: Game) -> JsonObject | None:
    if not (result := game.result):
        return None
    view = game.view(0)
    return dataclasses.asdict(result) | {
        "level": view.level,
        "trump": view.trump,
        "dealer": view.dealer,
        "burier": view.burier,
        "buried_calls": [call._asdict() for call in view.calls if call.gone < call.copy],
        "levels_before": view.levels,
        "levels_after": Match(0, opening=game).levels,
        "bottom": game.bottom,
        "bottom_points": sum(map(view.points_of, game.bottom)),
        "last_winner": game.seat,
    }
