"""The networks, the model file, and a model as a player. Only this folder needs PyTorch."""

from .decisions import DecisionDataset
from .saving import save_model
from .user_networks import CriticTensors, FeatureTensors, Labels

__all__ = ["CriticTensors", "DecisionDataset", "FeatureTensors", "Labels", "save_model"]

from pathlib import Path

PRETRAINED = Path(__file__).parents[1] / "pretrained.safetensors"
