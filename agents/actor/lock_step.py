"""The actor's loop. Threads step their stretches, and the caller's thread answers whole groups.

    group A   threads: commit, advance, describe ─▶ one batch ─▶ network ─▶ logits ─▶ …
    group B                network ─▶ logits ─▶ threads: commit, advance, describe ─▶ …

A player that is safe on any thread scores each stretch's batch there, and makes nobody wait.
"""

import collections
import itertools
import math
from concurrent.futures import ThreadPoolExecutor
from queue import SimpleQueue
from typing import Generic

from .buffers import Buffers
from .stretch import Stretch
from .work import Kept, Work

# With fewer deals in a stretch, the threads mostly wait for each other's Python.
_WORTH_A_THREAD, _WORTH_A_CALL = 64, 256
_WORTH_A_SHARE = 512  # of a GPU's batch: with no network to run, a thread's step is short


class _Group(Generic[Kept]):
    """Stretches that fill one batch for each player whom only the caller's thread may ask."""

    def __init__(self, work: Work[Kept], stretches: list[Stretch[Kept]], lanes: int) -> None:
        self._work, self.stretches, sharers = work, stretches, len(stretches)
        # One stretch may still be reading the last batch when another begins to write the next.
        self._buffers = collections.deque(
            {
                number: Buffers(x.needs, min(x.batch_size, lanes), work.events, sharers, x.pinned)
                for number, x in enumerate(work.players)
                if not x.thread_safe
            }
            for _ in range(min(2, sharers))
        )
        self._reports: SimpleQueue[None] = SimpleQueue()
        self._stepped, self._errors = itertools.count(1), list[BaseException]()

    def step(self, stretch: Stretch[Kept]) -> None:
        """Any thread may call this. The last to finish wakes the caller's."""
        try:
            stretch.step(self._buffers[0])
        except BaseException as error:
            self._errors.append(error)
        if len(self.stretches) == next(self._stepped):
            self._reports.put(None)

    def answer(self) -> bool:
        """Wait for the stretches, do what they ask, and return whether any has more to play."""
        self._reports.get()
        if self._errors:
            raise self._errors.pop()
        work, self._stepped = self._work, itertools.count(1)
        for number, buffers in self._buffers[0].items():
            if len((batch := buffers.taken()).decisions):
                buffers.logits = work.ask(number, batch)
        self._buffers.rotate()
        for stretch in self.stretches:
            stretch.value_rests()
        self.stretches = [each for each in self.stretches if not each.is_done]
        return bool(self.stretches)


def _layout(work: Work[Kept], threads: int) -> tuple[int, int, int]:
    """Return the number of groups, the stretches in each, and the most lanes for a stretch.

    There are lanes for two batches, since some wait for another player or for a pick to recall.
    """
    deals, largest = len(work.deals), max(each.batch_size for each in work.players)
    if any(each.pinned for each in work.players):  # one group plays while the GPU has the other
        groups = 1 + (deals > _WORTH_A_CALL)
        sharers = max(1, min(threads, deals // groups // _WORTH_A_SHARE))
        return groups, sharers, 2 * math.ceil(largest / sharers)
    # On a CPU no batch is shared, so that each has the same rows in every run. A spare group
    # keeps the threads busy while the caller's thread asks a player.
    is_asked = threads > 1 and not all(each.thread_safe for each in work.players)
    least = min(largest, _WORTH_A_CALL if is_asked else _WORTH_A_THREAD)
    return max(1, min(threads + is_asked, deals // least)), 1, 2 * largest


def play_in_lock_step(work: Work[Kept], threads: int) -> list[Stretch[Kept]]:
    groups, sharers, lanes = _layout(work, threads)
    count, deals = groups * sharers, len(work.deals)
    lanes = max(1, min(lanes, math.ceil(deals / count)))
    work.open_lanes(count * lanes)
    edges = itertools.pairwise(work.edges(count))
    stretches = [
        Stretch(work, range(part * lanes, (part + 1) * lanes), range(*own))
        for part, own in enumerate(edges)
    ]
    playing = [
        _Group(work, stretches[first : first + sharers], sharers * lanes)
        for first in range(0, count, sharers)
    ]
    if count > 1:
        _play_on_threads(playing, min(threads, count))
        return stretches
    while True:
        playing[0].step(stretches[0])
        if not playing[0].answer():
            return stretches


def _play_on_threads(groups: list[_Group[Kept]], threads: int) -> None:
    """The groups are answered in a fixed order. A future for each step would hold the GIL longer."""
    steps: SimpleQueue[tuple[_Group[Kept], Stretch[Kept]] | None] = SimpleQueue()

    def take_steps() -> None:
        for group, stretch in iter(steps.get, None):
            group.step(stretch)

    def start(group: _Group[Kept]) -> _Group[Kept]:
        for stretch in group.stretches:
            steps.put((group, stretch))
        return group

    with ThreadPoolExecutor(threads) as pool:
        try:
            for _ in range(threads):
                pool.submit(take_steps)
            started = collections.deque(map(start, groups))
            while started:
                group = started.popleft()
                if group.answer():
                    started.append(start(group))
        finally:
            for stretch in (each for group in groups for each in group.stretches):
                stretch.is_done = True
            for _ in range(threads):
                steps.put(None)
