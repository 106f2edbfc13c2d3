"""Naming the player that a run is waiting for."""

import contextlib
import ctypes
import multiprocessing
import signal
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from types import FrameType

from tqdm import tqdm

PATIENCE_SECONDS = 30.0  # after which a wait is reported unasked
_NOTABLE_SECONDS = 1.0


class Watch:
    """Each shard in progress notes, in a slot that all processes share, whose code it is running."""

    def __init__(self, names: Sequence[str], slots: int) -> None:
        self._names, self.slots = names, slots
        self._players = multiprocessing.RawArray(ctypes.c_int, slots)
        self._since = multiprocessing.RawArray(ctypes.c_double, slots)  # 0 when none is

    def note(self, slot: int, player: int | None) -> None:
        if player is not None:
            self._players[slot] = player
        self._since[slot] = 0.0 if player is None else time.monotonic()

    def running(self) -> list[tuple[float, str]]:
        """For how many seconds each call has run, and whose it is: the longest first."""
        now, calls = time.monotonic(), zip(self._since[:], self._players[:], strict=True)
        return sorted(
            ((now - since, self._names[each]) for since, each in calls if since), reverse=True
        )

    @contextlib.contextmanager
    def reporting(self) -> Iterator[None]:
        """Meanwhile, name a slow player: after a long wait, and at Ctrl-C."""
        finished, previous = threading.Event(), signal.getsignal(signal.SIGINT)

        def report(least: float, words: str) -> None:
            for seconds, name in self.running()[:1]:
                if seconds >= least:
                    tqdm.write(
                        f"{words} {name}, which has not answered for {seconds:.0f} s", sys.stderr
                    )

        def keep_watch() -> None:
            while not finished.wait(PATIENCE_SECONDS):
                report(PATIENCE_SECONDS, "waiting for")

        def interrupted(number: int, frame: FrameType | None) -> None:
            report(_NOTABLE_SECONDS, "interrupted while waiting for")
            if callable(previous):
                previous(number, frame)

        chains = callable(previous) and threading.current_thread() is threading.main_thread()
        threading.Thread(target=keep_watch, daemon=True).start()
        if chains:
            signal.signal(signal.SIGINT, interrupted)
        try:
            yield
        finally:
            finished.set()
            if chains:
                signal.signal(signal.SIGINT, previous)
