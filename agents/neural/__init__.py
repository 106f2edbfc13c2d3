"""The networks, the model file, and a model as a player. Only this folder needs PyTorch."""

import importlib
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .decisions import DecisionDataset
    from .saving import save_model
    from .user_networks import CriticTensors, FeatureTensors, Labels

__all__ = [
    "PRETRAINED",
    "CriticTensors",
    "DecisionDataset",
    "FeatureTensors",
    "Labels",
    "save_model",
]

PRETRAINED = Path(__file__).parents[1] / "pretrained.safetensors"

_HOMES = {"DecisionDataset": "decisions", "save_model": "saving"}
_HOMES |= dict.fromkeys(("CriticTensors", "FeatureTensors", "Labels"), "user_networks")


def __getattr__(name: str) -> object:
    """These load on first use, so that players start without PyTorch."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f".{_HOMES[name]}", __name__), name)
