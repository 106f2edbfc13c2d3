"""Who plays a match, and how. The fields up to `seat` are all that version 1 had."""

import time
import uuid
from typing import Annotated, Literal

import pydantic

from shengji_env import SEATS, Rules
from shengji_env.arrays import JsonObject
from shengji_env.game.credits import LONGEST_NAME

from ..base import Checked, Seat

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
    version: Literal[1, 2] = 2
    opponents: Label = "pretrained"
    single_deal: bool = False
    watch: bool = False
    seat: Seat = 0  # the host's
    # By seat, where they are not all `opponents`: an arena's record mixes them.
    bots: Annotated[list[Label], pydantic.Field(min_length=SEATS, max_length=SEATS)] | None = None
    id: str = pydantic.Field(
        default_factory=lambda: stamped("match"), pattern=r"^[^/\\:\x00]{1,200}$"
    )
    started: float = pydantic.Field(default_factory=time.time, allow_inf_nan=False)
    host_name: str = pydantic.Field(default="", max_length=LONGEST_NAME)
    guests: list[Seated] = []
    shared: bool = False  # it began with guests, and stays secret from all even if they leave
    hints: bool = True
    guided: bool = False
    autoplay: list[Seat] = []  # people's seats that a bot plays for now
    paused: bool = False
    stage: pydantic.NonNegativeInt | None = None  # of the bidding, in the last deal
    ended: list[float | None] = []  # when each finished deal did, if it was played here

    @property
    def people(self) -> dict[int, Seated]:
        host = [] if self.watch else [Seated(person=HOST, name=self.host_name, seat=self.seat)]
        return {each.seat: each for each in (*host, *self.guests)}

    def seat_of(self, person: str) -> int | None:
        return next((seat for seat, each in self.people.items() if each.person == person), None)

    def bot_at(self, seat: int) -> str:
        return self.bots[seat] if self.bots else self.opponents

    def but(self, **changes: object) -> "Setup":
        return self.model_copy(update=changes)


SIZE_RULES = ("seats", "decks")


def playable_rules(values: JsonObject) -> Rules:
    rules = Rules.from_dict(values)
    if any(getattr(rules, name) != getattr(Rules, name) for name in SIZE_RULES):
        raise ValueError(
            f"this game has {rules.seats} seats and {rules.decks} decks, and the table plays only "
            "six seats with four decks. To read its record, use python -m shengji_env RECORD"
        )
    return rules
