"""Commands about who is at the table."""

import pydantic

from shengji_env.arrays import JsonObject

from ...base import Refused, Seat
from ...play.setup import Seated
from ..clock import Pace
from .base import Asker, Command


class Attend(Command):
    """Also a page's heartbeat. The pace is the host's to set."""

    open_to = "the invited"
    attentive: bool
    pace: Pace | None = None

    def run(self, asker: Asker) -> None:
        asker.page.attentive = self.attentive
        if asker.is_host and self.pace:
            asker.room.pace = self.pace


class GiveName(Command):
    open_to = "the invited"
    name: str = pydantic.Field(max_length=200)

    def run(self, asker: Asker) -> JsonObject | None:
        if asker.page.person:
            asker.room.people.rename(asker.person, self.name)
            return None
        guest = asker.room.people.join(self.name)
        asker.page.person = guest.id
        return {"key": guest.key}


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
    """A latecomer takes over from a bot. Only among people, where the host has seen no other hand."""

    person: str
    seat: Seat

    def run(self, asker: Asker) -> None:
        guest = asker.room.people.admitted.get(self.person)
        with asker.room.changing() as sitting:
            setup = sitting.setup
            if not (guest and setup.shared) or setup.seat_of(guest.id) is not None:
                raise Refused("not_now")
            if self.seat in setup.people:
                raise Refused("seat_taken")
            seated = Seated(person=guest.id, name=guest.name, seat=self.seat)
            sitting.setup = setup.but(guests=[*setup.guests, seated])


class Remove(Command):
    person: str

    def run(self, asker: Asker) -> None:
        room = asker.room
        if self.person == asker.person:
            raise Refused("not_now")
        if room.library.current and (seat := room.sitting.setup.seat_of(self.person)) is not None:
            room.take_back = None
            room.offers.pop(seat, None)
            with room.changing() as sitting:
                sitting.set_autoplay(seat, False)
                guests = [each for each in sitting.setup.guests if each.seat != seat]
                sitting.setup = sitting.setup.but(guests=guests)
        room.people.remove(self.person)


COMMANDS: dict[str, type[Command]] = {
    "attend": Attend,
    "name": GiveName,
    "sit": Sit,
    "give_seat": GiveSeat,
    "remove": Remove,
}
