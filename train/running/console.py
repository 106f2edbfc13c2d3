"""What a run prints. A terminal or a pipe that has closed must not cost it its work."""

import contextlib
import os
import shlex
import subprocess
import sys
from pathlib import Path

from tqdm import tqdm

_SECONDS_PER_REDRAW, _SECONDS_PER_LOGGED_LINE = 0.5, 30


def say(text: str) -> None:
    with contextlib.suppress(OSError):
        tqdm.write(text)
        sys.stdout.flush()


def command(module: str, *words: str | Path) -> str:
    """As this system's shell needs it typed."""
    parts = [sys.executable, "-m", module, *map(str, words)]
    return subprocess.list2cmdline(parts) if os.name == "nt" else shlex.join(parts)


def resume_command(folder: Path) -> str:
    return command("train.selfplay", "--resume", "--run-dir", folder)


class ProgressBar:
    def __init__(self, share: float) -> None:
        self._bar = tqdm(
            total=100,
            initial=100 * share,
            bar_format="{percentage:3.0f}%|{bar}| {elapsed}<{remaining}{postfix}",
            mininterval=_SECONDS_PER_REDRAW if sys.stderr.isatty() else _SECONDS_PER_LOGGED_LINE,
            smoothing=0.05,
        )

    def show(self, share: float, text: str) -> None:
        self._bar.set_postfix_str(text, refresh=False)
        with contextlib.suppress(OSError):
            self._bar.update(100 * share - self._bar.n)

    def close(self) -> None:
        with contextlib.suppress(OSError):
            self._bar.close()
