"""Cards, calls and actions as text. Reading is forgiving; writing is always `S5 HT BJ`."""

import operator
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np

from ..engine.cards import CARD_AT, SLOT_OF
from ..engine.constants import BIG_JOKER, CARDS, DECKS, LITTLE_JOKER, NO_TRUMP, PASS, SEATS

SUIT_NAMES = "DCHS"
RANK_NAMES = "23456789TJQKA"
CARD_NAMES = (*(suit + rank for suit in SUIT_NAMES for rank in RANK_NAMES), "LJ", "BJ")
PHASE_NAMES = ("bid", "bury", "swap", "call", "play", "over")
LONGEST_TEXT = 4096

Cards = str | Iterable[str]

_SYMBOLS = str.maketrans("♦♢♣♧♥♡♠♤", "DDCCHHSS", "\ufe0e\ufe0f\ufeff\u200b")
_SPELLINGS = {
    **{name: card for card, name in enumerate(CARD_NAMES)},
    **{name[::-1]: card for card, name in enumerate(CARD_NAMES[:LITTLE_JOKER])},
    **dict.fromkeys(("小王", "小鬼"), LITTLE_JOKER),
    **dict.fromkeys(("大王", "大鬼"), BIG_JOKER),
}


class NotationError(ValueError):
    """Text that names no card, call, rank or suit."""


def _plain(text: str) -> str:
    return (
        unicodedata.normalize("NFKC", text).translate(_SYMBOLS).upper().replace("10", "T").strip()
    )


def _words(text: Cards) -> list[str]:
    if not isinstance(text, str):
        try:
            text = " ".join(text)
        except TypeError:
            raise NotationError(f"cards are text, such as 'S5 S5', not {text!r:.40}") from None
    if len(text) > LONGEST_TEXT:
        raise NotationError(f"cards as text take at most {LONGEST_TEXT} characters")
    return re.findall(r"[^\s,，、;；]+", re.sub(r"\s*[#＃]\s*", "#", text))


def parse_card(word: str) -> int:
    """`S5`, `s5`, `5s` and `♠5` are one card; so are `HT` and `10h`, and `BJ` and `大王`."""
    plain = _plain(word)
    if plain in _SPELLINGS:
        return _SPELLINGS[plain]
    if plain in ("JOKER", "王", "鬼", "🃏"):
        raise NotationError(f"{word!r} is ambiguous: write LJ (小王) or BJ (大王)")
    if len(plain) == 1 and plain in RANK_NAMES:
        raise NotationError(f"{word!r} is ambiguous: add its suit, as in S{plain}")
    if len(plain) == 1 and plain in SUIT_NAMES:
        raise NotationError(f"{word!r} is ambiguous: join it to a rank, as in {plain}5")
    raise NotationError(
        f"unknown card {word[:20]!r}: write a suit (D C H S) and a rank (2-9 T J Q K A), or LJ or BJ"
    )


def parse_cards(text: Cards) -> list[int]:
    return [parse_card(word) for word in _words(text)]


def is_pass(text: Cards) -> bool:
    return [_plain(word) for word in _words(text)] == ["PASS"]


def parse_calls(text: Cards) -> list[tuple[int, int]]:
    """`SA#1 HA#2` as (card, copy) pairs."""
    calls = []
    for word in _words(text):
        name, _, copy = word.partition("#")
        if _plain(copy) not in ("1", "2", "3", "4"):
            raise NotationError(
                f"a call is a card and a copy from 1 to 4, as in SA#1, not {word[:20]!r}"
            )
        calls.append((parse_card(name), int(_plain(copy))))
    return calls


def parse_rank(rank: str | int) -> int:
    plain = _plain(str(rank))
    if len(plain) != 1 or plain not in RANK_NAMES:
        raise NotationError(f"unknown level {rank!r:.20}: choose from {' '.join(RANK_NAMES)}")
    return RANK_NAMES.index(plain)


def parse_trump(trump: str | None) -> int:
    if trump is None:
        return NO_TRUMP
    plain = _plain(str(trump))
    if len(plain) != 1 or plain not in SUIT_NAMES:
        raise NotationError(
            f"unknown trump {trump!r:.20}: choose from D C H S, or None for no-trump"
        )
    return SUIT_NAMES.index(plain)


def whole_number(value: Any, what: str, low: int, high: int) -> int:
    """`value` as an int from `low` to `high`, or a ValueError that names `what`."""
    if isinstance(value, int | np.integer) and not isinstance(value, bool) and low <= value <= high:
        return operator.index(value)
    raise ValueError(f"{what} must be a whole number from {low} to {high}, not {value!r:.40}")


def seat_number(seat: Any, what: str = "a seat") -> int:
    return whole_number(seat, what, 0, SEATS - 1)


def seed_number(seed: Any) -> int:
    """A checked seed, or a fresh one for None."""
    if seed is None:
        return int(np.random.default_rng().integers(2**63))
    return whole_number(seed, "a seed", 0, 2**64 - 1) % 2**63


def count_cards(cards: list[int]) -> Any:
    """Copies by card, refusing a fifth."""
    counts = np.bincount(np.array(cards, int), minlength=CARDS)
    if counts.max() > DECKS:
        name = CARD_NAMES[counts.argmax()]
        raise NotationError(
            f"{counts.max()} copies of {name}: there is no fifth copy in four decks"
        )
    return counts.astype(np.int8)


def to_row(cards: list[int], level: int, trump: int) -> Any:
    """Copies by slot."""
    return count_cards(cards)[CARD_AT[level, trump]]


def row_names(row: Any, level: int, trump: int) -> list[str]:
    """A row of slots as names: side suits first, weakest first, trumps last."""
    return [CARD_NAMES[card] for card in CARD_AT[level, trump].repeat(row).tolist()]


def sorted_names(cards: Iterable[int], level: int, trump: int) -> list[str]:
    return [CARD_NAMES[card] for card in sorted(cards, key=SLOT_OF[level, trump].__getitem__)]


def make_action(card: str, copies: int = 1) -> int:
    """The action for some copies of a card; in a call, for that copy of it."""
    return DECKS * parse_card(card) + whole_number(copies, "copies", 1, DECKS) - 1


def split_action(action: int) -> tuple[str, int]:
    """The card and the copies of any action but PASS."""
    card, extra = divmod(whole_number(action, "an action with a card", 0, PASS - 1), DECKS)
    return CARD_NAMES[card], extra + 1


def action_text(action: int, phase: str) -> str:
    if action == PASS:
        return "pass" if phase in ("bid", "swap") else "finish"
    card, copies = split_action(action)
    return f"{card}#{copies}" if phase == "call" else " ".join([card] * copies)


def parse_action(text: Cards, phase: str) -> int:
    """One pick that has a card, as `action_text` writes it."""
    groups = parse_calls(text) if phase == "call" else [*Counter(parse_cards(text)).items()]
    if len(groups) != 1:
        raise NotationError(f"a pick is copies of one card, not {text!r:.40}")
    return make_action(CARD_NAMES[groups[0][0]], groups[0][1])
