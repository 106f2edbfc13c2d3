"""The benchmark behind every strength figure: see docs/arena.md for the protocol."""

from .contest import Contest, deal_seed
from .running import compare, run
from .shards import BotFailure
from .tables import interval_text

__all__ = ["BotFailure", "Contest", "compare", "deal_seed", "interval_text", "run"]
