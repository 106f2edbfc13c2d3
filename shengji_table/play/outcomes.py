"""How finished deals came out, for the summary, the score sheet and the record."""

import dataclasses

from shengji_env import Game
from shengji_env.arrays import JsonObject
from shengji_env.game.notation import RANK_NAMES


def climbs(game: Game) -> list[int]:
    """Return how far each seat's level rose. The last level can cut a deal's gain short."""
    before = game.view(0).levels
    after = game.result.levels if game.result else before
    return [
        RANK_NAMES.index(new) - RANK_NAMES.index(old)
        for old, new in zip(before, after, strict=True)
    ]


def levels_climbed(game: Game, seat: int) -> int:
    """Return a winner's own climb, or for a loser, minus the longest among the winners."""
    climbed = climbs(game)
    return climbed[seat] if game.result and game.result.has_won(seat) else -max(climbed)


def outcome(game: Game) -> JsonObject | None:
    """Describe a finished deal. Its `points` are from tricks alone: the bottom is shown apart."""
    if not (result := game.result):
        return None
    view = game.view(0)
    return dataclasses.asdict(result) | {
        "points": view.points,
        "level": view.level,
        "trump": view.trump,
        "dealer": view.dealer,
        "burier": view.burier,
        "fixed_teams": game.rules.teams == "fixed",
        "buried_calls": [call._asdict() for call in view.calls if call.gone < call.copy],
        "levels_before": view.levels,
        "levels_after": result.levels,
        "climbs": climbs(game),
        "bottom": game.bottom,
        "bottom_points": sum(map(view.points_of, game.bottom)),
        "last_winner": game.seat,
    }
