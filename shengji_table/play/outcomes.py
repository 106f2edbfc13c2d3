"""How finished deals came out, for the summary and the score sheet."""

import dataclasses

from shengji_env import Game, Match
from shengji_env.arrays import JsonObject
from shengji_env.game.result import Result


def has_won(seat: int, result: Result) -> bool:
    return (seat in result.dealer_side) == result.dealer_won


def levels_for(seat: int, result: Result) -> int:
    """The levels that the seat's side gained, or minus those that the other side did."""
    return max(result.level_gains) * (1 if has_won(seat, result) else -1)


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
