"""The actor's loop: advance the deals, fill a player's inputs, ask it, and commit its picks."""

import collections
import itertools
import math
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Generic, NamedTuple, TypeVar, cast

import numpy as np

from shengji_env import Positions
from shengji_env.arrays import Floats, Integers, Records, Seating, Seeds
from shengji_env.game.notation import PHASE_NAMES

from ..networks.inputs import Needs
from ..networks.network import NotFinite
from .buffers import Batch, Buffers
from .kernels.advancing import FULL, advance
from .kernels.choosing import commit
from .kernels.records import ASKED, LANE, PLAYER, READY, REST, STOPPED
from .pile import Pile, emptied
from .players import Player
from .rests import Rests, resting_inputs

Kept = TypeVar("Kept", bound=tuple[object, ...])  # a named tuple of arrays
# It is shown each batch of player 0, with its logits and its deals before the picks are made.
Keep = Callable[[Batch, Floats, Positions], Kept]
Question = tuple[Player, Batch]

_RESTS_AT_ONCE = 256
_DEALS_WORTH_A_THREAD = 256


class Until(NamedTuple):
    """Where deals stop before their end. Each is one number, or has one for each deal."""

    seat: int | Integers = -1  # this seat has a choice
    cards: int | Integers = 0  # a trick has begun with at most so many cards in a hand
    rests: int | Integers = 0  # so many rests have been noted


class Played(NamedTuple, Generic[Kept]):
    positions: Positions  # where the deals stopped
    rests: Rests  # None, unless a critic's needs were given
    kept: Kept | None  # what `keep` returned for each batch, joined


class Actor:
    """Plays copies of any deals, under each one's own rules. Player 0 is the model: see `play`."""

    def __init__(self, players: Sequence[Player], threads: int = 1) -> None:
        self.players, self.threads = players, threads

    def play(
        self,
        positions: Positions,
        seating: Seating | int = 0,
        seeds: Seeds | int = 0,
        until: Until | None = None,
        critic_needs: Needs | None = None,
        keep: Keep[Kept] | None = None,
    ) -> Played[Kept]:
        """`seating[deal, seat]` is an index into the players, with six columns at any table.

        Each deal's seed is for sampling.
        With `critic_needs`, the rests on the way are described, with all but player 0 as bots.
        """
        positions, lanes = positions.copy(), np.zeros(len(positions), LANE)
        lanes["deal"], lanes["players"], lanes["stream"][:, 0] = range(len(lanes)), seating, seeds
        lanes["until_seat"], lanes["until_cards"], lanes["until_rests"] = until or Until()
        lanes["waits_for"], lanes["pick"] = READY, -1
        for number, player in enumerate(self.players):
            if player.needs & Needs.LOGS and positions.logs is None:
                raise ValueError(f"{player.name} wants the history, and these deals have none")
            has_seats = np.array(
                [each is player or number in each.stand_ins.values() for each in self.players]
            )
            player.start_deals(
                has_seats[lanes["players"]] & positions.seated, lanes["stream"][:, 0]
            )
        if (
            size := sum(each.memory_size for each in self.players)
        ) and positions.seat_states is None:
            positions.seat_states = np.zeros((*lanes["players"].shape, size), np.float32)
        count = self._shards_for(len(lanes))
        edges = [len(lanes) * part // count for part in range(count + 1)]
        shards = [
            _Shard(self.players, positions, lanes, slice(*part), critic_needs, keep)
            for part in itertools.pairwise(edges)
        ]
        self._run([shard.rounds() for shard in shards])
        rests, kept = [each.rests for each in shards], [each.kept for each in shards]
        return Played._make((positions, emptied(rests, self.threads), emptied(kept, self.threads)))

    def _shards_for(self, deals: int) -> int:
        """One more than the threads keeps them all busy while the caller's thread asks a player."""
        if self.threads == 1:
            return 1
        spare = not all(player.thread_safe for player in self.players)
        least = min(self.players[0].batch_size, _DEALS_WORTH_A_THREAD)
        return max(1, min(self.threads + spare, math.ceil(deals / least)))

    def _run(self, shards: list[Generator[Question, Floats, None]]) -> None:
        """Threads fill the shards' buffers while this one answers their questions, in a fixed order."""
        if len(shards) == 1:
            question = _resume(shards[0], None)
            while question:
                question = _resume(shards[0], question[0].logits(question[1]))
            return
        with ThreadPoolExecutor(self.threads) as pool:
            queue = collections.deque((each, pool.submit(_resume, each, None)) for each in shards)
            while queue:
                shard, filling = queue.popleft()
                if question := filling.result():
                    logits = question[0].logits(question[1])
                    queue.append((shard, pool.submit(_resume, shard, logits)))


def _resume(rounds: Generator[Question, Floats, None], logits: Floats | None) -> Question | None:
    try:
        return next(rounds) if logits is None else rounds.send(logits)
    except StopIteration:
        return None


class _Shard(Generic[Kept]):
    """Some of the deals, which one thread at a time plays in place."""

    def __init__(
        self,
        players: Sequence[Player],
        positions: Positions,
        lanes: Records,
        part: slice,
        critic_needs: Needs | None,
        keep: Keep[Kept] | None,
    ) -> None:
        self._players, self._positions, self._all_lanes = players, positions, lanes
        self._states, self._logs, self._lanes = (each[part] for each in (*positions.memory, lanes))
        self._critic_needs, self._keep = critic_needs, keep
        self._table = np.array(
            [
                (
                    each.rule,
                    each.temperature,
                    0,
                    [each.stand_ins.get(x, number) for x in PHASE_NAMES],
                )
                for number, each in enumerate(players)
            ],
            PLAYER,
        )
        events = positions.history_rows
        self._buffers = {
            number: Buffers(player.needs, min(player.batch_size, len(self._lanes)), events)
            for number, player in enumerate(players)
            if player.rule == ASKED
        }
        room = 0 if critic_needs is None else _RESTS_AT_ONCE
        self._noted = (
            np.empty(room, REST),
            np.empty_like(self._states, shape=room),
            np.zeros(1, int),
        )
        self.rests: Pile[Rests] = Pile()
        self.kept: Pile[Kept] = Pile()

    def rounds(self) -> Generator[Question, Floats, None]:
        """Play to the end. It yields to ask a player that is not safe on this thread."""
        deals = self._states, self._logs, self._lanes, self._table
        while (number := advance(*deals, *self._noted)) != STOPPED:
            if number == FULL:
                self._describe_rests()
                continue
            player, batch = self._players[number], self._buffers[number].fill(*deals, number)
            if player.memory_size:
                batch = batch._replace(positions=self._positions, memories=self._memories(number))
            logits = player.logits(batch) if player.thread_safe else (yield player, batch)
            choice = batch.decisions, logits, batch.inputs.actions, player.temperature
            if not commit(self._states, self._lanes, *choice):
                raise NotFinite(f"the logits of {player.name} are not finite")
            if self._keep and number == 0:
                self.kept.add(self._keep(batch, logits, self._positions))
        self._describe_rests()

    def _memories(self, number: int) -> Floats:
        """Each player has its own columns of the seats' states."""
        assert self._positions.seat_states is not None
        start = sum(each.memory_size for each in self._players[:number])
        own = slice(start, start + self._players[number].memory_size)
        return cast(Floats, self._positions.seat_states[..., own])

    def _describe_rests(self) -> None:
        if self._critic_needs is not None:
            rests, states, count = self._noted
            records = rests[: count[0]].copy()
            bots = self._all_lanes["players"][records["deal"]] != 0
            inputs = resting_inputs(states[: count[0]], bots, self._critic_needs)
            self.rests.add(Rests(records, inputs))
            count[0] = 0
