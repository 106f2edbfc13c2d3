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
from agents.actor import Actor, RulePlayer
from agents.networks.network import NotFinite
from agents.neural.trainable import Model
from shengji_env import SEATS
from shengji_env.seeds import global_seeds

from ..collecting.dealing import dealt, rules_in_turn
from ..collecting.rewards import Prize, rewards_for
from ..config import Config
from ..loop import Trainer
from ..optimizing.ranks import RankLost, Ranks

# Two deals end at different times, so a network meets batches of one, two and many.
_SMALL = {"minibatch": 1024, "epochs": 1, "mixed_share": 0.0, "learning_rate": 1e-9}
_REWARD_DEALS = 256
_PRIZE_PER_DEAL = 1 / 16  # about what a level adds to the chance of winning a match


@contextlib.contextmanager
def users_code_blamed(config: Config) -> Iterator[None]:
    """An exception in the user's code becomes one line, which says where it was."""
    try:
        yield
    except (RankLost, NotFinite):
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


def measure_reward(config: Config) -> float:
    """Return its usual size, as a power of two, on enough of the heuristic's deals to meet rare results."""
    seeds, plays_matches = np.arange(_REWARD_DEALS), config.episode == "match"
    rules, standing = rules_in_turn(config.tables, len(seeds)), None
    if plays_matches:  # at the last level, so that many of them end
        standing = rules["last_level"][:, None].repeat(SEATS, 1), 0 * seeds
    ends = Actor([RulePlayer("heuristic")]).play(dealt(seeds, rules, standing)).positions
    with users_code_blamed(config):
        prize = Prize.of(config) if plays_matches else Prize(0, 0)
        rewards, winners = rewards_for(config, ends), ends.states["result"]["won_match"] > 0
    prizes = winners.any(1, keepdims=True) * prize.expected(winners * 1.0)
    size = np.sqrt(np.square(rewards - prizes, dtype=float)[ends.seated].mean())
    size = max(size, _PRIZE_PER_DEAL * abs(prize.for_winners))
    return float(2 ** np.round(np.log2(size or 1)))


def dry_run(config: Config, model: Model, device: torch.device, updates_done: int) -> None:
    """Make an update of each kind that is to come, on a copy of the model."""
    ranks, last = Ranks(), max(updates_done, config.warm_start)
    ranks.device = device
    try:
        with users_code_blamed(config), global_seeds(config.seed):
            small = _SMALL | {"deals": max(2, 1 + len(config.mixed_rules))}
            trainer = Trainer(config.model_copy(update=small), copy.deepcopy(model), ranks)
            for number in {last, updates_done}:
                trainer.update(number, 0.0)
    except NotFinite as error:
        raise ValueError(
            f"{error}, from the start, with {', '.join(config.code) or 'this model'}"
        ) from None
