"""Ready-made network inputs: the situation, each legal action, and the all-seeing state."""

from .extraction import (
    CriticFeatures,
    Features,
    Legal,
    action_features,
    critic_features,
    legal_actions,
    match_features,
)
from .layout import (
    ACTION_FEATURES,
    DEAL_FEATURES,
    FEATURES_VERSION,
    MATCH_FEATURES,
    SEAT_FEATURES,
    SITUATION_FEATURES,
)

__all__ = [
    "ACTION_FEATURES",
    "DEAL_FEATURES",
    "FEATURES_VERSION",
    "MATCH_FEATURES",
    "SEAT_FEATURES",
    "SITUATION_FEATURES",
    "CriticFeatures",
    "Features",
    "Legal",
    "action_features",
    "critic_features",
    "legal_actions",
    "match_features",
]
