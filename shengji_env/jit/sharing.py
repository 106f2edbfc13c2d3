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
from collections.abc import Callable, Iterator

import loky
from tqdm import tqdm

from .cache import cache_root, locked

_MOST_HELPERS = 3  # more would only wait for one another's callees
_IDLE_SECONDS = 10.0  # a helper with nothing to do for so long ends
_HELP = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"

_helpers: list[subprocess.Popen[bytes]] = []
_until_exit = contextlib.ExitStack()


@atexit.register
def _dismiss_helpers() -> None:
    _until_exit.close()
    for helper in _helpers:
        with helper:
            helper.kill()


def _ask_helpers(name: str) -> None:
    """Ask helper processes to compile a kernel. This process does what they leave undone."""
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
    # Numba would import it later. On Windows that hangs while a thread reads stdin (NumPy's #24290).
    import scipy.linalg  # noqa: F401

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
def _announce() -> None:
    """Say once that compiling has begun, unless another process has said so."""
    if _until_exit.enter_context(locked(cache_root() / "announced")):
        print("shengji-env: compiling, once only; this takes up to half a minute", file=sys.stderr)


@contextlib.contextmanager
def shared_work(name: str, kernels: int) -> Iterator[Callable[[], object]]:
    """Give a function to call as each kernel is done. The first process to begin leads the others."""
    with locked(cache_root() / "leader") as leads:
        if leads:
            _announce()
            _ask_helpers(name)
        hidden = None if leads else True  # None shows it on a terminal
        with tqdm(desc="compiling", total=kernels, delay=1, leave=False, disable=hidden) as bar:
            yield bar.update
