"""Commands about who is at the table."""

import pydantic

from shengji_env import Rules
from shengji_env.arrays import JsonObject

from ...base import Refused, Seat
from ..clock import Pace
from .base import Asker, Command


class Attend(Command):
    """Also a page's heartbeat. The pace, and the rules in an open New game, are the host's."""

    open_to = "the invited"
    attentive: bool
    visible: bool = True
    pace: Pace | None = None
    plan: JsonObject | None = None

    def run(self, asker: Asker) -> None:
        asker.page.attentive, asker.page.visible = self.attentive, self.visible
        if asker.is_host:
            asker.room.pace = self.pace or asker.room.pace
            asker.page.plan = None if self.plan is None else Rules.from_dict(self.plan)


class GiveName(Command):
    open_to = "the invited"
    name: str = pydantic.Field(max_length=200)

    def run(self, asker: Asker) -> JsonObject | None:
        room = asker.room
        if asker.page.person:
            room.people.rename(room.person(asker.person), self.name)
            return None
        guest = room.people.join(self.name, room.presence.here)
        asker.page.person = guest.id
        room.tell("arrived", guest.id)
        return {"key": guest.key}


class ShareAt(Command):
    address: str

    def run(self, asker: Asker) -> None:
        if self.address not in asker.room.sharing.addresses:
            raise Refused("not_now")
        asker.room.sharing.share_at(self.address)


class Sit(Command):
    """A guest may take a free seat. The host may give any seat to anyone, or to nobody."""

    open_to = "people"
    person: str | None
    seat: Seat

    def run(self, asker: Asker) -> None:
        room, seats = asker.room, asker.room.rules.seats
        others = [at for each, at in room.people.places(seats).items() if each != self.person]
        if not asker.is_host and self.person != asker.person:
            raise Refused("not_allowed")
        if not asker.is_host and self.seat in others:
            raise Refused("seat_taken")
        if self.seat >= seats or (self.person and room.former_self(self.person)):
            raise Refused("not_now")
        room.people.move(self.person, self.seat, seats)


class GiveBack(Command):
    person: str

    def run(self, asker: Asker) -> None:
        asker.room.give_back(self.person)


class LetIn(Command):
    """Share a match that was begun alone."""

    def run(self, asker: Asker) -> None:
        room = asker.room
        if not room.sitting.setup.shared and room.history.knows_cards(room.sitting):
            raise Refused("cards_known")
        room.seat_all(room.sitting.match.rules.seats)
        with room.changing() as sitting:
            sitting.setup = sitting.setup.but(shared=True)


class Remove(Command):
    person: str

    def run(self, asker: Asker) -> None:
        if self.person == asker.person:
            raise Refused("not_now")
        asker.room.tell("removed", self.person)
        asker.room.people.remove(asker.room.person(self.person))


COMMANDS: dict[str, type[Command]] = {
    "attend": Attend,
    "name": GiveName,
    "share_at": ShareAt,
    "sit": Sit,
    "give_back": GiveBack,
    "let_in": LetIn,
    "remove": Remove,
}
