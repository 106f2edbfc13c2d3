"""One child process that answers a line with a line, and that nothing it does can block us."""

import contextlib
import functools
import io
import os
import queue
import signal
import subprocess
import sys
import threading
from pathlib import Path
from typing import cast

LONGEST_LINE = 2**16
_TAIL_BYTES = 1000  # enough for a message above a stack trace


@functools.cache
def _keeper(owner: int) -> "subprocess.Popen[bytes]":
    """Start keeper.py, once for each process of ours."""
    command = [sys.executable, "-I", "-S", str(Path(__file__).with_name("keeper.py"))]
    quiet = subprocess.DEVNULL
    return subprocess.Popen(command, 0, None, subprocess.PIPE, quiet, quiet, start_new_session=True)


def _tell_keeper(group: int) -> None:
    if sys.platform != "win32" and (pipe := _keeper(os.getpid()).stdin):
        pipe.write(b"%d\n" % group)


class Process:
    """It has a session of its own, so that Ctrl-C reaches only us, and its children end with it."""

    def __init__(self, command: str | list[str], folder: str) -> None:
        pipe = subprocess.PIPE
        self._child = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=pipe, cwd=folder, start_new_session=True
        )
        _tell_keeper(self._child.pid)
        self._sent: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._received: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._tail, self._listener = b"", threading.Thread(target=self._keep_tail, daemon=True)
        self._listener.start()
        threading.Thread(target=self._talk, daemon=True).start()

    def exchange(self, line: bytes, seconds: float) -> bytes:
        """Send a line, and return what it prints up to a newline: nothing, if it has ended."""
        self._sent.put(line)
        try:
            return self._received.get(timeout=min(max(seconds, 0), threading.TIMEOUT_MAX))
        except queue.Empty:
            raise TimeoutError from None

    def close_input(self) -> None:
        self._sent.put(None)

    def end(self, grace: float = 0.0) -> int | None:
        """Kill it, once it has had so many seconds to exit. Return its status, if it did exit."""
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._child.wait(grace)
        status = self._child.returncode
        with contextlib.suppress(OSError):
            if sys.platform == "win32":
                self._child.kill()
            else:
                os.killpg(self._child.pid, signal.SIGKILL)
        self._child.wait()
        _tell_keeper(self._child.pid)
        self.close_input()
        return status

    def last_words(self) -> str:
        """Return the end of an ended process's stderr, as one printable line."""
        self._listener.join(1.0)
        text = self._tail.decode(errors="replace")
        return " ".join("".join(each if each.isprintable() else " " for each in text).split())

    def _talk(self) -> None:
        stdin, stdout = self._child.stdin, cast(io.BufferedReader, self._child.stdout)
        assert stdin
        with contextlib.suppress(OSError), stdout, stdin:
            while (line := self._sent.get()) is not None:
                stdin.write(line)
                stdin.flush()
                printed = b""
                while b"\n" not in printed and len(printed) <= LONGEST_LINE:
                    if not (more := stdout.read1()):
                        break
                    printed += more
                self._received.put(printed)
        self._received.put(b"")

    def _keep_tail(self) -> None:
        with cast(io.BufferedReader, self._child.stderr) as stderr:
            while more := stderr.read1():
                self._tail = (self._tail + more)[-_TAIL_BYTES:]
