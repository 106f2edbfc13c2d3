"""A tiny update before the real ones: it finds mistakes, and loads the kernels off the clock."""

import contextlib
import copy
import re
import traceback
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch

from agents.neural.model import Model

from ..config import Config
from ..learning.learner import Learner
from ..learning.optimizer import Diverged
from ..learning.stopwatch import Stopwatch
from ..ranks import RankLost, Ranks

# Two deals end at different times, so a network meets batches of one, two and many.
_REHEARSAL = {"deals": 2, "minibatch": 1024, "mixed_share": 0.0, "learning_rate": 1e-9}


@contextlib.contextmanager
def users_code_blamed(config: Config) -> Iterator[None]:
    """An exception in the user's code becomes one line, which says where it was."""
    try:
        yield
    except (RankLost, Diverged):
        raise
    except Exception as error:
        packages = {re.split("[.:]", name)[0] for name in config.code}
        places = [
            f" at {Path(frame.f_code.co_filename).name}:{line}"
            for frame, line in traceback.walk_tb(error.__traceback__)
            if frame.f_globals.get("__name__", "").partition(".")[0] in packages
        ]
        if not packages or (isinstance(error, ValueError) and not places):
            raise
        place = places[-1] if places else ""
        raise ValueError(
            f"training with {', '.join(config.code)} raised {type(error).__name__}{place}: {error}"
        ) from error


def rehearse(config: Config, model: Model, device: torch.device) -> None:
    """On a copy of the model."""
    ranks, random = Ranks(), np.random.default_rng(config.seed)
    ranks.device, small = device, config.model_copy(update=_REHEARSAL)
    try:
        with users_code_blamed(config):
            learner = Learner(small, copy.deepcopy(model), ranks)
            learner.improve(random, Stopwatch(), 0.0)
            learner.imitate(random, Stopwatch())
    except Diverged:
        raise ValueError(
            f"the first loss with {', '.join(config.code) or 'this model'} is not finite"
        ) from None
