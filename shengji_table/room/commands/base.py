"""What a command is, and who is asking."""

from collections.abc import Callable
from typing import ClassVar, Literal, NamedTuple

from shengji_env.arrays import JsonObject

from ...base import Checked, Refused
from ...play.setup import HOST
from ..presence import Page
from ..room import Room

Audience = Literal["host", "people", "the invited"]
Slow = Callable[[], JsonObject]  # work for a thread, which must not change the room


class Asker(NamedTuple):
    room: Room
    page: Page

    @property
    def is_host(self) -> bool:
        return self.page.person == HOST

    @property
    def person(self) -> str:
        if self.page.person is None:
            raise Refused("not_allowed")
        return self.page.person

    @property
    def seat(self) -> int:
        """It comes from the asker's secret, and never from a request."""
        if (seat := self.room.sitting.setup.seat_of(self.person)) is None:
            raise Refused("not_allowed")
        return seat


class Command(Checked):
    open_to: ClassVar[Audience] = "host"

    def run_for(self, asker: Asker) -> JsonObject | Slow | None:
        known = asker.page.person is not None
        if not {"host": asker.is_host, "people": known, "the invited": True}[self.open_to]:
            raise Refused("not_allowed")
        return self.run(asker)

    def run(self, asker: Asker) -> JsonObject | Slow | None:
        raise NotImplementedError
