"""What the commands share: a user's mistake ends in one line, never a traceback."""

import argparse
import io
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable
from types import FrameType
from typing import NoReturn, TextIO

import loky

_GRACE_SECONDS = 3.0


class Parser(argparse.ArgumentParser):
    def __init__(self, module: str, description: str | None) -> None:
        super().__init__(
            f"python -m {module}",
            description=description,
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"error: {message} (see --help)\n")

    def add_number(self, flag: str, default: int, meaning: str, lowest: int = 1) -> None:
        words = f"{meaning} (default: {default})"
        self.add_argument(flag, type=at_least(lowest), default=default, metavar="N", help=words)

    def add_rules(self) -> None:
        self.add_argument(
            "--rules",
            nargs="+",
            action="extend",
            default=[],
            metavar="RULE=VALUE",
            help="house rules, such as swaps=false seats=5 last_level=5; or classic, the four-player game",
        )


def at_least(lowest: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not text.strip().isdecimal() or int(text) < lowest:
            raise argparse.ArgumentTypeError(
                f"must be a whole number, {lowest} or more, not {text!r}"
            )
        return int(text)

    return parse


def usable_cores() -> int:
    """Within this process's affinity, its container's quota, and what Windows can wait on."""
    return int(loky.cpu_count())


def become_worker() -> None:
    """In a spawned process: leave Ctrl-C to the parent, and end if the parent is killed."""

    def end_with(parent: multiprocessing.process.BaseProcess) -> None:
        parent.join()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with, args=[multiprocessing.parent_process()], daemon=True).start()


def insist_on_interrupts() -> None:
    """Ctrl-C ends this process soon, even if a user's code catches the KeyboardInterrupt."""

    def interrupted(number: int, frame: FrameType | None) -> None:
        deadline = threading.Timer(_GRACE_SECONDS, os._exit, [130])
        deadline.daemon = True
        deadline.start()
        raise KeyboardInterrupt

    signal.signal(signal.SIGINT, interrupted)


def reserve_stdout() -> TextIO:
    """From now on, what this process and its children print goes to stderr. Return the true stdout."""
    sys.stdout.flush()
    reserved = open(os.dup(sys.stdout.fileno()), "w", encoding="utf-8")  # noqa: SIM115
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    return reserved


def run(main: Callable[[], None]) -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # for consoles without Chinese
    try:
        main()
    except OSError as error:
        cause = f"{error.filename}: {error.strerror}" if error.filename else error
        sys.exit(f"error: {cause}")
    except ValueError as error:
        sys.exit(f"error: {' '.join(str(error).split())}")
    except KeyboardInterrupt:
        sys.exit(130)
