"""The actor plays many deals at once, for training, forks, search and the review.

deals ─▶ advance ─▶ input buffers ─▶ any network ─▶ logits ─▶ commit ─▶ deals
"""

from .actor import Actor, Keep, Played, Until
from .buffers import Batch
from .players import AgentPlayer, NetworkPlayer, Player, RulePlayer
from .rests import Rests, values_ahead

__all__ = [
    "Actor",
    "AgentPlayer",
    "Batch",
    "Keep",
    "NetworkPlayer",
    "Played",
    "Player",
    "Rests",
    "RulePlayer",
    "Until",
    "values_ahead",
]
