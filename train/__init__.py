"""Self-play training: `python -m train.selfplay`, or `train.run(...)` from Python."""

from .api import run
from .learning.rewards import Outcome

__all__ = ["Outcome", "run"]
