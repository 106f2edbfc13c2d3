"""Deals as values: copying and advancing many at once, for players that look ahead."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from ..arrays import ArrayLike, Flags, Integers, Points, Records, Rewards, Rows, Seats, integers
from ..engine import single
from ..engine.constants import NOBODY, NOTHING, OVER
from ..engine.history import LOG
from ..engine.state import STATE
from .game import Game
from .illegal import BatchIllegalMove, explain_action
from .raw_deal import RawDeal

# A compiled player. It moves in each state until the deal ends, or that row's seat has a choice.
Mover = Callable[[Records, Seats], None]
Element = TypeVar("Element", bound=np.generic)


class Outcome(NamedTuple):
    """Of finished deals, by seat."""

    rewards: Rewards
    points: Points
    dealer_side: Flags


def memory_of(records: Records) -> NDArray[np.uint8]:
    """A row of bytes for each record. NumPy copies these far faster than it copies fields."""
    return records.view(np.uint8).reshape(len(records), records.dtype.itemsize)


def joined_records(parts: Sequence[NDArray[Element]]) -> NDArray[Element]:
    """As bytes: NumPy would copy them field by field, and stop the other threads."""
    return np.concatenate([each.view(np.uint8) for each in parts]).view(parts[0].dtype)


def _taken(records: Records, rows: Rows) -> Records:
    return memory_of(records).take(rows, 0).view(records.dtype)[:, 0]


class Positions:
    """Deals at any pick, with every hand. No method changes them: each returns new ones.

    They come from `Positions.of(games)`, `BatchEnv.positions()` or `sample_positions`. Those of
    games, and of a batch with `history`, know their events until they are advanced here.
    """

    def __init__(self, states: Records, logs: Records | None = None) -> None:
        if states.dtype != STATE:
            raise ValueError("build Positions with Positions.of(games)")
        self.states, self.logs = states, logs

    @classmethod
    def of(cls, games: Sequence[Game]) -> "Positions":
        for index, game in enumerate(games):
            if not isinstance(game, Game):
                raise ValueError(f"games[{index}] must be a Game, not {type(game).__name__}")
        states, logs = (
            bytearray().join(game.raw_memory[part] for game in games) for part in (0, 1)
        )
        return cls(np.frombuffer(states, STATE), np.frombuffer(logs, LOG))

    @classmethod
    def joined(cls, parts: Sequence["Positions"]) -> "Positions":
        return cls(joined_records([part.states for part in parts]))

    def __len__(self) -> int:
        return len(self.states)

    @property
    def seats(self) -> Seats:
        """The seat to move in each."""
        return self.states["seat"].astype(np.int64)

    @property
    def dealers(self) -> Seats:
        """-1 where the contest is still on."""
        return self.states["table"]["dealer"].astype(np.int64)

    @property
    def hand_sizes(self) -> Integers:
        """The cards in each hand when the trick began."""
        return self.states["table"]["hand_size"].astype(np.int64)

    @property
    def over(self) -> Flags:
        return self.states["table"]["phase"] == OVER

    def take(self, rows: ArrayLike) -> "Positions":
        """Copies of these rows, which may repeat."""
        chosen = integers(rows, len(rows), "rows")  # type: ignore[arg-type]
        if len(chosen) and not 0 <= chosen.min() <= chosen.max() < len(self):
            raise ValueError(f"rows must be from 0 to {len(self) - 1}")
        logs = None if self.logs is None else _taken(self.logs, chosen)
        return Positions(_taken(self.states, chosen), logs)

    def game(self, row: int) -> Game:
        """One of them, to read or play on. It has no earlier moves, and cannot be saved."""
        one = self.take([row])
        logs = () if one.logs is None else (one.logs.tobytes(),)
        return Game.from_raw(RawDeal(one.states.tobytes(), *logs))

    def after(self, actions: ArrayLike) -> "Positions":
        """With one pick made in each. Forced picks that follow are still to be made."""
        picks, moved = integers(actions, len(self), "actions"), self._copy()
        if (index := single.step_each(moved.states, picks)) != NOTHING:
            deal = RawDeal(self.states[index].tobytes())
            raise BatchIllegalMove(index, explain_action(deal, int(picks[index])))
        return moved

    def played_by(self, mover: Mover, until: ArrayLike | None = None) -> "Positions":
        """With a compiled player in every seat: to the end, or until these seats have a choice."""
        seats = np.full(len(self), NOBODY) if until is None else until
        moved = self._copy()
        mover(moved.states, integers(seats, len(self), "until"))
        return moved

    def outcome(self) -> Outcome:
        if not self.over.all():
            raise ValueError(f"the deal in row {self.over.argmin()} is not over")
        result, sides = self.states["result"], self.states["table"]["dealer_side"]
        return Outcome(result["rewards"].copy(), result["points"].astype(np.int32), sides != 0)

    def _copy(self) -> "Positions":
        return Positions(memory_of(self.states).copy().view(STATE)[:, 0])
