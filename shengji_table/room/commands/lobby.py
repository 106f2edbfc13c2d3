"""Commands about who is at the table."""

import pydantic

from shengji_env import Rules
from shengji_env.arrays import JsonObject

from ...base import Refused, Seat
from ...play.setup import Setup
from ..clock import Pace
from ..room import Room
from .base import Asker, Command


class Attend(Command):
    """Also a page's heartbeat. The pace is the host's to set."""

    open_to = "the invited"
    attentive: bool
    visible: bool = True
    pace: Pace | None = None

    def run(self, asker: Asker) -> None:
        asker.page.attentive, asker.page.visible = self.attentive, self.visible
        if asker.is_host and self.pace:
            asker.room.pace = self.pace


class GiveName(Command):
    open_to = "the invited"
    name: str = pydantic.Field(max_length=200)

    def run(self, asker: Asker) -> JsonObject | None:
        room = asker.room
        if asker.page.person:
            room.people.rename(asker.person, self.name)
            if room.library.current:
                room.land(room.sitting)
            return None
        guest = room.people.join(self.name, room.presence.here)
        asker.page.person = guest.id
        room.tell("arrived", guest.id)
        return {"key": guest.key}


class Plan(Command):
    """How many seats the lobby offers for the next match."""

    seats: int

    def run(self, asker: Asker) -> None:
        asker.room.next_seats = Rules(seats=self.seats).seats
        asker.room.people.fit(self.seats)


class ShareAt(Command):
    address: str

    def run(self, asker: Asker) -> None:
        if self.address not in asker.room.sharing.addresses:
            raise Refused("not_now")
        asker.room.sharing.share_at(self.address)


class Sit(Command):
    """In the lobby, for the next match. The host may move anyone."""

    open_to = "people"
    person: str
    place: Seat | None

    def run(self, asker: Asker) -> None:
        allowed = asker.is_host or self.person == asker.person
        if not allowed or self.person not in asker.room.people.admitted:
            raise Refused("not_allowed")
        asker.room.people.seat(self.person, self.place)


class GiveSeat(Command):
    """Any seat of the match at the table, with its level, to anyone in the lobby. Everyone is told."""

    person: str
    seat: Seat

    def run(self, asker: Asker) -> None:
        room, before = asker.room, asker.room.sitting.setup
        if self.person not in room.people.admitted or self.seat >= room.sitting.match.rules.seats:
            raise Refused("not_now")
        if self.seat in before.people:
            room.people.succeed(self.person, before.people[self.seat].person)
        _reseat(room, before.with_seat_given(self.seat, self.person))
        room.tell("seated", self.person)


class Remove(Command):
    person: str

    def run(self, asker: Asker) -> None:
        room = asker.room
        if self.person == asker.person:
            raise Refused("not_now")
        if room.library.current and room.sitting.setup.seat_of(self.person) is not None:
            _reseat(room, room.sitting.setup.without(self.person))
        room.people.remove(self.person)


def _reseat(room: Room, setup: Setup) -> None:
    """What a seat had asked for goes with the person who asked."""
    kept = {
        seat for seat, each in room.sitting.setup.people.items() if setup.people.get(seat) == each
    }
    room.offers = {seat: bid for seat, bid in room.offers.items() if seat in kept}
    room.take_back, room.ready, room.shown = None, room.ready & kept, room.shown & kept
    with room.changing() as sitting:
        sitting.setup = setup


COMMANDS: dict[str, type[Command]] = {
    "attend": Attend,
    "name": GiveName,
    "plan": Plan,
    "share_at": ShareAt,
    "sit": Sit,
    "give_seat": GiveSeat,
    "remove": Remove,
}
