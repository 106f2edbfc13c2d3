"""Who plays a match, and how. The fields up to `seat` are all that version 1 had."""

import time
import uuid
from collections.abc import Mapping
from typing import Annotated, Final, Literal

import pydantic

from shengji_env import SEATS
from shengji_env.game.credits import LONGEST_NAME

from ..base import Checked, Seat

VERSION: Final = 4
HOST = "host"  # the id of the person who runs the table
Label = Annotated[str, pydantic.Field(max_length=40)]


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
    seat: Seat = 0  # the host's
    # By seat, where they are not all `opponents`: an arena's record mixes them.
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

    @property
    def people(self) -> dict[int, Seated]:
        host = [] if self.watch else [Seated(person=HOST, name=self.host_name, seat=self.seat)]
        return {each.seat: each for each in (*host, *self.guests)}

    def seat_of(self, person: str) -> int | None:
        return next((seat for seat, each in self.people.items() if each.person == person), None)

    def bot_at(self, seat: int) -> str:
        return self.bots[seat] if self.bots else self.opponents

    def bot_labels(self, seats: int) -> set[str]:
        return {self.bot_at(seat) for seat in range(seats) if seat not in self.people}

    def but(self, **changes: object) -> "Setup":
        return self.model_copy(update=changes)

    def renamed(self, names: Mapping[str, str]) -> "Setup":
        """With the names that these people have now, by their ids."""
        guests = [
            each.model_copy(update={"name": names.get(each.person, each.name)})
            for each in self.guests
        ]
        host_name = names[HOST] or self.host_name
        return self.but(guests=guests, host_name=host_name) if self.shared else self

    def without(self, person: str) -> "Setup":
        """A bot has that guest's seat. If it was the host's before, the host has it again."""
        seat = self.seat_of(person)
        return self.but(
            guests=[each for each in self.guests if each.person != person],
            autoplay=[each for each in self.autoplay if each != seat],
        )

    def with_seat_given(self, seat: int, person: str) -> "Setup":
        """A host whose own seat goes to a guest looks on from it, until taking another."""
        setup = self.without(person)
        guests = [each for each in setup.guests if each.seat != seat]
        if person == HOST:
            setup = setup.but(seat=seat, guests=guests)
        else:
            setup = setup.but(guests=[*guests, Seated(person=person, name="", seat=seat)])
            setup = setup.but(shared=True, guided=False)
        autoplay = {*setup.autoplay, *[setup.seat] * self.watch} - {seat}
        setup = setup.but(watch=False)
        return setup.but(autoplay=sorted(autoplay & setup.people.keys()))

    def check_seats(self, seats: int) -> None:
        named = [self.seat, *self.autoplay, *(each.seat for each in self.guests)]
        if max(named) >= seats or (self.bots and len(self.bots) != seats):
            raise ValueError(f"its players do not fit a table of {seats} seats")
