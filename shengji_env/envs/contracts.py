"""What a player may offer. It needs `act` or `move`; `abilities_of` reads off the rest, once."""

import dataclasses
import inspect
import math
from collections.abc import Sequence
from typing import Protocol, runtime_checkable

from ..arrays import Actions, ArrayLike, Floats, Masks, Observations, Scores, Seeds, Seen
from ..game.notation import ORDINALS
from ..game.positions import Mover
from ..game.view import View


@runtime_checkable
class Agent(Protocol):
    def act(self, observation: Seen, /) -> int:
        """One of the actions that the mask allows."""


@runtime_checkable
class MovesWhole(Protocol):
    """In place of `act`. `as_agent` makes an Agent of it."""

    def move(self, view: View, /) -> str:
        """A whole move, such as "H9 H9". After a refusal it is asked again, with `view.refusal`."""


class ActsInBatches(Protocol):
    """One instance serves many deals at once, so it must keep no state."""

    def act_batch(self, observations: Observations, masks: Masks, /) -> Actions:
        """An action for each row."""


class ActsWithSeeds(Protocol):
    """Its chance in a deal then does not depend on what else is in the batch."""

    def act_seeded(self, observations: Observations, masks: Masks, seeds: Seeds, /) -> Actions:
        """As `act_batch`, with a seed for each row."""


class KeepsState(Protocol):
    """Each seat of each deal in progress gets an instance of its own."""

    def start_deal(self, seed: int, /) -> None:
        """Called as each deal starts."""


class ScoresActions(Protocol):
    """Search then tries the best of them."""

    def score_actions(self, observations: Observations, masks: Masks, /) -> Scores:
        """Higher is better, and an action that the mask does not allow has -inf."""


class KnowsItsChances(Protocol):
    """A data set then stores them."""

    def chances_of(self, actions: Actions, observations: Observations, masks: Masks, /) -> Floats:
        """For each row, the probability that it makes that action, which it has just made."""


class ValuesActions(Protocol):
    """A data set then stores them."""

    @property
    def last_values(self) -> Floats:
        """For each row of its last call, the value that it found for each action, or NaN."""


class MovesCompiled(Protocol):
    def compiled_mover(self) -> Mover:
        """The same play, made on `Positions` with no observation in between."""


@dataclasses.dataclass(frozen=True)
class Abilities:
    """Which of the protocols above may be used, and which flags the player has set."""

    batches: bool
    seeds: bool
    state: bool
    history: bool  # `wants_history`
    all_seeing: bool  # `wants_state`, for which reports and data sets mark it
    scores: bool
    chances: bool
    values: bool
    compiled: bool
    harmless: bool  # it remembers nothing and writes on no input, so it needs no copies
    moves_whole: bool  # it answers with whole moves, at least in some phases
    extras: tuple[str, ...]  # see `extras_of`


def extras_of(agent: object) -> tuple[str, ...]:
    """Return the keys that it wants beside the observation and the mask, in the order of arguments."""
    extras = ("history",) if getattr(agent, "wants_history", False) else ()
    return (*extras, "state") if getattr(agent, "wants_state", False) else extras


def given_extras(agent: object, arguments: Sequence[ArrayLike]) -> dict[str, ArrayLike]:
    """Return the last arguments of a call by the keys that it wants, unless one is missing."""
    given = {}
    for place, key in enumerate(extras_of(agent)):
        if place >= len(arguments) or arguments[place] is None:
            ordinal = ORDINALS[2 + place]
            raise ValueError(f"this player wants the {key}: pass it as a {ordinal} argument")
        given[key] = arguments[place]
    return given


def _depth(agent: object, name: str) -> float:
    """How far up the agent's classes a member is defined: 0 on the instance, inf if nowhere."""
    owners = [agent, *type(agent).__mro__]
    for depth, owner in enumerate(owners):
        if name in getattr(owner, "__dict__", ()):
            return depth
    return len(owners) if hasattr(agent, name) else math.inf


def plays_as(agent: object, member: str) -> bool:
    """Whether it has this member, from a class that has not changed how it acts since."""
    acts = min(_depth(agent, name) for name in ("act", "act_batch", "act_seeded"))
    return _depth(agent, member) <= acts


def abilities_of(agent: object) -> Abilities:
    """What a class inherits counts only if it has not changed how it acts since.

    A subclass of `heuristic` with an `act` of its own must not be played by its parent's batches.
    """
    if isinstance(agent, type) or not callable(getattr(agent, "act", None)):
        kind = f"the class {agent.__name__}" if isinstance(agent, type) else type(agent).__name__
        raise ValueError(
            f"a player is an object with a method act(observation) or move(view), not {kind}"
        )
    single, batch, seeded = (_depth(agent, name) for name in ("act", "act_batch", "act_seeded"))
    state, extras = hasattr(agent, "start_deal"), extras_of(agent)
    batches = batch < math.inf and min(batch, seeded) <= single and not state
    seeds = batches and (seeded < batch if extras else seeded <= batch)
    if batches and extras:
        _check_takes(agent, "act_seeded" if seeds else "act_batch", 3 if seeds else 2, extras)
    return Abilities(
        batches=batches,
        seeds=seeds,
        state=state,
        history="history" in extras,
        all_seeing="state" in extras,
        scores=plays_as(agent, "score_actions"),
        chances=batches and plays_as(agent, "chances_of"),
        values=plays_as(agent, "last_values"),
        compiled=batches and not extras and plays_as(agent, "compiled_mover"),
        harmless=batches and plays_as(agent, "harmless") and agent.harmless,  # type: ignore[attr-defined]
        moves_whole=getattr(agent, "moves_whole", False),
        extras=extras,
    )


def _check_takes(agent: object, method: str, arguments: int, extras: tuple[str, ...]) -> None:
    try:
        inspect.signature(getattr(agent, method)).bind(*range(arguments), *extras)
    except TypeError:
        raise ValueError(
            f"{type(agent).__name__} wants the {' and the '.join(extras)}, so its {method} must "
            f"take {'them as last arguments' if extras[1:] else 'it as a last argument'}"
        ) from None
