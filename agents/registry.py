"""Players by name."""

import copy
import dataclasses
import functools
import hashlib
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from shengji_env import Agent, RandomAgent, Rules
from shengji_env.envs.contracts import abilities_of
from shengji_env.files import PathLike

from . import plugins
from .rule_based.players import BaselineAgent, HeuristicAgent
from .search.player import SearchAgent

if TYPE_CHECKING:
    from .neural.model import Model

PRETRAINED = Path(__file__).with_name("pretrained.safetensors")
_RULE_BASED = {"random": RandomAgent, "baseline": BaselineAgent, "heuristic": HeuristicAgent}
NAMES = (*_RULE_BASED, "search", "pretrained", "pretrained+search")

Maker = Callable[[int | None], Agent]  # from a seed


@dataclasses.dataclass(frozen=True)
class Recipe:
    """A player, read once. Every instance is built from the same bytes, whatever the file holds now."""

    name: str
    make: Maker
    sha256: str | None = None  # of its model file
    rules: Rules | None = None  # that its model was trained on

    def build(self, seed: int | None = 0) -> Agent:
        return self.make(seed)


class _StoredModel:
    """It travels to other processes as the file's bytes. PyTorch loads only when one is made."""

    def __init__(self, path: Path, network: str | None) -> None:
        from .neural import tensor_file

        self._path, self._network, self.data = path, network, tensor_file.read_bytes(path)

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in self.__dict__.items() if name != "model"}

    @functools.cached_property
    def model(self) -> "Model":
        from .neural.model import Model

        return Model.load(self._path, self._network, self.data)

    def __call__(self, seed: int | None) -> Agent:
        from .neural.player import NeuralAgent

        agent = NeuralAgent(self.model, seed)
        return agent if agent.harmless else copy.deepcopy(agent)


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


def _searching(base: Maker, rollouts: int | None, seed: int | None) -> Agent:
    return SearchAgent(base(seed), rollouts, seed)


def _from_factory(name: str, seed: int | None) -> Agent:
    agent = plugins.build(name, seed=seed)
    try:
        abilities_of(agent)
    except ValueError as error:
        raise ValueError(f"{name} returned no player: {error}") from None
    return agent


def resolve(name: PathLike) -> Recipe:
    """Read the player that `load` would build."""
    name = os.fspath(name)
    base, rollouts = _without_search(name)
    if rollouts is not None:
        if rollouts and not rollouts.isdecimal():
            raise ValueError(f"{name}: after search@ comes a number of rollouts, as in search@2000")
        recipe = resolve(base)
        make = functools.partial(_searching, recipe.make, int(rollouts) if rollouts else None)
        return dataclasses.replace(recipe, name=name, make=make)
    if name in _RULE_BASED:
        return Recipe(name, _RULE_BASED[name])
    if file := model_file(name):
        stored = _StoredModel(*file)
        return Recipe(name, stored, hashlib.sha256(stored.data).hexdigest(), stored.model.rules)
    return Recipe(name, functools.partial(_from_factory, name))


def load(name: PathLike, seed: int | None = 0) -> Any:
    """A player: one of `NAMES`, a model file or run folder, or `module:factory`.

    `NAME+search` searches on top of any of them, and `search@2000` sets the rollouts a pick.
    What it offers besides `act` depends on the name, so its type is left open.
    """
    return resolve(name).build(seed)
