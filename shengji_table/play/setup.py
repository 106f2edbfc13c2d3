"""Who plays a match, and how. The fields up to `seat` are all that version 1 had."""

import time
import uuid
from typing import Annotated, Final, Literal

import pydantic

from shengji_env import SEATS
from shengji_env.game.credits import LONGEST_NAME

from ..base import Checked, Seat

VERSION: Final = 4
HOST = "host"  # the id of the person who runs the table
LONGEST_LABEL = 40
Label = Annotated[str, pydantic.Field(max_length=LONGEST_LABEL)]  # picks one of the table's bots
OWN_MODEL, PRETRAINED, SEARCH = "model", "pretrained", "pretrained+search"
RULE_BASED = ("heuristic", "baseline")
LABELS = (OWN_MODEL, PRETRAINED, SEARCH, *RULE_BASED)


def stamped(name: str) -> str:
    """A file name that sorts by date and is never used twice."""
    return f"{name}-{time.strftime('%Y%m%d-%H%M%S')}-{uuid.uuid4().hex[:6]}"


class Seated(Checked):
    person: str  # an id, which is no secret
    name: str = pydantic.Field(max_length=LONGEST_NAME)
    seat: Seat


class Setup(Checked):
    version: Literal[1, 2, 3, 4] = VERSION
    opponents: Label = "pretrained"
    single_deal: bool = False
    watch: bool = False
    seat: Seat = 0  # the host's, or their last
    # By seat, where they are not all `opponents`.
    bots: Annotated[list[Label], pydantic.Field(max_length=SEATS)] | None = None
    id: str = pydantic.Field(
        default_factory=lambda: stamped("match"), pattern=r"^[^/\\:\x00]{1,200}$"
    )
    started: float = pydantic.Field(default_factory=time.time, allow_inf_nan=False)
    host_name: str = pydantic.Field(default="", max_length=LONGEST_NAME)
    guests: list[Seated] = []
    shared: bool = False  # it has had guests, and stays secret from all even if they leave
    hints: bool = True
    guided: bool = False
    autoplay: list[Seat] = []  # people's seats that a bot plays for now
    paused: bool = False
    stage: pydantic.NonNegativeInt | None = None  # of the bidding, in the last deal
    ended: list[float | None] = []  # when each finished deal did, if it was played here
    foreknown: list[pydantic.NonNegativeInt] = []  # the deals whose cards the host had met before
    # Only a side game has this: the match that it took off the table, or "" if there was none.
    returns_to: str | None = None
    host_plays: bool = True
    held: list[dict[str, Seat]] = []  # by deal, if shared: the hand that each person was shown

    @property
    def people(self) -> dict[int, Seated]:
        host = Seated(person=HOST, name=self.host_name, seat=self.seat)
        hosts = [host] * (self.host_plays and not self.watch)
        return {each.seat: each for each in (*hosts, *self.guests)}

    def seat_of(self, person: str) -> int | None:
        return next((seat for seat, each in self.people.items() if each.person == person), None)

    def viewpoint(self, person: str) -> int | None:
        """Return the seat from which the person sees the deal. A host who watches has one too."""
        return self.seat if self.watch and person == HOST else self.seat_of(person)

    def seat_in(self, deal: int, person: str) -> int | None:
        """Return the seat that the person had in that deal, which counts from 0."""
        return self.held[deal].get(person) if deal < len(self.held) else self.seat_of(person)

    def bot_at(self, seat: int) -> str:
        return self.bots[seat] if self.bots else self.opponents

    def bot_labels(self, seats: int) -> set[str]:
        return {self.bot_at(seat) for seat in range(seats) if seat not in self.people}

    def but(self, **changes: object) -> "Setup":
        return self.model_copy(update=changes)

    def played_by(self, people: list[Seated]) -> "Setup":
        """Return it with these people in their seats. A bot that plays for one moves with them."""
        resting = {each.person for seat, each in self.people.items() if seat in self.autoplay}
        host = next((each for each in people if each.person == HOST), None)
        return self.but(
            seat=host.seat if host else self.seat,
            host_name=host.name if host else self.host_name,
            host_plays=host is not None,
            guests=sorted((each for each in people if each is not host), key=lambda at: at.seat),
            autoplay=sorted(each.seat for each in people if each.person in resting),
        )

    def check_seats(self, seats: int) -> None:
        named = [self.seat, *self.autoplay, *(each.seat for each in self.guests)]
        if max(named) >= seats or (self.bots and len(self.bots) != seats):
            raise ValueError(f"its players do not fit a table of {seats} seats")
