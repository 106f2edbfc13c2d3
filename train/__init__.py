"""Self-play training: `python -m train.selfplay`, or `train.run(...)` from Python."""

import importlib.util

if not importlib.util.find_spec("torch"):
    raise ModuleNotFoundError(
        "training needs PyTorch and more that the light install leaves out: run `pip install .`"
    )

from .api import run
from .learning.rewards import Outcome

__all__ = ["Outcome", "run"]
