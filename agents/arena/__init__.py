"""The benchmark behind every strength figure: see docs/arena.md for the protocol."""

from .calls import compare, play, round_robin
from .contest import Contest, deal_seed
from .estimate import interval
from .running import run
from .shards import BotFailure
from .tables import interval_text

__all__ = [
    "BotFailure",
    "Contest",
    "compare",
    "deal_seed",
    "interval",
    "interval_text",
    "play",
    "round_robin",
    "run",
]
