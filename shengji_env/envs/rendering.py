"""The environments' render modes."""

import gymnasium

from ..game.game import Game
from ..game.rendering import render_game

RENDER_MODES = ["ansi", "human"]


class UnknownRenderMode(ValueError, TypeError):
    """Also a TypeError, on which Stable-Baselines3 tries again without its "rgb_array"."""


def checked_render_mode(mode: str | None) -> str | None:
    if mode is not None and mode not in RENDER_MODES:
        raise UnknownRenderMode(f"render_mode must be None or one of {RENDER_MODES}, not {mode!r}")
    return mode


def render(game: Game, mode: str | None, seat: int | None = None) -> str | None:
    if mode is None:
        gymnasium.logger.warn("render() shows nothing without a render_mode")
        return None
    text = render_game(game, seat)
    if mode == "ansi":
        return text
    print(text, end="\n\n")
    return None
