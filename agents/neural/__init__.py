"""The networks in PyTorch: for learning, and for those that users write."""

from .decisions import DecisionDataset
from .saving import save_model
from .user_networks import CriticTensors, FeatureTensors, Labels

__all__ = ["CriticTensors", "DecisionDataset", "FeatureTensors", "Labels", "save_model"]
