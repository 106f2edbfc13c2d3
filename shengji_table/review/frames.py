"""A deal move by move, with all hands open."""

from shengji_env import Game
from shengji_env.arrays import JsonObject
from shengji_env.game.choices import is_forced

from ..play import log, stages
from ..play.scene import scene


def positions(played: Game) -> list[Game]:
    """Before each move, and after the last."""
    games = [played.rewound(0)]
    for move in played.moves:
        games.append(games[-1].copy())
        for action in move.actions:
            games[-1].step(action)
    return games


def replayed(played: Game, seat: int, first: int = 0) -> JsonObject:
    """Draw a frame before each move from `first` on, but for other seats' passes, and one at the end.

    From the move `settled` on, nobody had a choice.
    """
    games, moves, events = positions(played), played.moves, played.events
    frames = [
        {
            "move": number,
            "told": sum(event.move <= number for event in events),
            "scene": scene(game, stages.reached(game), seat, open_hands=True),
        }
        for number, game in enumerate(games)
        if number >= first
        if number == len(moves) or moves[number].seat == seat or moves[number].text != "pass"
    ]
    settled = len(moves)
    while played.result and settled and is_forced(games[settled - 1]):
        settled -= 1
    return {"frames": frames, "log": log.entries(events, played.view(seat)), "settled": settled}
