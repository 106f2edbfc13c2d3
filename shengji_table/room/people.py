"""Who may come to the table, and the secrets by which they are known."""

import contextlib
import secrets
import unicodedata
from collections.abc import Collection
from pathlib import Path
from typing import Literal

import pydantic

from shengji_env.files import first_problem, write_atomically
from shengji_env.game.credits import UNNAMED_PERSON

from ..base import Checked, Refused, Seat
from ..play.setup import HOST

MOST_GUESTS, LONGEST_NAME = 12, 16
_REMOVED_KEPT = 32
# The page calls people by these, in one language or the other.
_FOR_THE_HOST, _FOR_NOBODY = ("host", "桌主"), ("you", "你", UNNAMED_PERSON)


def _new_secret() -> str:
    return secrets.token_urlsafe(16)


def _same(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), secret.encode())


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold()


class Person(Checked):
    id: str
    key: str = pydantic.Field(default_factory=_new_secret, min_length=16, repr=False)
    name: str = ""
    place: Seat | None = None  # the seat taken in the lobby, for the next match


class _Register(Checked):
    version: Literal[1, 2] = 2
    invitation: str = pydantic.Field(default_factory=_new_secret, min_length=16, repr=False)
    people: list[Person] = pydantic.Field(default_factory=lambda: [Person(id=HOST, place=0)])
    removed: list[str] = pydantic.Field(
        default=[], repr=False
    )  # dead keys, so that their owners are told


class People:
    """Kept in a folder that only its owner can read, so that a restart locks nobody out."""

    def __init__(self, folder: Path, sharing: bool) -> None:
        self.sharing, self._path = sharing, folder / "private" / "people.json"
        is_new = not self._path.exists()
        try:
            saved = (
                _Register() if is_new else _Register.model_validate_json(self._path.read_bytes())
            )
        except pydantic.ValidationError as error:
            raise ValueError(
                f"{self._path} cannot be read ({first_problem(error)}): delete it to get new links"
            ) from None
        self.invitation, self._removed = saved.invitation, saved.removed
        self._people = {each.id: each for each in saved.people}
        self._ticket: str | None = None
        self.unsaved = is_new
        self.flush()

    def flush(self) -> None:
        if self.unsaved:
            with contextlib.suppress(
                OSError
            ):  # until the disk has room, the keys last for this run
                self._save()

    @property
    def host(self) -> Person:
        return self._people[HOST]

    @property
    def admitted(self) -> dict[str, Person]:
        return self._people if self.sharing else {HOST: self.host}

    def invitation_link(self, url: str) -> str:
        return f"{url}#invitation={self.invitation}"

    def new_ticket(self) -> str:
        """It stands for the host's key once, since other users can read a browser's command line."""
        self._ticket = _new_secret()
        return self._ticket

    def redeem(self, ticket: str) -> Person | None:
        if not (self._ticket and _same(ticket, self._ticket)):
            return None
        self._ticket = None
        return self.host

    def owner_of(self, key: str) -> Person | None:
        return next((each for each in self.admitted.values() if _same(key, each.key)), None)

    def invites(self, secret: str) -> bool:
        return self.sharing and _same(secret, self.invitation)

    def was_removed(self, key: str) -> bool:
        return any(_same(key, each) for each in self._removed)

    def join(self, name: str, present: Collection[str]) -> Person:
        """The name of a guest who is not `present` is free: it may be they, in another browser.

        They are still a new person, with no seat, until the host says otherwise.
        """
        rivals = [each for each in self._people.values() if each.id in {*present, HOST}]
        person = Person(id=secrets.token_hex(4), name=_free_name(name, rivals, _FOR_THE_HOST))
        if len(self._people) - bool(self._namesakes(person)) > MOST_GUESTS:
            raise Refused("table_full", count=MOST_GUESTS)
        return self._put(person)

    def rename(self, person: str, name: str) -> None:
        own = self._people[person]
        if name != own.name:
            rivals = [each for each in self._people.values() if each is not own]
            name = _free_name(name, rivals, () if person == HOST else _FOR_THE_HOST)
            self._put(own.model_copy(update={"name": name}))

    def succeed(self, person: str, earlier: str) -> None:
        """Where the two have one name, they are one guest: the earlier key goes, and its place passes on."""
        own, before = self._people[person], self._people.get(earlier)
        if before in self._namesakes(own) and earlier != HOST:
            self._people[person] = own.model_copy(update={"place": self._people.pop(earlier).place})
            self._save_revocation()

    def fit(self, seats: int) -> bool:
        """Move people from places that such a table lacks to free ones. Return whether all fit."""
        for person in [*self._people.values()]:
            free = {*range(seats)} - {each.place for each in self._people.values()}
            if free and (person.place or 0) >= seats:
                self.seat(person.id, min(free))
        return all((each.place or 0) < seats for each in self.admitted.values())

    def seat(self, person: str, place: int | None) -> None:
        taken = {each.place for each in self._people.values() if each.id != person}
        if (place is None and person == HOST) or (place is not None and place in taken):
            raise Refused("seat_taken")
        self._put(self._people[person].model_copy(update={"place": place}))

    def remove(self, guest: str) -> None:
        """The invitation changes too, or the guest could come straight back."""
        if gone := self._people.pop(guest, None):
            self._removed = [*self._removed, gone.key][-_REMOVED_KEPT:]
            self.invitation = _new_secret()
            self._save_revocation()

    def _namesakes(self, person: Person) -> list[Person]:
        others = (each for each in self._people.values() if each.id != person.id)
        return [each for each in others if _folded(each.name) == _folded(person.name)]

    def _save_revocation(self) -> None:
        """A dead key must not come back with a restart. Deleting a file needs no room on the disk."""
        self.unsaved = True
        self.flush()
        if self.unsaved:
            self._path.unlink(missing_ok=True)

    def _put(self, person: Person) -> Person:
        before, self._people = self._people, self._people | {person.id: person}
        try:
            self._save()
        except OSError:
            self._people = before
            raise
        return person

    def _save(self) -> None:
        people = list(self._people.values())
        register = _Register(invitation=self.invitation, people=people, removed=self._removed)
        self._path.parent.mkdir(mode=0o700, exist_ok=True)
        write_atomically(self._path, register.model_dump_json(indent=1).encode())
        self.unsaved = False


def _free_name(text: str, rivals: list[Person], reserved: tuple[str, ...]) -> str:
    """Without control characters, which could hide or reverse the text round a name."""
    shown = "".join(each for each in text if unicodedata.category(each) not in ("Cc", "Cf", "Cs"))
    name = " ".join(shown.split())
    if not 0 < len(name) <= LONGEST_NAME:
        raise Refused("bad_name", count=LONGEST_NAME)
    if _folded(name) in (*reserved, *_FOR_NOBODY):
        raise Refused("name_reserved")
    if _folded(name) in (_folded(each.name) for each in rivals):
        raise Refused("name_taken")
    return name
