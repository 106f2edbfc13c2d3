"""Who really made each move. A record keeps this in its notes."""

from typing import Literal

import pydantic

from shengji_env import SEATS, Game

from ..base import Checked

LONGEST_NAME = 60
UNNAMED_PERSON = "human"


class Mover(Checked):
    name: str = pydantic.Field(max_length=LONGEST_NAME)
    # "hint" is a person who had asked for one; "autoplay" is a bot in a person's seat.
    kind: Literal["person", "hint", "autoplay", "bot", "unknown"]
    model_sha256: str | None = pydantic.Field(default=None, max_length=64)


Credits = list[list[Mover]]  # by deal, then by move


class PackedCredits(Checked):
    cast: list[Mover]
    moves: list[list[pydantic.NonNegativeInt]]  # by deal: an index into `cast` for each move

    @classmethod
    def of(cls, credits: Credits) -> "PackedCredits":
        cast: dict[Mover, int] = {}
        moves = [[cast.setdefault(mover, len(cast)) for mover in deal] for deal in credits]
        return cls(cast=list(cast), moves=moves)

    def fits(self, games: list[Game]) -> bool:
        """A record that was edited by hand may have outgrown its notes."""
        lengths_agree = [*map(len, self.moves)] == [len(game.moves) for game in games]
        return lengths_agree and all(i < len(self.cast) for deal in self.moves for i in deal)

    def unpacked(self) -> Credits:
        return [[self.cast[index] for index in deal] for deal in self.moves]


def from_names(games: list[Game], names: list[str] | None) -> Credits:
    """For a record that says no more than who sat where."""
    movers = [
        Mover(name=name[:LONGEST_NAME], kind="person" if name == UNNAMED_PERSON else "bot")
        for name in names or ()
    ] or [Mover(name="unknown", kind="unknown")] * SEATS
    return [[movers[move.seat] for move in game.moves] for game in games]


def by_seat(games: list[Game], credits: Credits) -> list[list[Mover]]:
    """Everyone who moved in each seat, in order of appearance."""
    seats: list[dict[Mover, None]] = [{} for _ in range(SEATS)]
    for game, movers in zip(games, credits, strict=True):
        for move, mover in zip(game.moves, movers, strict=True):
            unmarked = (
                mover.model_copy(update={"kind": "person"}) if mover.kind == "hint" else mover
            )
            seats[move.seat][unmarked] = None
    return [list(movers) for movers in seats]


def seat_name(movers: list[Mover]) -> str:
    return " + ".join(each.name + " (autoplay)" * (each.kind == "autoplay") for each in movers)
