"""Players by name."""

import hashlib
import re
from pathlib import Path
from typing import Any

from shengji_env import Agent, RandomAgent
from shengji_env.files import PathLike

from . import plugins
from .rule_based.players import BaselineAgent, HeuristicAgent
from .search.player import SearchAgent

PRETRAINED = Path(__file__).with_name("pretrained.safetensors")
_RULE_BASED = {"random": RandomAgent, "baseline": BaselineAgent, "heuristic": HeuristicAgent}
NAMES = (*_RULE_BASED, "search", "pretrained", "pretrained+search")


def _without_search(name: str) -> tuple[str, str | None]:
    """The base player's name, and the search's `@rollouts` suffix if there is a search."""
    if match := re.fullmatch(r"(?:(.+)\+)?search(?:@(.*))?", name):
        return match[1] or "heuristic", match[2] or ""
    return name, None


def model_file(name: str) -> tuple[Path, str | None] | None:
    """The file that a player's name stands for, with any `@module:factory` after it."""
    name = _without_search(name)[0]
    if name == "pretrained":
        return PRETRAINED, None
    if name in _RULE_BASED or (plugins.is_factory_name(name) and not Path(name).exists()):
        return None
    path, _, network = name.rpartition("@")
    if not (path and plugins.is_factory_name(network)):
        path, network = name, ""
    if not Path(path).exists():
        if Path(path).suffix or len(Path(path).parts) > 1:
            raise ValueError(f"there is no model file {path}")
        raise ValueError(
            f"unknown player {name!r}: choose from {', '.join(NAMES)}, a model file or module:factory"
        )
    return Path(path) / "model.safetensors" if Path(path).is_dir() else Path(path), network or None


def model_hash(name: str) -> str | None:
    file = model_file(name)
    return hashlib.sha256(file[0].read_bytes()).hexdigest() if file else None


def load(name: PathLike, seed: int | None = 0) -> Any:
    """A player: one of `NAMES`, a model file or run folder, or `module:factory`.

    `NAME+search` searches on top of any of them, and `search@2000` sets the rollouts a pick.
    """
    name = str(name)
    base, rollouts = _without_search(name)
    if rollouts is not None:
        if rollouts and not rollouts.isdecimal():
            raise ValueError(f"{name}: after search@ comes a number of rollouts, as in search@2000")
        return SearchAgent(load(base, seed), int(rollouts) if rollouts else None, seed)
    if name in _RULE_BASED:
        return _RULE_BASED[name](seed)
    if file := model_file(name):
        # Imported late, so that the rule-based players start without PyTorch.
        from .neural.model import Model
        from .neural.player import NeuralAgent

        return NeuralAgent(Model.load(*file), seed)
    agent = plugins.build(name, seed=seed)
    if not isinstance(agent, Agent):
        raise ValueError(
            f"{name} returned {type(agent).__name__}, which has no act(observation) method"
        )
    return agent
