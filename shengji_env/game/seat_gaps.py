"""What a remembered game leaves open, settled from the rest of its record."""

import itertools
from collections import Counter

from .reading import parse_cards
from .seat_record import SeatRecord

_BEFORE_THE_BOTTOM = ("bids", "passes", "deals", "flips")


class Gaps:
    """Moves go by their numbers, from 1."""

    def __init__(self, record: SeatRecord) -> None:
        self._record, moves = record, record.moves
        self.opening = [*itertools.takewhile(lambda move: move.verb in _BEFORE_THE_BOTTOM, moves)]
        self._bids = {n: x for n, x in enumerate(self.opening, 1) if x.verb == "bids" and x.cards}
        has_flip = any(move.verb == "flips" for move in self.opening)
        self.lacks_bids = bool(record.trump) and not (self._bids or has_flip)
        takers = [x.seat for x in moves[len(self.opening) :][:1] if x.verb in ("takes", "buries")]
        self.first_taker = (
            next(iter(takers), None) if record.start.dealer is None else record.start.dealer
        )
        self.early_bids = self._early_bids()
        # An opening deal's first bidder to be left standing deals, so these came after it was named.
        own = [number for number, bid in self._bids.items() if bid.seat == self.first_taker]
        self.late_bids = {number for number in self._bids if own and number > own[-1]}

    def _early_bids(self) -> set[int]:
        """Return the bids that came while the cards were dealt.

        Those are the timed ones, those over a seat's own bid, and all before either.
        """
        bids, record = self._bids, self._record
        timed = {number for number, move in enumerate(record.moves, 1) if move.moment}
        if len(record.start.deck.split()) < record.rules.hand_size:
            return timed | {*bids}
        over_own = [b for a, b in itertools.pairwise(bids) if bids[a].seat == bids[b].seat]
        last = max([*(timed & {*bids}), *over_own], default=0)
        return timed | {number for number in bids if number <= last}

    def dealing_order(self) -> list[int]:
        """Return the seat's cards with those that it bid first. Nothing else shows their order."""
        held, first = Counter(parse_cards(self._record.start.deck)), Counter[int]()
        for bid in self._bids.values():
            if bid.seat == self._record.seat:
                first |= Counter(parse_cards(bid.cards)) & held
        return [*first.elements(), *(held - first).elements()]
