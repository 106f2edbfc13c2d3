"""A seat's record: a deal as one player knows it, in a few lines that can be typed."""

import dataclasses
import re

from ..engine.constants import NO_TRUMP
from ..files import PathLike, check_version, read_text, write_atomically
from .notation import RANK_NAMES, SUIT_NAMES, copies_by_card
from .reading import parse_cards, parse_rank, parse_trump
from .records import DeckStart, RecordError
from .rules import DEFAULT_RULES, Rules, as_rules
from .seat_lines import SeenMove, card_names, lines_of, read_move, seat_in, settings_and_moves

TITLE, VERSION = "shengji seat record", 1
LARGEST_SEAT_RECORD = 2**16
_TITLE = re.compile(r"shengji[\W_]+seat[\W_]+record\W+(?:version\W+|v)?(\d{1,9})\.?", re.IGNORECASE)


@dataclasses.dataclass(frozen=True)
class SeatRecord:
    """`start.deck` has only the seat's own cards, as far as they have been dealt."""

    rules: Rules
    seat: int
    start: DeckStart
    moves: tuple[SeenMove, ...]
    waiting: bool = False  # bids or swaps are open, and it is not this seat's turn
    bottom: str = ""  # once the deal is over
    trump: str = ""  # a suit or "NT", for when the bids that set it are not all given

    def __str__(self) -> str:
        start, usual = self.start, DEFAULT_RULES.to_dict()
        rules = [f"{k}={v}".lower() for k, v in self.rules.to_dict().items() if v != usual[k]]
        settings = {
            "rules": "classic" if self.rules == Rules.classic() else " ".join(rules),
            "seat": self.seat,
            "level": start.level,
            "levels": "" if {*start.levels.split()} == {start.level} else start.levels,
            **({"first": start.first} if start.dealer is None else {"dealer": start.dealer}),
            "trump": self.trump,
            "cards": start.deck,
            "bottom": self.bottom,
        }
        lines = [f"{TITLE} {VERSION}", *(f"{k}: {v}" for k, v in settings.items() if v != "")]
        return "\n".join([*lines, *map(str, self.moves), *["waiting"] * self.waiting, ""])

    def save(self, path: PathLike) -> None:
        write_atomically(path, str(self).encode())

    @classmethod
    def load(cls, path: PathLike) -> "SeatRecord":
        try:
            return cls.from_text(read_text(path, LARGEST_SEAT_RECORD))
        except ValueError as error:
            raise RecordError(f"{path}: {error}") from None

    @classmethod
    def from_text(cls, text: str) -> "SeatRecord":
        """Read its words. Whether the moves can have happened is found out when it is replayed."""
        if len(text) > LARGEST_SEAT_RECORD:
            raise RecordError(f"a seat's record is at most {LARGEST_SEAT_RECORD:,} characters long")
        title, *lines = [*lines_of(text)] or [""]
        if not (version := _TITLE.fullmatch(title)):
            raise RecordError(f"a seat's record begins with the line: {TITLE} {VERSION}")
        place, moves = "", []
        try:
            check_version(int(version[1]), VERSION, "the record")
            settings, lines = settings_and_moves(lines)
            waiting = bool(lines) and lines[-1].lower().rstrip(".") == "waiting"
            rules, seat, start = _read_start(settings)
            bottom, trump = card_names(settings.get("bottom", "")), _trump_in(settings)
            for number, line in enumerate(lines[: len(lines) - waiting], 1):
                place = f"move {number} ({line!r:.60}): "
                moves.append(read_move(line, seat, rules))
        except ValueError as error:
            raise RecordError(f"{place}{error}") from None
        return cls(rules, seat, start, tuple(moves), waiting, bottom, trump)


def _trump_in(settings: dict[str, str]) -> str:
    if not settings.get("trump"):
        return ""
    return "NT" if (trump := parse_trump(settings["trump"])) == NO_TRUMP else SUIT_NAMES[trump]


def _read_start(settings: dict[str, str]) -> tuple[Rules, int, DeckStart]:
    rules = as_rules(settings.get("rules", ""))
    if settings.get("dealer", "").lower() in ("none", "nobody", ""):
        settings.pop("dealer", None)
    if "seat" not in settings or not settings.keys() & {"dealer", "first"}:
        raise ValueError("a record gives your seat, and the dealer or who got the first cards")
    own = seat_in(settings["seat"], None, rules.seats)
    seats = {
        key: seat_in(settings[key], own, rules.seats, key)
        for key in ("dealer", "first")
        if key in settings
    }
    level, cards = RANK_NAMES[parse_rank(settings.get("level", "2"))], settings.get("cards", "")
    copies_by_card(parse_cards(cards), rules.decks)
    start = DeckStart(
        level=level,
        levels=settings.get("levels", " ".join([level] * rules.seats)),
        dealer=seats.get("dealer"),
        first=seats.get("first", 0),
        deck=card_names(cards),
    )
    return rules, own, start
