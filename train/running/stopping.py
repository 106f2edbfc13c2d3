"""Signals that end a run."""

import contextlib
import os
import signal
import threading
import time
from collections.abc import Iterator
from types import FrameType

_IMPATIENCE = 5.0  # seconds: a second Ctrl-C any sooner is taken for the same press


@contextlib.contextmanager
def stop_requests() -> Iterator[list[int]]:
    """The signals so far. They let the update finish, so that the checkpoint is a whole one.

    A later Ctrl-C ends an update that hangs, and leaves the last checkpoint as it was.
    """
    received: list[int] = []
    first_at = 0.0

    def note(number: int, frame: FrameType | None) -> None:
        nonlocal first_at
        if not received:
            first_at = time.monotonic()
        elif number == signal.SIGINT and time.monotonic() - first_at > _IMPATIENCE:
            raise KeyboardInterrupt
        received.append(number)

    numbers = [signal.SIGINT, signal.SIGTERM]
    hang_up = getattr(signal, "SIGBREAK" if os.name == "nt" else "SIGHUP")
    if signal.getsignal(hang_up) != signal.SIG_IGN:  # as under nohup, which asks to outlive it
        numbers.append(hang_up)
    in_main_thread = threading.current_thread() is threading.main_thread()
    handlers = {each: signal.signal(each, note) for each in numbers if in_main_thread}
    try:
        yield received
    finally:
        for each, handler in handlers.items():
            signal.signal(each, handler)
