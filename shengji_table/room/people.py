"""Who may come to the table, the secrets by which they are known, and where they sit."""

import contextlib
import secrets
from collections.abc import Collection
from pathlib import Path
from typing import Literal

import pydantic

from shengji_env.files import first_problem, write_atomically

from ..base import Refused, Seat
from ..play.names import folded, free_name
from ..play.setup import HOST, Seated, Setup

MOST_GUESTS = 12
_REMOVED_KEPT = 32


def _new_secret() -> str:
    return secrets.token_urlsafe(16)


def _same(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), secret.encode())


class Person(pydantic.BaseModel, strict=True, extra="forbid"):
    id: str
    key: str = pydantic.Field(default_factory=_new_secret, min_length=16, repr=False)
    name: str = ""
    place: Seat | None = None  # in the one seating, which a shared match follows


class _Register(pydantic.BaseModel, strict=True, extra="forbid"):
    version: Literal[1, 2, 3] = 3
    invitation: str = pydantic.Field(default_factory=_new_secret, min_length=16, repr=False)
    people: list[Person] = pydantic.Field(default_factory=lambda: [Person(id=HOST, place=0)])
    removed: list[str] = pydantic.Field([], repr=False)  # dead keys, so that their owners are told
    gone: list[str] = []  # their ids, so that no earlier match waits for them


class People:
    """Kept in a folder that only its owner can read, so that a restart locks nobody out."""

    def __init__(self, folder: Path, sharing: bool) -> None:
        self.sharing, self._path = sharing, folder / "private" / "people.json"
        self._written = self._path.read_bytes() if self._path.exists() else b"{}"
        try:
            saved = _Register.model_validate_json(self._written)
        except pydantic.ValidationError as error:
            raise ValueError(
                f"{self._path} cannot be read ({first_problem(error)}): delete it to get new links"
            ) from None
        self.invitation, self._removed, self._gone = saved.invitation, saved.removed, saved.gone
        self.everyone = {each.id: each for each in saved.people}
        self.host, self._ticket = self.everyone[HOST], ""
        self.flush()

    def flush(self) -> bool:
        """Save any change, and return whether all is saved. If not, the keys last for this run."""
        now = _Register(invitation=self.invitation, removed=self._removed, gone=self._gone)
        now.people = [*self.everyone.values()]
        data = now.model_dump_json(indent=1).encode()
        if data != self._written:
            with contextlib.suppress(OSError):
                self._path.parent.mkdir(mode=0o700, exist_ok=True)
                write_atomically(self._path, data)
                self._written = data
        return data == self._written

    @property
    def admitted(self) -> dict[str, Person]:
        return self.everyone if self.sharing else {HOST: self.host}

    def invitation_link(self, url: str) -> str:
        return f"{url}#invitation={self.invitation}"

    def new_ticket(self) -> str:
        """It stands for the host's key once, since other users can read a browser's command line."""
        self._ticket = _new_secret()
        return self._ticket

    def redeem(self, ticket: str) -> Person | None:
        if not (self._ticket and _same(ticket, self._ticket)):
            return None
        self._ticket = ""
        return self.host

    def owner_of(self, key: str) -> Person | None:
        return next((each for each in self.admitted.values() if _same(key, each.key)), None)

    def invites(self, secret: str) -> bool:
        return self.sharing and _same(secret, self.invitation)

    def was_removed(self, key: str) -> bool:
        return any(_same(key, each) for each in self._removed)

    def join(self, name: str, present: Collection[str]) -> Person:
        """The name of a guest who is not `present` is free: it may be they, in another browser."""
        rivals = [self.everyone[each].name for each in {*present, HOST} & self.everyone.keys()]
        person = Person(id=secrets.token_hex(4), name=free_name(name, rivals))
        if len(self.everyone) - bool(self.former_self(person, present)) > MOST_GUESTS:
            raise Refused("table_full", count=MOST_GUESTS)
        self.everyone[person.id] = person
        return person

    def rename(self, person: Person, name: str) -> None:
        rivals = [each.name for each in self.everyone.values() if each is not person]
        if name != person.name:
            person.name = free_name(name, rivals, is_host=person is self.host)

    def former_self(self, person: Person, present: Collection[str]) -> Person | None:
        """Return the absent guest whose name this newcomer has given. The host says if it is they."""
        absent = (each for each in self.everyone.values() if each.id not in (*present, HOST))
        same = (each for each in absent if folded(each.name) == folded(person.name))
        return next((each for each in same if each is not person and person.place is None), None)

    def merge(self, newcomer: Person, former: Person) -> None:
        """Give the former guest the new key, so that they keep their seat in every match."""
        former.key = self.everyone.pop(newcomer.id).key
        self._save_revocation()

    def remove(self, guest: Person) -> None:
        """The invitation changes too, or the guest could come straight back."""
        self._removed = [*self._removed, self.everyone.pop(guest.id).key][-_REMOVED_KEPT:]
        self._gone, self.invitation = [*self._gone, guest.id], _new_secret()
        self._save_revocation()

    def places(self, seats: int) -> dict[str, int]:
        """Return the seating at a table of this size. Those beyond it take the free seats."""
        placed = {each.id: each.place for each in self.everyone.values() if each.place is not None}
        free = [seat for seat in range(seats) if seat not in placed.values()]
        beyond = [person for person, place in placed.items() if place >= seats]
        within = {person: place for person, place in placed.items() if place < seats}
        return within | dict(zip(beyond, free, strict=False))

    def seating(self, seats: int) -> list[Seated]:
        places = self.places(seats).items()
        return [Seated(person=id, name=self.everyone[id].name, seat=seat) for id, seat in places]

    def move(self, person: str | None, seat: int, seats: int) -> None:
        """Seat that person, or nobody. Whoever sat there changes places with them."""
        places = self.places(seats)
        for each, place in places.items():
            self.everyone[each].place = places.get(person or "") if place == seat else place
        if person:
            self.everyone[person].place = seat

    def seat_all(self, present: Collection[str], seats: int) -> None:
        """Give the free seats to those who are present and have none."""
        for person in self.everyone:
            places = self.places(seats)
            free = {*range(seats)} - {*places.values()}
            if free and person in present and person not in places:
                self.move(person, min(free), seats)

    def knows(self, setup: Setup) -> bool:
        return all(each.person in self.everyone for each in setup.guests)

    def adopt(self, setup: Setup) -> None:
        """Sit as a shared match's people did. One whose key is lost can be given back their seat."""
        if not setup.shared:
            return
        for each in setup.guests:
            if each.person not in self._gone:
                self.everyone.setdefault(each.person, Person(id=each.person, name=each.name))
        self.host.name = self.host.name or setup.host_name
        for person in self.everyone.values():
            person.place = setup.seat_of(person.id)

    def _save_revocation(self) -> None:
        """A dead key must not come back with a restart. Deleting a file needs no room on the disk."""
        if not self.flush():
            self._path.unlink(missing_ok=True)
