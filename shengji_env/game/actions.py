"""An action's number, and the cards that it stands for."""

from collections.abc import Sequence

from ..arrays import whole_number
from ..engine.constants import DECKS, PASS
from .notation import CARD_NAMES, sorted_names
from .reading import parse_card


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


def cards_of(picks: Sequence[int]) -> list[int]:
    """Each copy that the picks of a bury or a play take."""
    return [each // DECKS for each in picks if each != PASS for _ in range(each % DECKS + 1)]


def move_text(picks: Sequence[int], phase: str, order: tuple[int, int]) -> str:
    """A whole move. `order` is the level and the trump, by which its cards are sorted."""
    if phase not in ("bury", "play"):
        return " ".join(action_text(each, phase) for each in picks)
    return " ".join(sorted_names(cards_of(picks), *order))
