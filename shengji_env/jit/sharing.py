"""Sharing a compilation between processes: helpers on the spare cores, and one report of progress."""

import atexit
import contextlib
import functools
import os
import pkgutil
import queue
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import loky
from tqdm import tqdm

from .cache import cache_root, locked

_MOST_HELPERS = 3  # more would only wait for one another's callees
_IDLE_SECONDS = 10.0  # work that follows within this is the same wait
_HELP = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"

_helpers: list[subprocess.Popen[bytes]] = []


@atexit.register
def _dismiss_helpers() -> None:
    for helper in _helpers:
        with helper:
            helper.kill()


def _ask_helpers(name: str) -> None:
    """They are only a help: whatever they leave undone, this process does."""
    for helper in [each for each in _helpers if each.poll() is not None]:
        with helper:
            _helpers.remove(helper)
    with contextlib.suppress(OSError):
        while len(_helpers) < min(_MOST_HELPERS, loky.cpu_count() - 1):
            command, nowhere = [sys.executable, "-c", _HELP, *sys.path], subprocess.DEVNULL
            _helpers.append(subprocess.Popen(command, 0, None, subprocess.PIPE, nowhere, nowhere))
        for helper in _helpers:
            assert helper.stdin
            helper.stdin.write(f"{name}\n".encode())


def serve() -> None:
    """Compile the kernels that the parent names, until it ends or falls silent."""
    names: queue.SimpleQueue[str] = queue.SimpleQueue()

    def listen() -> None:
        for line in sys.stdin:
            names.put(line.strip())
        os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    try:
        while True:
            pkgutil.resolve_name(names.get(timeout=_IDLE_SECONDS)).build(lambda: None)
    finally:
        os._exit(0)


@functools.cache
def _announce(marker: Path) -> None:
    with contextlib.suppress(OSError):
        if time.time() - marker.stat().st_mtime < _IDLE_SECONDS:
            return  # another process has just said it
    print("shengji-env: compiling, once only; this takes up to half a minute", file=sys.stderr)


@contextlib.contextmanager
def shared_work(name: str, kernels: int) -> Iterator[Callable[[], object]]:
    """Give a function to call as each kernel is done. The first process to begin leads the others."""
    marker = cache_root() / "announced"
    with locked(cache_root() / "leader") as leads:
        if leads:
            _announce(marker)
            _ask_helpers(name)
        options = {"unit": "kernel", "delay": 1, "leave": False, "disable": None if leads else True}
        with tqdm(desc="compiling", total=kernels, **options) as bar:  # only on a terminal

            def advance() -> None:
                bar.update()
                with contextlib.suppress(OSError):
                    marker.touch()

            yield advance
