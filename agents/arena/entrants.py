"""What may enter a contest, and making sure that each instance of it is a new one."""

import copy
import dataclasses
import os
from collections.abc import Callable

from shengji_env import Agent
from shengji_env.envs.contracts import MovesWhole, abilities_of
from shengji_env.envs.lineup import describe_failure
from shengji_env.envs.whole_moves import Wrapped, as_agent
from shengji_env.files import PathLike

from ..registry import Maker, Recipe, resolve

Player = PathLike | Recipe | Agent | MovesWhole | Callable[[], Agent | MovesWhole]


def _inner(agent: Agent) -> object:
    return agent.player if isinstance(agent, Wrapped) else agent


class _Fresh:
    """An object that is handed over twice is copied, or it could carry a deal's cards to another seat.

    The first one made is never played, so that the copies start as it did.
    """

    def __init__(self, name: str, make: Maker) -> None:
        self._name, self._make = name, make
        self._first: Agent | None = None

    def __getstate__(self) -> dict[str, object]:
        return self.__dict__ | {"_first": None}

    def __call__(self, seed: int | None) -> Agent:
        agent = self._made(seed)
        if abilities_of(agent).harmless:
            return agent
        if self._first is None:
            self._first, agent = agent, self._made(seed)
        if _inner(agent) is not _inner(self._first):
            return agent
        try:
            return copy.deepcopy(agent)
        except Exception as error:
            raise ValueError(
                f"{self._name} is one object, which each seat needs a copy of, and it cannot be "
                f"copied ({error}): give a function that builds a new one each time"
            ) from None

    def _made(self, seed: int | None) -> Agent:
        try:
            return self._make(seed)
        except SystemExit as error:
            raise ValueError(f"{self._name} {describe_failure(error)}") from None


def enter(player: Player, place: int) -> Recipe:
    """A name is read now, once. A player without a name is called by its place."""
    if isinstance(player, Recipe):
        recipe = player
    elif isinstance(player, str | os.PathLike):
        recipe = resolve(player)
    elif isinstance(player, Agent | MovesWhole) and not isinstance(player, type):
        recipe = Recipe(f"player {place}", lambda seed: as_agent(player))
    elif callable(player):
        recipe = Recipe(f"player {place}", lambda seed: as_agent(player()))
    else:
        raise ValueError(
            f"a player is a name, an agent, or a function that builds one, not {player!r:.40}"
        )
    return dataclasses.replace(recipe, make=_Fresh(recipe.name, recipe.make))
