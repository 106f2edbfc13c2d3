"""Who really made each move. A record keeps this in its notes."""

import contextlib
import hashlib
from typing import Annotated, Literal

import pydantic

from ..engine.constants import SEATS
from .game import Game
from .records import Record

LONGEST_NAME = 60  # of a person
_LONGEST_PLAYER = 4096  # a model is named by its path
UNNAMED_PERSON = "human"
_STRICT = pydantic.ConfigDict(strict=True, extra="forbid", frozen=True)


class Mover(pydantic.BaseModel):
    model_config = _STRICT

    name: str = pydantic.Field(max_length=_LONGEST_PLAYER)
    # "hint" is a person who had asked for one; "autoplay" is a bot in a person's seat.
    kind: Literal["person", "hint", "autoplay", "bot", "unknown"]
    model_sha256: str | None = pydantic.Field(default=None, max_length=64)


Credits = list[list[Mover]]  # by deal, then by move


# A file full of faults would otherwise be described fault by fault.
_Indices = Annotated[list[pydantic.NonNegativeInt], pydantic.FailFast()]


class PackedCredits(pydantic.BaseModel):
    model_config = _STRICT

    cast: Annotated[list[Mover], pydantic.FailFast()]
    moves: Annotated[list[_Indices], pydantic.FailFast()]  # by deal: one into `cast` for each move

    @classmethod
    def of(cls, credits: Credits) -> "PackedCredits":
        cast: dict[Mover, int] = {}
        moves = [[cast.setdefault(mover, len(cast)) for mover in deal] for deal in credits]
        return cls(cast=list(cast), moves=moves)

    def fits(self, games: list[Game]) -> bool:
        """A record that was edited by hand may have outgrown its notes."""
        lengths_agree = [*map(len, self.moves)] == [game.moves_made for game in games]
        return lengths_agree and all(i < len(self.cast) for deal in self.moves for i in deal)

    def unpacked(self) -> Credits:
        return [[self.cast[index] for index in deal] for deal in self.moves]


def _seats_in(record: Record) -> object:
    return record.rules.get("seats", SEATS)


def players_in(record: Record) -> list[str] | None:
    names = record.notes.get("players")
    return (
        [*map(str, names)] if isinstance(names, list) and len(names) == _seats_in(record) else None
    )


def _model_hashes(record: Record) -> list[str | None]:
    """By seat. They tell apart models that had the same name."""
    hashes = record.notes.get("model_sha256")
    if not isinstance(hashes, list) or len(hashes) != _seats_in(record):
        return [None] * SEATS
    return [each[:64] if isinstance(each, str) else None for each in hashes]


def _mover_named(name: str, model_sha256: str | None) -> Mover:
    if len(name) > _LONGEST_PLAYER:
        name = f"{name[:LONGEST_NAME]}...{hashlib.sha256(ascii(name).encode()).hexdigest()}"
    is_person = name == UNNAMED_PERSON
    return Mover(name=name, kind="person" if is_person else "bot", model_sha256=model_sha256)


def credits_in(record: Record, games: list[Game], names: list[str] | None) -> Credits:
    """`names` serve for a record that says no more than who sat where."""
    with contextlib.suppress(pydantic.ValidationError):
        if (packed := PackedCredits.model_validate(record.notes.get("movers"))).fits(games):
            return packed.unpacked()
    movers = [Mover(name="unknown", kind="unknown")] * SEATS
    if names:
        movers = [*map(_mover_named, names, _model_hashes(record))]
    return [[movers[seat] for seat in game.movers] for game in games]


def by_seat(games: list[Game], credits: Credits) -> list[list[Mover]]:
    """Everyone who moved in each seat, in order of appearance."""
    seats: list[dict[Mover, None]] = [{} for _ in range(games[0].rules.seats)]
    for game, movers in zip(games, credits, strict=True):
        for move, mover in zip(game.moves, movers, strict=True):
            unmarked = (
                mover.model_copy(update={"kind": "person"}) if mover.kind == "hint" else mover
            )
            seats[move.seat][unmarked] = None
    return [list(movers) for movers in seats]


def seat_name(movers: list[Mover]) -> str:
    return " + ".join(each.name + " (autoplay)" * (each.kind == "autoplay") for each in movers)
