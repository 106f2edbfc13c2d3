"""A line-up that goes on when a player fails."""

from collections.abc import Callable, Sequence

import numpy as np

from ..arrays import Actions, Observations, Rows, Seats
from .agent import RandomAgent
from .contracts import Agent, MovesWhole
from .lineup import CALLER, AgentError, Lineup, Shown
from .whole_moves import at_start_of_move, mark_of


class ForgivingLineup(Lineup):
    """`random` finishes a move in which a player fails: it is weak, so that failing gains nothing.

    `on_slip` hears of each failure first. It may halt deals, by giving their seats to CALLER.
    """

    def __init__(
        self,
        makers: Sequence[Callable[[], Agent | MovesWhole]],
        on_call: Callable[[int | None], None],
        on_slip: Callable[[AgentError], None],
    ) -> None:
        super().__init__(makers, on_call)
        self._on_slip, self._stand_in = on_slip, RandomAgent()
        self._lost_moves: dict[int, bytes] = {}  # by row
        self._has_slipped = False

    def _ask_one(self, player: int, shown: Shown, index: int, row: int, seat: int) -> int:
        observation = shown["observation"][index]
        if self.seating[row, seat] != CALLER and not self._has_lost(row, observation):
            try:
                return super()._ask_one(player, shown, index, row, seat)
            except AgentError as error:
                self._slip(error, observation)
        return int(self._stand_in_picks(shown, np.array([index]), self._seeds[[row], seat])[0])

    def _ask_batch(self, player: int, shown: Shown, rows: Rows, seats: Seats) -> Actions:
        observations = shown["observation"]
        if not self._has_slipped:  # so every row is asked
            try:
                return super()._ask_batch(player, shown, rows, seats)
            except AgentError as error:
                self._slip(error, observations[rows == error.row][0])
        asked = self.seating[rows, seats] != CALLER
        for index in np.flatnonzero(np.isin(rows, [*self._lost_moves])) if self._lost_moves else ():
            asked[index] &= not self._has_lost(rows[index], observations[index])
        actions = np.empty(len(rows), np.int64)
        while asked.any():
            own = slice(None) if asked.all() else asked
            part = {key: column[own] for key, column in shown.items()}
            try:
                actions[own] = super()._ask_batch(player, part, rows[own], seats[own])
                break
            except AgentError as error:
                self._slip(error, observations[rows == error.row][0])
                asked &= (rows != error.row) & (self.seating[rows, seats] != CALLER)
        if len(rest := np.flatnonzero(~asked)):
            actions[rest] = self._stand_in_picks(shown, rest, self._seeds[rows, seats][rest])
        return actions

    def _slip(self, error: AgentError, observation: Observations) -> None:
        self._on_slip(error)
        self._has_slipped = True
        self._lost_moves[error.row] = mark_of(at_start_of_move(observation))

    def _has_lost(self, row: int, observation: Observations) -> bool:
        """Return whether this pick belongs to a move in which the player has failed."""
        if (lost := self._lost_moves.get(row)) and lost != mark_of(at_start_of_move(observation)):
            del self._lost_moves[row]
        return row in self._lost_moves

    def _stand_in_picks(self, shown: Shown, indices: Rows, seeds: Rows) -> Actions:
        seen = shown["observation"][indices], shown["action_mask"][indices]
        return self._stand_in.act_seeded(*seen, seeds)
