"""What a seat's record has proven of the other hands, against which its later moves are checked."""

import numpy as np

from ..arrays import CardCounts
from ..engine.cards import SUIT_AT
from ..engine.constants import CARDS, NO_TRUMP, SEATS
from .raw_deal import RawDeal


class Proofs:
    def __init__(self, deal: RawDeal, seat: int) -> None:
        self._deal, self._seat, self._rules = deal, seat, deal.rules
        self._unpaired = np.zeros((SEATS, CARDS), bool)  # proven not to have been held twice

    def _by_slot(self, field: str) -> np.ndarray:
        table = self._deal.table
        return (table[field] > 0).take(SUIT_AT[int(table["trump"] == NO_TRUMP)], 1)

    def _first_of(self, slots: np.ndarray) -> str:
        return self._deal.names(slots.astype(np.int8))[0]

    def check_play(self, seat: int, play: CardCounts) -> None:
        if play.sum() > (held := self._deal.table["hand_size"]):
            raise ValueError(f"seat {seat} has only {held} cards")
        if (wrong := (play > 0) & self._by_slot("void")[seat]).any():
            raise ValueError(
                f"seat {seat} has shown that it is void in the suit of {self._first_of(wrong)}"
            )

    def check(self, dealt: CardCounts | None) -> None:
        """`dealt` is the seat's whole hand, while the engine has yet to give it all."""
        table, own = self._deal.table, self._deal.state["seats"][self._seat]
        self._unpaired |= self._by_slot("no_pair") & (table["played"] == 0)
        third_copies = self._unpaired & (table["played"] == 2)
        shown, third_copies[self._seat] = table["shown"].copy(), False
        shown[self._seat] = 0
        seen = table["gone"] + own["bottom"] + (own["hand"] if dealt is None else dealt)
        if (excess := seen + shown.sum(0) > self._rules.decks).any():
            raise ValueError(
                f"that makes more than {self._rules.decks} copies of {self._first_of(excess)}"
            )
        if not (shown.any() or third_copies.any()):
            return
        held = np.maximum(shown, third_copies)
        room = self._rules.hand_size + (self._deal.phase == "bury") * self._rules.bottom_size
        impossible = self._by_slot("void") | (seen + held.sum(0) > self._rules.decks)
        impossible |= (held.sum(1) + table["played"].sum(1) > room)[:, None]
        for seat, slot in np.argwhere(impossible & third_copies)[:1]:
            card = self._first_of(np.arange(CARDS) == slot)
            raise ValueError(f"seat {seat} has shown that it had no pair, so not two of {card}")
        for seat, slot in np.argwhere(impossible & (shown > 0))[:1]:
            raise ValueError(
                f"seat {seat} has shown {self._first_of(np.arange(CARDS) == slot)}, and still holds it"
            )
