"""Importing this registers the game with OpenSpiel, as `python_shengji` and `python_shengji_classic`."""

from .game import ShengjiGame, ShengjiState, register

__all__ = ["ShengjiGame", "ShengjiState"]

register()
