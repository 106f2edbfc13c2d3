"""Who may come to the table, and the secrets by which they are known."""

import contextlib
import secrets
import unicodedata
from pathlib import Path
from typing import Literal

import pydantic

from shengji_env.files import first_problem, write_atomically
from shengji_env.game.credits import UNNAMED_PERSON

from ..base import Checked, Refused, Seat
from ..play.setup import HOST

MOST_GUESTS, LONGEST_NAME = 12, 16


def _new_secret() -> str:
    return secrets.token_urlsafe(16)


def _same(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), secret.encode())


class Person(Checked):
    id: str
    key: str = pydantic.Field(default_factory=_new_secret, min_length=16, repr=False)
    name: str = ""
    place: Seat | None = None  # the seat taken in the lobby, for the next match


class _Register(Checked):
    version: Literal[1] = 1
    invitation: str = pydantic.Field(default_factory=_new_secret, min_length=16, repr=False)
    people: list[Person] = pydantic.Field(default_factory=lambda: [Person(id=HOST, place=0)])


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
        self.invitation = saved.invitation
        self._people = {each.id: each for each in saved.people}
        self._ticket: str | None = None
        if is_new:
            with contextlib.suppress(OSError):  # on a full disk, the keys last for this run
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

    def join(self, name: str) -> Person:
        if len(self._people) > MOST_GUESTS:
            raise Refused("table_full", count=MOST_GUESTS)
        return self._put(Person(id=secrets.token_hex(4), name=self._free_name(name, None)))

    def rename(self, person: str, name: str) -> None:
        self._put(self._people[person].model_copy(update={"name": self._free_name(name, person)}))

    def seat(self, person: str, place: int | None) -> None:
        taken = {each.place for each in self._people.values() if each.id != person}
        if (place is None and person == HOST) or (place is not None and place in taken):
            raise Refused("seat_taken")
        self._put(self._people[person].model_copy(update={"place": place}))

    def remove(self, guest: str) -> None:
        """The invitation changes too, or the guest could come straight back."""
        self._people.pop(guest, None)
        self.invitation = _new_secret()
        self._save()

    def _free_name(self, text: str, person: str | None) -> str:
        """Without control characters, which could hide or reverse the text round a name."""
        shown = "".join(
            each for each in text if unicodedata.category(each) not in ("Cc", "Cf", "Cs")
        )
        name = " ".join(shown.split())
        if not 0 < len(name) <= LONGEST_NAME:
            raise Refused("bad_name", count=LONGEST_NAME)
        taken = [each.name for each in self._people.values() if each.id != person]
        if name.casefold() in map(str.casefold, [*taken, UNNAMED_PERSON]):
            raise Refused("name_taken")
        return name

    def _put(self, person: Person) -> Person:
        before, self._people = self._people, self._people | {person.id: person}
        try:
            self._save()
        except OSError:
            self._people = before
            raise
        return person

    def _save(self) -> None:
        register = _Register(invitation=self.invitation, people=list(self._people.values()))
        self._path.parent.mkdir(mode=0o700, exist_ok=True)
        write_atomically(self._path, register.model_dump_json(indent=1).encode())
