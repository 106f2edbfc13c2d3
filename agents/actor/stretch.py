"""One thread's share of a step: commit the picks, advance the deals, and describe the next."""

from collections.abc import Mapping
from typing import Generic

import numpy as np

from shengji_env import Positions
from shengji_env.arrays import Rows

from ..networks.network import NotFinite
from .buffers import Batch, Buffers
from .kernels.advancing import FULL, advance
from .kernels.choosing import commit
from .kernels.records import ASKED, REST, STOPPED, STRETCH
from .kernels.resting import share_rests
from .pile import Pile
from .rests import Rests, note_values, resting_inputs
from .work import Kept, Work

_RESTS_AT_ONCE = 256


class Stretch(Generic[Kept]):
    """Some of the lanes and of the deals, which one thread at a time plays."""

    def __init__(self, work: Work[Kept], lanes: range, deals: range) -> None:
        self._work, self._first_deal, self._table = work, deals.start, work.players_table()
        next_end = -1 if work.all_ends else deals.start
        record = lanes.start, lanes.stop, deals.start, deals.stop, 0, next_end
        self._record = np.array([record], STRETCH)
        self._own_buffers = {
            number: Buffers(player.needs, min(player.batch_size, len(lanes)), work.events)
            for number, player in enumerate(work.players)
            if player.rule == ASKED and player.thread_safe
        }
        room = 0 if work.critic_needs is None else max(_RESTS_AT_ONCE, min(4 * len(lanes), 4096))
        self._noted = np.empty(room, REST), np.empty(room, work.ends.states.dtype)
        self._waiting = self._record, self._table, work.lanes, *work.in_lanes.memory
        self._asked: tuple[int, Buffers, int, int] | None = None
        self.rests: Pile[Rests] = Pile()
        self.kept: Pile[Kept] = Pile()
        self._unvalued: Rests | None = None
        self.is_done = False

    def step(self, shared: Mapping[int, Buffers]) -> None:
        """Play on until the caller's thread is needed: to answer a shared batch, or to value rests."""
        work = self._work
        if self._asked:
            self._commit(*self._asked)
            self._asked = None
        while not (self.is_done or self._unvalued):
            number = advance(self._record, self._table, *self._noted, *work.for_advancing)
            if number in (FULL, STOPPED):
                self._describe_rests()
                self.is_done |= number == STOPPED
            elif number in shared:
                self._asked = number, shared[number], *shared[number].fill(number, *self._waiting)
                return
            else:
                own = self._own_buffers[number]
                rows = own.fill(number, *self._waiting)
                own.logits = work.ask(number, own.taken())
                self._commit(number, own, *rows)

    def finished(self) -> tuple[Positions, Rows]:
        """Return the deals that were played to their end, and their numbers."""
        own = slice(self._first_deal, self._record["next_end"][0])
        return Positions(self._work.ends.states[own]), self._work.ended[own]

    def _commit(self, number: int, buffers: Buffers, start: int, stop: int) -> None:
        work, whole, logits = self._work, buffers.batch, buffers.logits
        player, decisions = work.players[number], whole.decisions[start:stop]
        choice = decisions, logits, whole.inputs.actions, player.temperature
        if not commit(work.in_lanes.states, work.lanes, work.best_picks, *choice):
            raise NotFinite(f"the logits of {player.name} are not finite")
        if work.keep and number == 0:
            self.kept.add(work.keep(Batch(decisions, whole.inputs, start), logits, work.in_lanes))

    def value_rests(self) -> None:
        if self._unvalued and self._work.valuing:
            critic, values = self._work.valuing
            note_values(values, self._unvalued, critic)
            self._unvalued = None

    def _describe_rests(self) -> None:
        work, (records, states), count = self._work, self._noted, self._record["noted"][0]
        if work.critic_needs is None or (work.valuing and not count):
            return
        records, self._record["noted"] = records[:count], 0
        chosen, rows = np.arange(count), None
        if work.valuing:
            rows = np.empty(count, np.int64)
            chosen = chosen[: share_rests(records, states, work.deals, chosen, rows)]
        bots = work.deals["players"][records["deal"][chosen]] != 0
        rests = Rests(records, resting_inputs(states, chosen, bots, work.critic_needs), rows)
        if not work.valuing:
            return self.rests.add(rests)
        self._unvalued = rests
        if work.valuing.critic.thread_safe:
            self.value_rests()
