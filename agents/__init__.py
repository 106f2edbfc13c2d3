"""Players for shengji_env, and the arena that compares them."""

from .registry import NAMES, load
from .search.player import SearchAgent

__all__ = ["NAMES", "SearchAgent", "load"]
