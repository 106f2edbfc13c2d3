"""The names of cards, ranks and phases. Cards are always written as `S5 HT BJ`."""

from collections.abc import Iterable

import numpy as np

from ..arrays import CardCounts, whole_number
from ..engine.cards import CARD_AT, SLOT_OF
from ..engine.constants import CARDS, DECKS

SUIT_NAMES = "DCHS"
RANK_NAMES = "23456789TJQKA"
CARD_NAMES = (*(suit + rank for suit in SUIT_NAMES for rank in RANK_NAMES), "LJ", "BJ")
PHASE_NAMES = ("bid", "bury", "swap", "call", "play", "over")
ORDINALS = ("first", "second", "third", "fourth", "fifth")
NUMBER_WORDS = ("no", "one", "two", "three", "four", "five", "six")
CALL_WORDS = ("no call", "one call, such as SA#1", "two calls, such as SA#1 HA#2")

Cards = str | Iterable[str]


class NotationError(ValueError):
    """Text that names no card, call, rank or suit."""


def seat_number(seat: object, seats: int, what: str = "a seat") -> int:
    return whole_number(seat, what, 0, seats - 1)


def copies_by_card(cards: list[int], decks: int = DECKS) -> CardCounts:
    """Refusing more copies than there are decks."""
    counts = np.bincount(np.array(cards, int), minlength=CARDS)
    if counts.max() > decks:
        name = CARD_NAMES[counts.argmax()]
        raise NotationError(f"{counts.max()} copies of {name}: {no_such_copy(decks + 1, decks)}")
    return counts.astype(np.int8)


def no_such_copy(copy: int, decks: int) -> str:
    return f"there is no {ORDINALS[copy - 1]} copy in {NUMBER_WORDS[decks]} decks"


def to_row(cards: list[int], level: int, trump: int) -> CardCounts:
    """Copies by slot."""
    return copies_by_card(cards)[CARD_AT[level, trump]]


def row_names(row: CardCounts, level: int, trump: int) -> list[str]:
    """A row of slots as names: side suits first, weakest first, trumps last."""
    return [CARD_NAMES[card] for card in CARD_AT[level, trump].repeat(row).tolist()]


def sorted_names(cards: Iterable[int], level: int, trump: int) -> list[str]:
    return [CARD_NAMES[card] for card in sorted(cards, key=SLOT_OF[level, trump].__getitem__)]
