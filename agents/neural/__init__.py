"""The networks in PyTorch: for learning, and for those that users write."""

from .decisions import DecisionDataset
from .loading import load_model
from .saving import save_model
from .user_networks import CriticTensors, FeatureTensors, Labels

__all__ = [
    "CriticTensors",
    "DecisionDataset",
    "FeatureTensors",
    "Labels",
    "load_model",
    "save_model",
]
