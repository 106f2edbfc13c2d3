"""The actor plays many deals at once, for training, forks, search and the review.

deals ─▶ advance ─▶ input buffers ─▶ any network ─▶ logits ─▶ commit ─▶ deals
"""

from .actor import Actor, Played, Tries, Until
from .buffers import Batch
from .players import AgentPlayer, NetworkPlayer, Player, RulePlayer
from .rests import Rests
from .work import Keep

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
    "Tries",
    "Until",
]
