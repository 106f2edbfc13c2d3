"""A command, and the processes that run it: one for each seat, so that none sees two hands of a deal."""

import codecs
import contextlib
import contextvars
import os
import shlex
import sys
import threading
import time
import weakref
from collections.abc import Iterator
from typing import NamedTuple, TypeVar

import pydantic

from shengji_env.envs.whole_moves import PlayerFailed
from shengji_env.files import first_problem

from ...names import PROGRAM
from .messages import GREETING, Answer, Greeting
from .process import LONGEST_LINE, Process

MOVE_SECONDS = 30.0
_START_SECONDS = 30.0  # or a move's, if those are more
_EXIT_SECONDS = 1.0

Message = TypeVar("Message", Greeting, Answer)
Place = tuple[int, int]  # a playing, and a seat


class Overrun(PlayerFailed):
    """A program did not answer in time."""


class _Terms(NamedTuple):
    seconds: float = MOVE_SECONDS
    playing: int = 0


_terms = contextvars.ContextVar("terms", default=_Terms())  # noqa: B039
_programs: "weakref.WeakSet[Program]" = weakref.WeakSet()


@contextlib.contextmanager
def terms(seconds: float, playing: int = 0) -> Iterator[None]:
    """Meanwhile, give every program so many seconds for a move.

    Each `playing` of the same deals has processes of its own, since one that had watched a deal to
    its end would know every hand.
    """
    token = _terms.set(_Terms(seconds, playing))
    try:
        yield
    finally:
        _terms.reset(token)


def _end(processes: dict[Place | None, Process]) -> None:
    for process in processes.values():
        process.close_input()
    deadline = time.monotonic() + _EXIT_SECONDS
    while processes:
        processes.popitem()[1].end(deadline - time.monotonic())


def end_programs() -> None:
    """End every program's processes. One that is asked again starts afresh."""
    for program in list(_programs):
        with program.lock:
            _end(program.processes)


def _forget_processes() -> None:
    for program in _programs:
        program.processes.clear()


if sys.platform != "win32":  # a fork must neither talk to its parent's processes, nor end them
    os.register_at_fork(after_in_child=_forget_processes)


class Program:
    """Nothing starts until it is needed. Copies share its processes, and a pickle has none."""

    def __init__(
        self, name: str, folder: str | None = None, wants: list[str] | None = None
    ) -> None:
        text = name.removeprefix(PROGRAM)
        try:
            self._command = text if sys.platform == "win32" else shlex.split(text)
        except ValueError as error:
            raise ValueError(f"{name} is not a command: {error}") from None
        if not text.strip():
            raise ValueError(f'after {PROGRAM} comes a command, as in "{PROGRAM}node bot.js"')
        self.name, self._folder, self._wants = name, folder or os.getcwd(), wants
        self.processes: dict[Place | None, Process] = {}  # under None, one that has no seat yet
        self.lock = threading.Lock()
        _programs.add(self)
        weakref.finalize(self, _end, self.processes)

    def __reduce__(self) -> tuple[object, ...]:
        return Program, (self.name, self._folder, self._wants)

    def __deepcopy__(self, memo: object) -> "Program":
        return self

    @property
    def wants(self) -> list[str]:
        """What its first process asked for."""
        with self.lock:
            if self._wants is None:
                self._wants = [*self._start().wants]
        return self._wants

    def ask(self, seat: int, request: bytes, spent: float) -> tuple[Answer, float]:
        """Return its answer, and the seconds that the move has now taken, of which `spent` before."""
        limit, playing = _terms.get()
        place = playing, seat
        with self.lock:
            if place not in self.processes:
                if None not in self.processes:
                    self._start()
                self.processes[place] = self.processes.pop(None)
            started, late = time.monotonic(), f"did not finish a move within {limit:g} s"
            answer = self._exchange(place, request, Answer, limit - spent, late)
            return answer, spent + time.monotonic() - started

    def _start(self) -> Greeting:
        try:
            self.processes[None] = Process(self._command, self._folder)
        except (OSError, ValueError) as error:
            raise PlayerFailed(f"could not start: {error}", self.name) from None
        limit = max(_START_SECONDS, _terms.get().seconds)
        late = f"did not print and flush its first line, {GREETING}, within {limit:g} s"
        return self._exchange(None, b"", Greeting, limit, late)

    def _exchange(
        self, place: Place | None, line: bytes, kind: type[Message], seconds: float, late: str
    ) -> Message:
        """Send a line and read the reply. A process that fails is ended, since it is out of step."""
        process, failure, printed = self.processes.pop(place), PlayerFailed, b""
        try:
            printed = process.exchange(line, seconds).removeprefix(codecs.BOM_UTF8)
            if len(printed) > LONGEST_LINE:
                problem = f"printed a line of over {LONGEST_LINE:,} bytes"
            elif b"\n" in printed.strip():
                problem = f"printed more than one line, {_quoted(printed)}"
            elif printed:
                message = kind.model_validate_json(printed)
                self.processes[place] = process
                return message
        except pydantic.ValidationError as error:
            problem = (
                f"printed {_quoted(printed)} in place of {kind.example} ({first_problem(error)})"
            )
        except TimeoutError:
            failure, problem = Overrun, late
        except BaseException:
            process.end()
            raise
        if printed or failure is Overrun:
            process.end()
        else:
            status = process.end(_EXIT_SECONDS)
            problem = "closed its output" if status is None else f"exited with status {status}"
        words = process.last_words()
        raise failure(problem + f"; its stderr ends: {words}" * bool(words), self.name)


def _quoted(printed: bytes) -> str:
    return repr(printed[:80].decode(errors="replace").strip())
