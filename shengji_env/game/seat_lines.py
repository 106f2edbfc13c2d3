"""The lines of a seat's record, as people type them."""

import contextlib
import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from .notation import CARD_NAMES, NotationError, seat_number
from .reading import is_pass, parse_calls, parse_cards
from .rules import CHOICES, Rules

_KEYS = ("rules", "seat", "level", "levels", "dealer", "first", "trump", "cards", "bottom")
_KEY_SPELLINGS = {key: key for key in _KEYS} | {"hand": "cards", "trumps": "trump", "rule": "rules"}
_VERBS = {
    "bids": "bid swaps swap swapped",
    "passes": "pass passed",
    "deals": "deal dealt",
    "flips": "flip flipped",
    "takes": "take took",
    "buries": "bury buried",
    "calls": "call called",
    "plays": "play played leads lead led",
    "throws": "throw threw",
    "picks": "pick picked",
}
_SPELLINGS = {word: verb for verb, others in _VERBS.items() for word in (verb, *others.split())}

# `\b` would find no edge between a word and a Chinese card, as in `bids黑桃2`.
_SEAT = r"(?:(?:seat|player|p) ?)?(\d|me|i)"
_VERB = rf"({'|'.join(_SPELLINGS)})(?![a-z])"
_MOVE = re.compile(rf"[(\[]?{_SEAT}(?:[ .,:)\]–—-]*{_VERB}|(?![a-z\d]))[ .:)\]]*(.*)", re.I)
_HAS_CALLS = re.compile(r"(?<![a-z])call|(?<![a-z])picks? [a-z][a-z\d]#\d$", re.I)
_NUMBERED = re.compile(r"\d+[.):] ")
_SETTING = re.compile(rf"({'|'.join(_KEY_SPELLINGS)}) ?[:=] ?(.*)", re.I)
_MOMENT = re.compile(r"(?:(?<![a-z])(?:at|after)|@) ?(?:card )?(\d{1,3}) ?(?:cards?)?[).]*$", re.I)
_LED = re.compile(r"(?<![a-z])(?:(?:and|but) )?(?:leads?|led)(?![a-z])", re.I)


class SeenMove(NamedTuple):
    seat: int
    verb: str
    cards: str = ""
    moment: int = 0  # of a bid made while dealing: how many cards its bidder had
    led: str = ""  # of a throw that failed

    def __str__(self) -> str:
        rest = f" at {self.moment}" if self.moment else f", leads {self.led}" if self.led else ""
        return f"{self.seat} {self.verb} {self.cards}".rstrip() + rest


def card_names(text: str) -> str:
    return " ".join(CARD_NAMES[card] for card in parse_cards(text))


def seat_in(text: str, own: int | None, seats: int, what: str = "seat") -> int:
    """Read `2`, `seat 2` or `me`."""
    word = found[1] if (found := re.fullmatch(_SEAT, text, re.I)) else text
    if found and not word.isdecimal() and own is not None:
        return own
    return seat_number(int(word) if word.isdecimal() else word, seats, what)


def lines_of(text: str) -> Iterator[str]:
    """Yield each line that says something, with single spaces, and no bullet or comment.

    Calls keep theirs for now, since `SA #1` is no comment.
    """
    for typed in unicodedata.normalize("NFKC", text).replace("\ufeff", "").splitlines():
        line = " ".join(typed.split()).lstrip("-*•> ")
        bare = line.partition("#")[0].strip()
        if bare:
            yield line if _HAS_CALLS.search(line[: len(bare) + 2]) else bare


def settings_and_moves(lines: list[str]) -> tuple[dict[str, str], list[str]]:
    """Sort the lines, and join each wrapped one to its beginning."""
    whole: list[list[str]] = []
    for line in lines:
        if whole and _goes_on(whole[-1][0], line):
            whole[-1].append(line)
        else:
            whole.append([line])
    settings, moves = dict[str, str](), []
    for parts in whole:
        if not (found := _SETTING.fullmatch(parts[0])):
            moves.append(" ".join(parts))
            continue
        if (key := _KEY_SPELLINGS[found[1].lower()]) in settings and key not in ("cards", "rules"):
            raise ValueError(f"the record gives {key} twice")
        texts = (each.partition("#")[0] for each in (settings.get(key, ""), found[2], *parts[1:]))
        settings[key] = " ".join(texts).strip(" .")
    return settings, moves


def _goes_on(begun: str, line: str) -> bool:
    """Only rules and lists of a known length may wrap: after a play, a seat is as likely forgotten."""
    if _SETTING.fullmatch(line):
        return False
    setting = _SETTING.match(begun)
    key = setting and _KEY_SPELLINGS[setting[1].lower()]
    if key == "rules":
        return line.lower().replace("-", "_").startswith((*CHOICES, "classic"))
    verbs = {_SPELLINGS.get((found[2] or "").lower()) for found in _readings(begun)}
    if key not in ("cards", "bottom") and not verbs & {"takes", "buries"}:
        return False
    return _is_cards(line) or (not _readings(line) and _is_cards(line.split()[0]))


def _is_cards(text: str) -> bool:
    try:
        return bool(parse_cards(text))
    except NotationError:
        return False


def _readings(line: str) -> list[re.Match[str]]:
    """`3. 0 plays HA` begins with the move's number, and `3. plays HA` with its seat."""
    numbered = _NUMBERED.match(line)
    found = (_MOVE.fullmatch(line, start) for start in ([numbered.end()] if numbered else []) + [0])
    return [each for each in found if each]


def read_move(line: str, own_seat: int, rules: Rules) -> SeenMove:
    if not (readings := _readings(line)):
        raise ValueError(f"a move is a seat, one of {', '.join(_VERBS)}, and its cards")
    if len(readings) > 1 and not readings[0][2]:
        with contextlib.suppress(ValueError):  # in `3: 5♠`, the 5 is no seat
            return _move_in(readings[1], own_seat, rules)
    return _move_in(readings[0], own_seat, rules)


def _move_in(found: re.Match[str], own_seat: int, rules: Rules) -> SeenMove:
    seat = seat_in(found[1], own_seat, rules.seats)
    verb, rest = _SPELLINGS[(found[2] or "plays").lower()], found[3]
    if is_pass(rest):
        return SeenMove(seat, "passes")
    if verb == "calls" or (verb == "picks" and "#" in rest):
        return SeenMove(seat, verb, _calls_before_comment(rest, rules.calls))
    if verb == "bids" and (timed := _MOMENT.search(rest)):
        return SeenMove(seat, verb, card_names(rest[: timed.start()]), moment=int(timed[1]))
    if verb in ("plays", "throws") and len(parts := _LED.split(rest, 1)) > 1:
        return SeenMove(seat, "throws", card_names(parts[0]), led=card_names(parts[1]))
    return SeenMove(seat, "plays" if verb == "throws" else verb, card_names(rest))


def _calls_before_comment(text: str, wanted: int) -> str:
    """Return the calls without a comment, which begins at the first `#` after all of them."""
    parts = text.split("#")
    for kept in range(1, wanted + 2):
        with contextlib.suppress(NotationError):
            if len(parse_calls(calls := "#".join(parts[:kept]))) == wanted:
                return _call_names(calls)
    return _call_names(re.split(r"#(?! ?\d+\b)| # ", text)[0])  # one pick, or the wrong number


def _call_names(text: str) -> str:
    return " ".join(f"{CARD_NAMES[card]}#{copy}" for card, copy in parse_calls(text))
