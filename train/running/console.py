"""What a run prints. A terminal or a pipe that has closed must not cost it its work."""

import contextlib
import contextvars
import os
import shlex
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from tqdm import tqdm

from agents import plugins
from agents.names import ELSE
from shengji_env import Rules
from shengji_env.commands import COMMANDS

from ..config import Config

_SECONDS_PER_REDRAW, _SECONDS_PER_LOGGED_LINE = 0.5, 30
_shows_progress = contextvars.ContextVar("shows_progress", default=True)


@contextlib.contextmanager
def showing_progress(shows: bool) -> Iterator[None]:
    before = _shows_progress.set(shows)
    try:
        yield
    finally:
        _shows_progress.reset(before)


def say(text: str) -> None:
    if not _shows_progress.get() and not text.startswith(("note:", "warning:")):
        return
    with contextlib.suppress(OSError):
        tqdm.write(text)
        sys.stdout.flush()


def command(module: str, *words: str | Path) -> str:
    """Return it as this system's shell needs it typed, and in the way that this one was started."""
    parts = [sys.executable, "-m", module]
    names = [name for name, (its, _) in COMMANDS.items() if its == module]
    if names and (scripts := [x for x in sys.orig_argv[1:2] if Path(x).stem == "shengji"]):
        parts = [*scripts, *names]
    parts += map(str, words)
    return subprocess.list2cmdline(parts) if os.name == "nt" else shlex.join(parts)


def resume_command(folder: Path) -> str:
    return command("train.selfplay", "--resume", "--run-dir", folder)


def say_what_next(config: Config, model: str, folder: str) -> None:
    own_networks = [name for name in (config.network, config.critic) if name]
    if not all(map(plugins.is_trusted, own_networks)):
        model = "@".join([model, *own_networks])
    suffix = f"+endgame@{config.endgame}" if config.endgame else ""
    usual = Rules().to_dict()
    rules = [f"{name}={value}" for name, value in config.rules.items() if value != usual[name]]
    own = f"+only@{','.join(config.phases)}{ELSE}{config.stand_in}" if config.left_phases else ""
    contest = [model + suffix + own, "--against", config.judges[-1] + suffix]
    contest += ["--matches", "200"] if config.episode == "match" else ["--deals", "5000"]
    say("Next:")
    say("  " + command("agents.arena", *contest, *(["--rules", *rules] if rules else [])))
    say("  " + command("shengji_table", "--model", model))
    say("  " + command("tensorboard.main", "--logdir", folder))


class ProgressBar:
    def __init__(self, share: float) -> None:
        self._bar = tqdm(
            total=100,
            initial=100 * share,
            bar_format="{percentage:3.0f}%|{bar}| {elapsed}<{remaining}{postfix}",
            mininterval=_SECONDS_PER_REDRAW if sys.stderr.isatty() else _SECONDS_PER_LOGGED_LINE,
            smoothing=0.05,
            disable=not _shows_progress.get(),
        )

    def show(self, share: float, text: str) -> None:
        self._bar.set_postfix_str(text, refresh=False)
        with contextlib.suppress(OSError):
            self._bar.update(100 * share - self._bar.n)

    def close(self) -> None:
        with contextlib.suppress(OSError):
            self._bar.close()
