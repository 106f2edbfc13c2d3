"""A deal move by move, with all hands open and the model's opinion of one seat's moves."""

from agents.neural.player import NeuralAgent
from agents.search import advice
from shengji_env import Game
from shengji_env.arrays import JsonObject

from .scene import announcements, scene

_MARKED = 3
_NOTABLE_COST = 0.02


def _verdict(advisor: NeuralAgent, game: Game, text: str, actions: tuple[int, ...]) -> JsonObject:
    best = advice.best_moves(advisor, game)
    agrees = advice.canonical(text) == best[0].move
    return {
        "move": text,
        "best": [{"move": each.move, "probability": each.probability} for each in best],
        "agrees": agrees,
        "cost": 0.0 if agrees else advice.move_cost(advisor, game, actions, best[0].actions),
        "costly": False,
    }


def review(advisor: NeuralAgent, played: Game, seat: int) -> JsonObject:
    """A verdict's `frame` is the position from which its move was made."""
    game, frames, verdicts = played.rewound(0), [], []
    events: list[JsonObject] = []

    def add_frame() -> None:
        value = advice.expected_rewards(advisor, game)[seat]
        frames.append(scene(game, seat, open_hands=True) | {"events": events, "value": value})

    for move in played.moves:
        if move.seat == seat or move.text != "pass":
            add_frame()
            events = []
        if move.seat == seat:
            verdicts.append(
                _verdict(advisor, game, move.text, move.actions) | {"frame": len(frames) - 1}
            )
        before = game.view(seat)
        for action in move.actions:
            game.step(action)
        events = events + announcements(before, game)
    add_frame()
    for verdict in sorted(verdicts, key=lambda each: -each["cost"])[:_MARKED]:
        verdict["costly"] = verdict["cost"] >= _NOTABLE_COST
    return {"frames": frames, "verdicts": verdicts}
