"""Deals as values: copying and advancing many at once, for players that look ahead."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from ..arrays import (
    AllSeeingStates,
    Array,
    ArrayLike,
    Flags,
    Integers,
    Points,
    Records,
    Rewards,
    Rows,
    Seats,
    Seen,
    as_array,
    integers,
)
from ..engine import single
from ..engine.constants import ACTIONS, NOBODY, NOTHING, OVER, SEATS
from ..engine.history import EVENT_COLUMNS, LOG, history_rows
from ..engine.house_rules import SIZES
from ..engine.layout import OBSERVATION_SIZE, STATE_SIZE
from ..engine.state import STATE
from ..observation import as_records, as_state_records
from .game import Game
from .illegal import BatchIllegalMove, explain_action
from .raw_deal import RawDeal

Element = TypeVar("Element", bound=np.generic)

_NO_LOGS = np.empty(0, LOG)


class Endings(NamedTuple):
    """Of finished deals, by seat."""

    rewards: Rewards
    points: Points
    dealer_side: Flags


def memory_of(records: Records) -> NDArray[np.uint8]:
    """A row of bytes for each record. NumPy copies these far faster than it copies fields."""
    return np.ndarray((len(records), records.itemsize), np.uint8, records)


def joined_rows(parts: Sequence[NDArray[Element]]) -> NDArray[Element]:
    """Concatenate as bytes: NumPy would copy records field by field, and stop the other threads."""
    if parts[0].dtype.names is None:
        return np.concatenate(parts)
    return np.concatenate([each.view(np.uint8) for each in parts]).view(parts[0].dtype)


class Positions:
    """Deals at any pick, with every hand. No method changes them: each returns new ones.

    They come from `Positions.of(games)`, `BatchEnv.positions()` or `sample_positions`. Those of
    games, and of a batch with `history`, have `logs` of their events. `seat_states`, if a player
    sets it, is an array [N, 6, ...] of what each seat remembers. Both go with every copy.
    """

    def __init__(
        self, states: Records, logs: Records | None = None, seat_states: Array | None = None
    ) -> None:
        if states.dtype != STATE:
            raise ValueError("build Positions with Positions.of(games)")
        self.states, self.logs, self.seat_states = states, logs, seat_states

    @classmethod
    def of(cls, games: Iterable[Game]) -> "Positions":
        states, logs, has_history = bytearray(), bytearray(), True
        for index, game in enumerate(games):
            if not isinstance(game, Game):
                raise ValueError(f"games[{index}] must be a Game, not {type(game).__name__}")
            states += game.raw.memory[0]
            logs += game.raw.memory[1]
            has_history &= game.has_history
        return cls(np.frombuffer(states, STATE), np.frombuffer(logs, LOG) if has_history else None)

    @classmethod
    def joined(cls, parts: Iterable["Positions"]) -> "Positions":
        """One after another. They keep their logs, or their seats' states, only if all have them."""
        states, *extras = zip(*(part._columns for part in parts), strict=True)
        kept = (None if any(x is None for x in each) else joined_rows(each) for each in extras)
        return cls(joined_rows(states), *kept)

    @property
    def _columns(self) -> tuple[Records, Records | None, Array | None]:
        return self.states, self.logs, self.seat_states

    @property
    def memory(self) -> tuple[Records, Records]:
        """The states and the logs, as kernels take them: without logs, those are empty."""
        return self.states, _NO_LOGS if self.logs is None else self.logs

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
    def table_seats(self) -> Integers:
        """How many seats each deal has."""
        return self.states["table"]["rules"]["seats"].astype(np.int64)

    @property
    def history_rows(self) -> int:
        """Enough for any of these deals."""
        sizes = np.unique(self.states["table"]["rules"]["table_size"]).tolist()
        return max(history_rows(*SIZES[each]) for each in [0, *sizes])

    @property
    def seated(self) -> Flags:
        """[N, 6]: the seats that each deal has."""
        return np.arange(SEATS) < self.table_seats[:, None]

    @property
    def over(self) -> Flags:
        return self.states["table"]["phase"] == OVER

    def take(self, rows: ArrayLike) -> "Positions":
        """Copies of these rows, which may repeat."""
        return self._taken(self._checked_rows(rows))

    def _taken(self, chosen: Rows) -> "Positions":
        logs = None if self.logs is None else self.logs.take(chosen)
        memories = None if self.seat_states is None else self.seat_states.take(chosen, 0)
        return Positions(self.states.take(chosen), logs, memories)

    def copy(self) -> "Positions":
        return self._taken(np.arange(len(self)))

    def state(self, rows: ArrayLike | None = None) -> AllSeeingStates:
        """The all-seeing view of each deal, or of those in `rows`."""
        chosen = np.arange(len(self)) if rows is None else self._checked_rows(rows)
        states = np.empty((len(chosen), STATE_SIZE), np.int8)
        single.observe_all(self.states, chosen, as_state_records(states))
        return states

    def observe(self, history: bool = False) -> Seen:
        """What the seat to move knows in each deal, as arrays with a row for each."""
        if history and self.logs is None:
            raise ValueError(
                "these positions have no history: to keep it, pass history=True to the BatchEnv, "
                "or to the `observe` that they were sampled from"
            )
        observations = np.empty((len(self), OBSERVATION_SIZE), np.int8)
        masks = np.empty((len(self), ACTIONS), np.int8)
        events = np.empty((len(self) * history, self.history_rows, len(EVENT_COLUMNS)), np.int8)
        single.observe_each(*self.memory, as_records(observations), masks, events)
        seen: Seen = {"observation": observations, "action_mask": masks}
        if history:
            seen["history"] = events
        return seen

    def game(self, row: int) -> Game:
        """One of them, to read or play on. It knows its past only from `logs`, and cannot be saved."""
        return Game.from_state(*self.take([row])._columns[:2])

    def after(self, actions: ArrayLike) -> "Positions":
        """With one pick made in each. Forced picks that follow are still to be made."""
        picks, moved = integers(actions, len(self), "actions"), self.copy()
        if (index := single.step_each(*moved.memory, picks)) != NOTHING:
            deal = RawDeal(self.states[index].tobytes())
            raise BatchIllegalMove(index, explain_action(deal, int(picks[index])))
        return moved

    def played_by(self, mover: "Mover", until: ArrayLike | None = None) -> "Positions":
        """With a compiled player in every seat: to the end, or until these seats have a choice."""
        if until is None:
            return mover(self, np.full(len(self), NOBODY))
        seats = integers(until, len(self), "until")
        if len(wrong := np.flatnonzero((seats < 0) | (seats >= self.table_seats))):
            last = self.table_seats[wrong[0]] - 1
            raise ValueError(f"until must hold seats from 0 to {last}, not {seats[wrong[0]]}")
        return mover(self, seats)

    def outcome(self) -> Endings:
        if not self.over.all():
            raise ValueError(f"the deal in row {self.over.argmin()} is not over")
        result, sides = self.states["result"], self.states["table"]["dealer_side"]
        columns = result["rewards"], result["points"].astype(np.int32), sides != 0
        most = self.table_seats.max() if len(self) else SEATS
        return Endings._make(each[:, :most].copy() for each in columns)

    def _checked_rows(self, rows: ArrayLike) -> Rows:
        given = as_array(rows, "rows")
        chosen = integers(given, given.size, "rows")
        if len(chosen) and not 0 <= chosen.min() <= chosen.max() < len(self):
            raise ValueError(f"rows must be from 0 to {len(self) - 1}")
        return chosen


# A compiled player. It plays copies of the deals until each ends, or that row's seat has a choice.
Mover = Callable[[Positions, Seats], Positions]


def play_until(game: Game, mover: Mover, seat: int) -> None:
    """Have a compiled player play a game on, until it ends or that seat has a choice."""
    raw = game.raw
    later = mover(Positions(raw.states, raw.logs), np.array([seat]))
    raw.memory[0][:], raw.memory[1][:] = (each.tobytes() for each in later.memory)
