"""Who is at the table now: the open pages, and those who have only just gone."""

import asyncio
import dataclasses
from collections.abc import Callable

from shengji_env import Rules

RELOAD_SECONDS = 4.0


@dataclasses.dataclass(eq=False)
class Page:
    person: str | None  # None until someone with the invitation gives a name
    visible: bool = True  # and not behind another app, or a locked screen
    attentive: bool = False  # visible, and with nothing open over the table
    plan: Rules | None = None  # while the host has New game open
    stale: asyncio.Event = dataclasses.field(default_factory=asyncio.Event)


class Presence:
    """Someone who stops being `here` is called away only after the time that a reload takes."""

    def __init__(self, on_change: Callable[[], None]) -> None:
        self.pages: set[Page] = set()
        self.here: set[str] = set()
        self._leaving: dict[str, asyncio.TimerHandle] = {}
        self._on_change = on_change

    def is_away(self, person: str) -> bool:
        return person not in self.here and person not in self._leaving

    def update(self) -> None:
        """After any change to the pages."""
        before = self.here
        self.here = {page.person for page in self.pages if page.person and page.visible}
        for person in self.here & self._leaving.keys():
            self._leaving.pop(person).cancel()
        for person in before - self.here:
            loop = asyncio.get_running_loop()
            self._leaving[person] = loop.call_later(RELOAD_SECONDS, self._give_up_on, person)

    def _give_up_on(self, person: str) -> None:
        del self._leaving[person]
        self._on_change()
