"""Players for shengji_env, and the arena that compares them."""

import importlib
from types import ModuleType
from typing import TYPE_CHECKING

from .names import NAMES
from .players.search.player import SearchAgent
from .registry import load

if TYPE_CHECKING:
    from . import arena, dataset, review

__all__ = ["NAMES", "SearchAgent", "arena", "dataset", "load", "review"]


def __getattr__(name: str) -> ModuleType:
    """These load on first use, so that a program that only plays starts sooner."""
    if name in ("arena", "dataset", "review"):
        return importlib.import_module(f".{name}", __name__)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
