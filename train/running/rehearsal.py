"""A tiny update before the real ones: it finds mistakes, and loads the kernels off the clock."""

import contextlib
import copy
import re
import traceback
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch

from agents import plugins
from agents.neural.model import Model
from agents.registry import resolve
from agents.rule_based.players import HeuristicAgent
from shengji_env import SEATS, Lineup

from ..config import SNAPSHOTS, Config
from ..learning.learner import Learner
from ..learning.matches import Matches
from ..learning.optimizer import Diverged
from ..learning.rollouts import Company, Rollouts
from ..learning.stopwatch import Stopwatch
from ..ranks import RankLost, Ranks

# Two deals end at different times, so a network meets batches of one, two and many.
_SMALL = {"deals": 2, "minibatch": 1024, "mixed_share": 0.0, "learning_rate": 1e-9}
_REWARD_DEALS = 256
_PRIZE_PER_DEAL = 1 / 16  # about what a level adds to the chance of winning a match


@contextlib.contextmanager
def users_code_blamed(config: Config) -> Iterator[None]:
    """An exception in the user's code becomes one line, which says where it was."""
    try:
        yield
    except (RankLost, Diverged):
        raise
    except Exception as error:
        packages = {
            "__main__" if plugins.is_in_main(name) else re.split("[.:]", name)[0]
            for name in config.code
        }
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


def measure_reward(config: Config, model: Model) -> float:
    """Its usual size, as a power of two, on enough of the heuristic's deals to meet rare results."""
    matches = None
    if config.episode == "match":
        matches = Matches(_REWARD_DEALS, config.house_rules, Ranks())
        matches.skip_to_last_level()  # so that many of them end
    lineup = Lineup([HeuristicAgent])
    lineup.seat(np.zeros((_REWARD_DEALS, SEATS), np.int64))
    company = Company(lineup, lineup.seating == 0)
    with users_code_blamed(config):
        rollouts = Rollouts(config, model, 1, matches)
        played = rollouts.play(company, np.random.default_rng(0), Stopwatch())
    prizes = played.ends.done[:, None] * rollouts.prize.expected(played.ends.match_winners * 1.0)
    size = np.sqrt(np.square(played.rewards - prizes, dtype=float).mean())
    size = max(size, _PRIZE_PER_DEAL * abs(rollouts.prize.for_winners))
    return float(2 ** np.round(np.log2(size or 1)))


def rehearse(config: Config, model: Model, device: torch.device, updates_done: int) -> None:
    """On a copy of the model."""
    for name in {*config.opponents} - {SNAPSHOTS}:
        resolve(name).build()
    ranks, random = Ranks(), np.random.default_rng(config.seed)
    ranks.device = device
    try:
        with users_code_blamed(config):
            learner = Learner(config.model_copy(update=_SMALL), copy.deepcopy(model), ranks)
            learner.improve(random, Stopwatch(), updates_done, 0.0)
            if updates_done < config.warm_start:
                learner.imitate(random, Stopwatch())
    except Diverged as error:
        raise ValueError(
            f"{error}, from the start, with {', '.join(config.code) or 'this model'}"
        ) from None
