"""The benchmark behind every strength figure: see docs/agents.md for the protocol."""

from .contest import Contest, deal_seed
from .heats import BotFailure
from .running import compare, run
from .tables import interval_text

__all__ = ["BotFailure", "Contest", "compare", "deal_seed", "interval_text", "run"]
