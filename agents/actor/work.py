"""One call of the actor: the deals to play, and the arrays that all its threads share."""

import functools
from collections.abc import Callable, Sequence
from typing import Generic, NamedTuple, TypeVar, cast

import numpy as np

from shengji_env import SEATS, Positions
from shengji_env.arrays import Flags, Floats, Integers, Records, Rows, Seeds
from shengji_env.game.notation import PHASE_NAMES

from ..networks.inputs import Needs
from ..networks.network import Network
from .buffers import Batch
from .kernels.records import LANE, PLAYER, STOPPED
from .players import Player

Kept = TypeVar("Kept", bound=tuple[object, ...])  # a named tuple of arrays
# It is shown each batch of player 0, with its logits and the lanes' deals before the picks are made.
Keep = Callable[[Batch, Floats, Positions], Kept]

_NO_MEMORIES = np.empty((0, 0), np.float32)


class Valuing(NamedTuple):
    critic: Network
    values: Floats  # [deals, rests, 6], to write on


class Work(Generic[Kept]):
    """With `valuing`, the rests are valued; otherwise with `critic_needs`, they are kept.

    Unless `all_ends`, only the finished deals are written to `ends`, and their numbers to `ended`.
    """

    def __init__(
        self,
        players: Sequence[Player],
        best_picks: Integers,
        origins: Positions,
        deals: Records,
        moves: Integers,
        all_ends: bool,
        critic_needs: Needs | None = None,
        keep: Keep[Kept] | None = None,
        valuing: Valuing | None = None,
    ) -> None:
        self.critic_needs = valuing.critic.needs if valuing else critic_needs
        self.keep, self.valuing = keep, valuing
        for player in players:
            if player.needs & Needs.LOGS and origins.logs is None:
                raise ValueError(f"{player.name} wants the history, and these deals have none")
        self.players, self.deals, self.best_picks = players, deals, best_picks
        self.all_ends, self._moves = all_ends, np.ascontiguousarray(moves, np.int64)
        self._memory_size = sum(each.memory_size for each in players)
        memories = origins.seat_states
        if self._memory_size and memories is None:
            memories = np.zeros((len(origins), SEATS, self._memory_size), np.float32)
        self._origins = Positions(origins.states, origins.logs, memories)
        self.ends = self._room_for(len(deals), all_ends)  # rows that stay unwritten cost no memory
        self.ended = np.empty(len(deals), np.int64)
        if all_ends and memories is not None and not self._memory_size:
            self.ends.seat_states = memories.take(deals["origin"], 0)
        self.events = origins.history_rows if any(Needs.HISTORY in x.needs for x in players) else 0

    def edges(self, parts: int) -> list[int]:
        """Cut the deals evenly. A family stays in one part, since its picks depend on who asks first."""
        edges, families = len(self.deals) * np.arange(parts) // parts, self.deals["family"]
        if self.deals["recalls_loosely"].any():
            edges = families.searchsorted(families[edges])
        return [*edges.tolist(), len(self.deals)]

    def open_lanes(self, count: int) -> None:
        self.lanes, self.in_lanes = np.zeros(count, LANE), self._room_for(count, True)
        self.lanes["waits_for"] = STOPPED
        self.for_advancing = [self.best_picks, self.deals, self._moves, self.lanes, self.ended]
        for each in (self._origins, self.in_lanes, self.ends):
            has_memories = self._memory_size and each.seat_states is not None
            memories = cast(Floats, each.seat_states) if has_memories else _NO_MEMORIES
            arrays = *each.memory, memories.reshape(len(memories), SEATS * self._memory_size)
            self.for_advancing += map(np.ascontiguousarray, arrays)
        for player in self.players:
            player.begin(count)

    def players_table(self) -> Records:
        rows = [
            (x.rule, x.temperature, x.repeats, 0, [x.stand_ins.get(key, n) for key in PHASE_NAMES])
            for n, x in enumerate(self.players)
        ]
        return np.array(rows, PLAYER)

    def ask(self, number: int, batch: Batch) -> Floats:
        """Return a player's logits. Each player has its own columns of the seats' states."""
        player, memories = self.players[number], None
        if player.memory_size:
            start = sum(each.memory_size for each in self.players[:number])
            memories = cast(Floats, self.in_lanes.seat_states)[
                ..., start : start + player.memory_size
            ]
        seats_of = functools.partial(self._seats_of, number)
        return player.logits(Batch(*batch[:3], self.in_lanes, memories, seats_of))

    def _seats_of(self, number: int, deals: Rows) -> tuple[Flags, Seeds]:
        """Return which seats of these deals a player has, if only as a stand-in; and their seeds."""
        own = self.players[number]
        has_seats = np.array([x is own or number in x.stand_ins.values() for x in self.players])
        some = self.deals[deals]
        seats = self._origins.states["table"]["rules"]["seats"][some["origin"], None]
        return has_seats[some["players"]] & (np.arange(SEATS) < seats), some["stream"][:, 0]

    def _room_for(self, count: int, is_whole: bool) -> Positions:
        given = self._origins
        room = Positions(np.empty(count, given.states.dtype))
        if is_whole and given.logs is not None:
            room.logs = np.empty(count, given.logs.dtype)
        if is_whole and self._memory_size:
            room.seat_states = np.empty((count, SEATS, self._memory_size), np.float32)
        return room
