"""The environments' render modes. Each shows what one seat knows."""

import gymnasium
import numpy as np
from numpy.typing import NDArray

from ..game.display.text import scene_text
from ..game.game import Game

Frame = str | NDArray[np.uint8] | None

RENDER_MODES = ["ansi", "human", "rgb_array"]
RENDER_METADATA = {"render_modes": RENDER_MODES, "render_fps": 2}


def checked_render_mode(mode: str | None) -> str | None:
    if mode is not None and mode not in RENDER_MODES:
        raise ValueError(f"render_mode must be None or one of {RENDER_MODES}, not {mode!r}")
    return mode


def render(game: Game, mode: str | None, seat: int | None = None) -> Frame:
    """By default, for the seat to move."""
    seat = game.seat if seat is None else seat
    if mode == "rgb_array":
        return np.array(game.picture(seat))
    if mode == "ansi":
        return scene_text(game.scene(seat))
    if mode == "human":
        print(scene_text(game.scene(seat)), end="\n\n")
    else:
        gymnasium.logger.warn("render() shows nothing without a render_mode")
    return None
