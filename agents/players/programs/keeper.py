"""A script that kills the programs of a process that was itself killed, and so could not.

It reads a process group's number when that starts, and again when it has ended.
"""

import contextlib
import os
import signal
import sys

if __name__ == "__main__":
    running: set[int] = set()
    for line in sys.stdin:
        running ^= {int(line)}
    for group in running:
        with contextlib.suppress(OSError):
            os.killpg(group, signal.SIGKILL)
