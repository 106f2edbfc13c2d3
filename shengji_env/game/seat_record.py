"""A seat's record: a deal as one player knows it, in a few lines that can be typed."""

import dataclasses
import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from ..files import PathLike, check_version, read_text, write_atomically
from .notation import CARD_NAMES, RANK_NAMES, copies_by_card, seat_number
from .reading import is_pass, parse_cards, parse_rank
from .records import DeckStart, RecordError
from .rules import DEFAULT_RULES, Rules, as_rules

TITLE, VERSION = "shengji seat record", 1
LARGEST_SEAT_RECORD = 2**16
_KEYS = ("rules", "seat", "level", "levels", "dealer", "first", "cards", "bottom")
_VERBS = ("bids", "passes", "deals", "flips", "takes", "buries", "calls", "plays", "throws")
_SPELLINGS = {verb: verb for verb in _VERBS} | {verb[:-1]: verb for verb in _VERBS}
_SPELLINGS |= {"pass": "passes", "bury": "buries", "swaps": "bids", "swap": "bids"}
_SPELLINGS |= {"leads": "plays", "lead": "plays"}
_TITLE = re.compile(r"shengji\W+seat\W+record\W+(?:version\W+|v)?(\d{1,9})", re.IGNORECASE)
_SETTING = re.compile(rf"({'|'.join(_KEYS)})\s*[:=]\s*(.*)", re.IGNORECASE)
_MOVE = re.compile(
    rf"(?:\d+[.)]\s+(?=seat|\d|me\b|i\b))?(?:seat\s*)?(\d|me|i)\b\s*:?\s*"
    rf"(?:({'|'.join(_SPELLINGS)})\b\s*:?)?\s*(.*)",
    re.IGNORECASE,
)
_MOMENT = re.compile(r"(.*?)[\s,]*(?:\bat|\bafter|@)\s*(\d{1,3})(?:\s*cards?)?\.?", re.IGNORECASE)
_FAILED = re.compile(r"(.*?)[\s,;]*(?:\b(?:and|but)\s+)?\bleads?\b\s*(.+)", re.IGNORECASE)


class SeenMove(NamedTuple):
    seat: int
    verb: str
    cards: str = ""
    moment: int = 0  # of a bid made while dealing: how many cards its bidder had
    led: str = ""  # of a throw that failed

    def __str__(self) -> str:
        rest = f" at {self.moment}" if self.moment else f", leads {self.led}" if self.led else ""
        return f"{self.seat} {self.verb} {self.cards}".rstrip() + rest


@dataclasses.dataclass(frozen=True)
class SeatRecord:
    """`start.deck` has only the seat's own cards, as far as they have been dealt."""

    rules: Rules
    seat: int
    start: DeckStart
    moves: tuple[SeenMove, ...]
    waiting: bool = False  # bids or swaps are open, and it is not this seat's turn
    bottom: str = ""  # once the deal is over

    def __str__(self) -> str:
        start, usual = self.start, DEFAULT_RULES.to_dict()
        rules = [f"{k}={v}".lower() for k, v in self.rules.to_dict().items() if v != usual[k]]
        settings = {
            "rules": "classic" if self.rules == Rules.classic() else " ".join(rules),
            "seat": self.seat,
            "level": start.level,
            "levels": "" if {*start.levels.split()} == {start.level} else start.levels,
            **({"first": start.first} if start.dealer is None else {"dealer": start.dealer}),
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
        title, *lines = [*_lines(text)] or [""]
        if not (version := _TITLE.fullmatch(title)):
            raise RecordError(f"a seat's record begins with the line: {TITLE} {VERSION}")
        settings: dict[str, str] = {}
        for found in filter(None, map(_SETTING.fullmatch, lines)):
            if (key := found[1].lower()) in settings and key not in ("cards", "rules"):
                raise RecordError(f"the record gives {key} twice")
            settings[key] = f"{settings.get(key, '')} {found[2]}".strip()
        lines = [line for line in lines if not _SETTING.fullmatch(line)]
        waiting = bool(lines) and lines[-1].lower().rstrip(".") == "waiting"
        try:
            check_version(int(version[1]), VERSION, "the record")
            rules, seat, start = _read_start(settings)
            bottom = _names(settings.get("bottom", ""))
        except ValueError as error:
            raise RecordError(str(error)) from None
        numbered = enumerate(lines[: len(lines) - waiting], 1)
        moves = tuple(_read_move(number, line, seat, rules) for number, line in numbered)
        return cls(rules, seat, start, moves, waiting, bottom)


def _lines(text: str) -> Iterator[str]:
    for line in unicodedata.normalize("NFKC", text.removeprefix("\ufeff")).splitlines():
        if line := re.sub(r"(^|\s)#(?!\s*\d).*", "", line).strip():  # `SA #1` is no comment
            yield line


def _names(text: str) -> str:
    return " ".join(CARD_NAMES[card] for card in parse_cards(text))


def _read_start(settings: dict[str, str]) -> tuple[Rules, int, DeckStart]:
    rules = as_rules(settings.get("rules", ""))
    if settings.get("dealer", "").lower() in ("none", "nobody", ""):
        settings.pop("dealer", None)
    if "seat" not in settings or not settings.keys() & {"dealer", "first"}:
        raise ValueError("a record gives your seat, and the dealer or who got the first cards")
    seats = {
        key: seat_number(int(text) if text.isdecimal() else text, rules.seats, key)
        for key, text in settings.items()
        if key in ("seat", "dealer", "first")
    }
    level, cards = RANK_NAMES[parse_rank(settings.get("level", "2"))], settings.get("cards", "")
    copies_by_card(parse_cards(cards), rules.decks)
    start = DeckStart(
        level=level,
        levels=settings.get("levels", " ".join([level] * rules.seats)),
        dealer=seats.get("dealer"),
        first=seats.get("first", 0),
        deck=_names(cards),
    )
    return rules, seats["seat"], start


def _read_move(number: int, line: str, own_seat: int, rules: Rules) -> SeenMove:
    try:
        if not (found := _MOVE.fullmatch(line)):
            raise ValueError(f"a move is a seat, one of {', '.join(_VERBS)}, and its cards")
        seat = seat_number(int(found[1]), rules.seats) if found[1].isdecimal() else own_seat
        verb, rest = _SPELLINGS[(found[2] or "plays").lower()], found[3]
        if is_pass(rest):
            return SeenMove(seat, "passes")
        if verb == "bids" and (timed := _MOMENT.fullmatch(rest)):
            return SeenMove(seat, verb, _names(timed[1]), moment=int(timed[2]))
        if verb in ("plays", "throws") and (failed := _FAILED.fullmatch(rest)):
            return SeenMove(seat, "throws", _names(failed[1]), led=_names(failed[2]))
        cards = rest if verb == "calls" else _names(rest)
        return SeenMove(seat, "plays" if verb == "throws" else verb, cards)
    except ValueError as error:
        raise RecordError(f"move {number} ({line!r:.60}): {error}") from None
