"""Players by name."""

import copy
import dataclasses
import functools
import hashlib
import importlib.util
import math
import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from shengji_env import Agent, RandomAgent
from shengji_env.envs.contracts import abilities_of
from shengji_env.envs.whole_moves import as_agent
from shengji_env.files import PathLike

from . import plugins
from .models.files import read_bytes
from .models.playable import Header, Playable, compiled_model
from .names import ELSE, RULE_BASED, is_program, last_suffix, model_file
from .players import parts
from .players.model import GreedyAgent, ModelAgent
from .players.programs import Program, ProgramAgent
from .players.rule_based import BaselineAgent, HeuristicAgent
from .players.search.player import SearchAgent

if TYPE_CHECKING:
    from .neural.trainable import Model

_RULE_BASED = dict(zip(RULE_BASED, (RandomAgent, BaselineAgent, HeuristicAgent), strict=True))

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

    @functools.cached_property
    def all_seeing(self) -> bool:
        """Whether it asks to see every hand. Only an instance can say, so this builds one."""
        return abilities_of(self.build()).all_seeing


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
        from .neural.trainable import Model

        return Model.load(self._path, self._allowed, self.data)

    def __call__(self, seed: int | None, temperature: float = 0.0) -> Agent:
        model = self.model
        if isinstance(model, Playable):
            return ModelAgent(model, seed, temperature) if temperature else GreedyAgent(model, seed)
        from .neural.player import NeuralAgent

        agent = NeuralAgent(model, seed, temperature)
        return agent if agent.harmless else copy.deepcopy(agent)


def _in_part(base: Maker, part: parts.Part, other: Maker, seed: int | None) -> Agent:
    return parts.only_in(part, base(seed), other(seed), seed)


def only_in(base: Recipe, part: parts.Part, other: Recipe) -> Recipe:
    return dataclasses.replace(base, make=functools.partial(_in_part, base.make, part, other.make))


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


def _with_suffix(base: Recipe, suffix: str, number: str | None, other: Recipe | None) -> Maker:
    if other and suffix not in ("only", "endgame"):
        raise ValueError(f"{ELSE} comes only after +only@ or +endgame@")
    rest = other or resolve("heuristic")
    if suffix == "only":
        return only_in(base, parts.phases((number or "").split(",")), rest).make
    if suffix == "sample":
        return _sampling(base, number or 1.0)
    if suffix == "search":
        if number and not number.isdecimal():
            raise ValueError("after search@ comes a number of rollouts, as in search@2000")
        return functools.partial(_searching, base.make, int(number) if number else None)
    fewest, most = parts.FEWEST_CARDS, parts.MOST_CARDS
    if not (number and number.isdecimal() and fewest <= int(number) <= most):
        raise ValueError(f"after endgame@ come the cards in a hand, from {fewest} to {most}")
    return only_in(base, parts.endgame(int(number)), rest).make


def resolve(name: PathLike) -> Recipe:
    """Read the player that `load` would build."""
    name = os.fspath(name)
    own, has_other, other = name.partition(ELSE)
    if has_other and not last_suffix(own):
        raise ValueError(f"{name}: {ELSE} comes only after +only@ or +endgame@")
    if words := last_suffix(own):
        base, rest = resolve(words[0]), resolve(other) if has_other else None
        try:
            return dataclasses.replace(base, name=name, make=_with_suffix(base, *words[1:], rest))
        except ValueError as error:
            raise ValueError(f"{name}: {error}") from None
    if name in _RULE_BASED:
        return Recipe(name, _RULE_BASED[name])
    if is_program(name):
        return Recipe(name, functools.partial(ProgramAgent, Program(name)))
    if file := model_file(name):
        stored = _StoredModel(*file)
        return Recipe(name, stored, hashlib.sha256(stored.data).hexdigest(), stored.model.header)
    return Recipe(name, functools.partial(_from_factory, name))


def load(name: PathLike, seed: int | None = 0, temperature: float = 0.0) -> Any:
    """A player: one of `NAMES`, a model file or run folder, `module:factory` or `exec:COMMAND`.

    `NAME+search` searches on top of any of them, and `search@2000` sets the rollouts a pick.
    A `temperature`, or `NAME+sample@0.5`, samples a model's policy. `NAME+endgame@8` leaves the
    deal to the heuristic until the hands have eight cards, and `NAME+only@bury,call` in the other
    phases. `+else@OTHER` after either names someone in the heuristic's place.
    What it offers besides `act` depends on the name, so its type is left open.
    """
    recipe = resolve(name)
    return _sampling(recipe, temperature)(seed) if temperature else recipe.build(seed)
