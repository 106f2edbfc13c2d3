"""Reading each of a seat's facts from the engine's records."""

import numpy as np

from ..arrays import CardCounts
from ..engine.cards import CARD_AT
from ..engine.constants import NO_TRUMP, NOBODY, TRUMPS
from ..engine.state import OWN, TABLE
from ..observation import view_mask
from .notation import CARD_NAMES, PHASE_NAMES, RANK_NAMES, SUIT_NAMES, row_names
from .rules import Rules
from .seat_facts import Bid, Call, Play


class FactReader:
    """It has a method for each field of `SeatFacts`, and a copy of only what that seat knows."""

    def __init__(self, table: bytes, own: bytes) -> None:
        self.tables = np.frombuffer(bytearray(table), TABLE)
        self.owns = np.frombuffer(bytearray(own), OWN)
        self._table, self._own = self.tables[0], self.owns[0]
        self._order = int(self._table["level"]), int(self._table["trump"])
        self._seats = int(self._table["rules"]["seats"])

    def __reduce__(self) -> tuple[object, ...]:
        return FactReader, (self.tables.tobytes(), self.owns.tobytes())

    def seat(self) -> int:
        return int(self._own["seat"])

    def phase(self) -> str:
        return PHASE_NAMES[self._table["phase"]]

    def legal_actions(self) -> list[int]:
        return list(view_mask(self.tables, self.owns).nonzero()[0].tolist())

    def rules(self) -> Rules:
        return Rules.decode(self._table["rules"]["code"].tolist())

    def level(self) -> str:
        return RANK_NAMES[self._order[0]]

    def levels(self) -> list[str]:
        return [RANK_NAMES[each] for each in self._by_seat("levels")]

    def trump(self) -> str | None:
        return None if self._order[1] == NO_TRUMP else SUIT_NAMES[self._order[1]]

    def dealer(self) -> int | None:
        return self._someone("dealer")

    def bid(self) -> Bid | None:
        if (bidder := self._someone("bidder")) is None:
            return None
        return self._bid(bidder, self._table["bid_strain"], int(self._table["bid_copies"]))

    def bids(self) -> list[Bid]:
        return [
            self._bid(seat, strain, copies)
            for seat, row in enumerate(self._table["bids"].tolist())
            for strain, copies in enumerate(row)
            if copies
        ]

    def flipped(self) -> str | None:
        return None if (card := self._table["flipped"]) < 0 else CARD_NAMES[card]

    def burier(self) -> int | None:
        return self._someone("burier")

    def buriers(self) -> list[int]:
        have_buried, last = enumerate(self._by_seat("has_buried")), self.burier()
        return [seat for seat, has in have_buried if has or seat == last]

    def hand(self) -> list[str]:
        return self._names(self._own["hand"] + self._own["picks"])

    def picks(self) -> list[str]:
        return self._names(self._own["picks"])

    def bottom(self) -> list[str] | None:
        phase = self.phase()
        knows = phase == "over" or (self.burier() == self.seat() and phase != "bury")
        return self._names(self._own["bottom"]) if knows else None

    def passed_on(self) -> list[str]:
        return self._names(self._own["passed_on"])

    def calls(self) -> list[Call]:
        table, own, cards = self._table, self._own, CARD_AT[self._order]
        calls = [*zip(table["call_slot"], table["call_copy"], strict=True)]
        calls.append((own["first_call_slot"], own["first_call_copy"]))
        return [
            Call(CARD_NAMES[cards[slot]], int(nth), int(table["gone"][slot]))
            for slot, nth in calls
            if nth
        ]

    def dealer_side(self) -> list[int]:
        return [seat for seat, is_on in enumerate(self._by_seat("dealer_side")) if is_on]

    def points(self) -> list[int]:
        return self._by_seat("points")

    def multiplier(self) -> int | None:
        return int(self._table["multiplier"]) or None

    def leader(self) -> int | None:
        return self._someone("leader")

    def winner(self) -> int | None:
        return self._someone("winner")

    def trick(self) -> list[Play]:
        table = self._table
        order = ((int(table["leader"]) + turn) % self._seats for turn in range(table["plays"]))
        return [Play(seat, self._names(table["trick"][seat])) for seat in order]

    def played(self) -> list[list[str]]:
        return [*map(self._names, self._table["played"][: self._seats])]

    def shown(self) -> list[list[str]]:
        return [*map(self._names, self._table["shown"][: self._seats])]

    def voids(self) -> list[list[str]]:
        return self._suits_in("void")

    def no_pairs(self) -> list[list[str]]:
        return self._suits_in("no_pair")

    def _names(self, row: CardCounts) -> list[str]:
        return row_names(row, *self._order)

    def _by_seat(self, field: str) -> list[int]:
        return list(self._table[field].tolist()[: self._seats])

    def _someone(self, field: str) -> int | None:
        return None if (seat := int(self._table[field])) == NOBODY else seat

    def _suits_in(self, field: str) -> list[list[str]]:
        suits = [suit for index, suit in enumerate(SUIT_NAMES) if index != self._order[1]]
        names, rows = dict(enumerate(suits)) | {TRUMPS: "trump"}, self._table[field][: self._seats]
        return [[names[suit] for suit, holds in enumerate(row) if holds] for row in rows.tolist()]

    def _bid(self, seat: int, strain: int, copies: int) -> Bid:
        cards = [*(suit + self.level() for suit in SUIT_NAMES), "LJ", "BJ"]
        return Bid(seat, [cards[strain]] * copies)
