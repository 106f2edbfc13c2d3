"""Self-play training: `python -m train.selfplay`, or `train.run(...)` from Python."""

import importlib
import importlib.util
from typing import TYPE_CHECKING

if not importlib.util.find_spec("torch"):
    raise ModuleNotFoundError(
        "training needs PyTorch and more that the light install leaves out: run `pip install .`"
    )

from .api import run
from .collecting.rewards import Outcome

if TYPE_CHECKING:
    from .collecting.collector import Collector
    from .collecting.experience import Minibatch
    from .optimizing.soap import SOAP

__all__ = ["SOAP", "Collector", "Minibatch", "Outcome", "run"]

_LATE = {
    "Collector": ".collecting.collector",
    "Minibatch": ".collecting.experience",
    "SOAP": ".optimizing.soap",
}


def __getattr__(name: str) -> type:
    """These load PyTorch, which a run puts off until it knows its threads."""
    if name in _LATE:
        return getattr(importlib.import_module(_LATE[name], __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
