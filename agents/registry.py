"""Players by name."""

import copy
import dataclasses
import functools
import hashlib
import importlib.util
import itertools
import math
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from shengji_env import Agent, RandomAgent
from shengji_env.envs.contracts import abilities_of
from shengji_env.envs.whole_moves import as_agent
from shengji_env.files import PathLike

from . import plugins
from .inference.files import read_bytes
from .inference.model import SHIPPED, Header, Playable, compiled_model
from .players import endgame
from .players.model import GreedyAgent, ModelAgent
from .players.rule_based import BaselineAgent, HeuristicAgent
from .search.player import SearchAgent

if TYPE_CHECKING:
    from .neural.model import Model

_RULE_BASED = {"random": RandomAgent, "baseline": BaselineAgent, "heuristic": HeuristicAgent}
NAMES = (*_RULE_BASED, "search", "pretrained", "pretrained+search", "pretrained-v1")

Maker = Callable[[int | None], Agent]  # from a seed


@dataclasses.dataclass(frozen=True)
class Recipe:
    """A player, read once. Every instance is built from the same bytes, whatever the file holds now."""

    name: str
    make: Maker
    sha256: str | None = None  # of its model file
    header: Header | None = None  # of its model

    def build(self, seed: int | None = 0) -> Agent:
        return self.make(seed)


class _StoredModel:
    """It travels to other processes as the file's bytes. PyTorch loads only for a user's network."""

    def __init__(self, path: Path, allowed: list[str]) -> None:
        self._path, self._allowed, self.data = path, allowed, read_bytes(path)

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in self.__dict__.items() if name != "model"}

    @functools.cached_property
    def model(self) -> "Playable | Model":
        if compiled := compiled_model(self.data, self._path):
            return compiled
        if not importlib.util.find_spec("torch"):
            raise ValueError(
                f"{self._path} has a network that a user wrote: install PyTorch for it"
            )
        from .neural.model import Model

        return Model.load(self._path, self._allowed, self.data)

    def __call__(self, seed: int | None, temperature: float = 0.0) -> Agent:
        model = self.model
        if isinstance(model, Playable):
            return ModelAgent(model, seed, temperature) if temperature else GreedyAgent(model, seed)
        from .neural.player import NeuralAgent

        agent = NeuralAgent(model, seed, temperature)
        return agent if agent.harmless else copy.deepcopy(agent)


def _last_suffix(name: str) -> tuple[str, str, str | None] | None:
    """`pretrained+search@1000` gives the base player, `search`, and the number."""
    match = re.fullmatch(r"(?:(.+)\+)?(search|sample|endgame)(?:@([^+]*))?", name)
    if not match or not (match[1] or match[2] == "search"):
        return None
    return match[1] or "heuristic", match[2], match[3] or None


def without_suffixes(name: str) -> str:
    while parts := _last_suffix(name):
        name = parts[0]
    return name


def code_in(name: str) -> list[str]:
    """Each `module:factory` in a player's name: the player itself, or those after a model file."""
    first, *others = without_suffixes(name).split("@")
    if not others and plugins.is_factory_name(first) and not os.path.exists(first):
        return [first]
    return list(itertools.takewhile(plugins.is_factory_name, reversed(others)))[::-1]


def model_file(name: str) -> tuple[Path, list[str]] | None:
    """The file that a player's name stands for, with any `@module:factory` after it."""
    name, code = without_suffixes(name), code_in(name)
    if name in SHIPPED:
        return SHIPPED[name], []
    if name in _RULE_BASED or code == [name]:
        return None
    path = Path(name.rsplit("@", len(code))[0])
    if not (name and path.exists()):
        if path.suffix or len(path.parts) > 1:
            raise ValueError(f"there is no model file {path}")
        raise ValueError(
            f"unknown player {name!r}: choose from {', '.join(NAMES)}, a model file or module:factory"
        )
    return path / "model.safetensors" if path.is_dir() else path, code


def _in_endgame(base: Maker, cards: int, seed: int | None) -> Agent:
    return endgame.only_in_endgame(base(seed), cards, seed)


def _searching(base: Maker, rollouts: int | None, seed: int | None) -> Agent:
    return SearchAgent(base(seed), rollouts, seed)


def _from_factory(name: str, seed: int | None) -> Agent:
    agent = as_agent(plugins.build(name, seed=seed))
    try:
        abilities_of(agent)
    except ValueError as error:
        raise ValueError(f"{name} returned no player: {error}") from None
    return agent


def _sampling(base: Recipe, given: object) -> Maker:
    try:
        temperature = float(given)  # type: ignore[arg-type]
    except (TypeError, ValueError):
        temperature = math.nan
    if not 0 <= temperature < math.inf:
        raise ValueError(f"a temperature is a number, 0 or more, not {given!r:.40}")
    if not isinstance(base.make, _StoredModel):
        raise ValueError(f"only a model has a policy to sample, and {base.name} is not one")
    return functools.partial(base.make, temperature=temperature)


def _with_suffix(base: Recipe, suffix: str, number: str | None) -> Maker:
    if suffix == "sample":
        return _sampling(base, number or 1.0)
    if suffix == "search":
        if number and not number.isdecimal():
            raise ValueError("after search@ comes a number of rollouts, as in search@2000")
        return functools.partial(_searching, base.make, int(number) if number else None)
    fewest, most = endgame.FEWEST_CARDS, endgame.MOST_CARDS
    if not (number and number.isdecimal() and fewest <= int(number) <= most):
        raise ValueError(f"after endgame@ come the cards in a hand, from {fewest} to {most}")
    return functools.partial(_in_endgame, base.make, int(number))


def resolve(name: PathLike) -> Recipe:
    """Read the player that `load` would build."""
    name = os.fspath(name)
    if parts := _last_suffix(name):
        base = resolve(parts[0])
        try:
            return dataclasses.replace(base, name=name, make=_with_suffix(base, *parts[1:]))
        except ValueError as error:
            raise ValueError(f"{name}: {error}") from None
    if name in _RULE_BASED:
        return Recipe(name, _RULE_BASED[name])
    if file := model_file(name):
        stored = _StoredModel(*file)
        return Recipe(name, stored, hashlib.sha256(stored.data).hexdigest(), stored.model.header)
    return Recipe(name, functools.partial(_from_factory, name))


def load(name: PathLike, seed: int | None = 0, temperature: float = 0.0) -> Any:
    """A player: one of `NAMES`, a model file or run folder, or `module:factory`.

    `NAME+search` searches on top of any of them, and `search@2000` sets the rollouts a pick.
    A `temperature`, or `NAME+sample@0.5`, samples a model's policy. `NAME+endgame@8` leaves the
    deal to the heuristic until the hands have eight cards.
    What it offers besides `act` depends on the name, so its type is left open.
    """
    recipe = resolve(name)
    return _sampling(recipe, temperature)(seed) if temperature else recipe.build(seed)
