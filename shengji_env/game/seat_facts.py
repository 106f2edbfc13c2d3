"""What one seat knows, as plain values, and what follows from them."""

import dataclasses
from typing import NamedTuple

from ..engine.cards import CARD_POINTS, SLOT_OF, STRENGTH_AT, SUIT_AT
from ..engine.constants import NO_TRUMP, TRUMPS
from .notation import CARD_NAMES, RANK_NAMES, SUIT_NAMES
from .reading import parse_card
from .rules import Rules


class Bid(NamedTuple):
    seat: int
    cards: list[str]


class Call(NamedTuple):
    card: str
    copy: int
    gone: int  # copies played so far


class Play(NamedTuple):
    seat: int
    cards: list[str]


@dataclasses.dataclass(frozen=True)
class SeatFacts:
    """Seats are absolute. Cards are sorted: side suits first, weakest first, trumps last."""

    seat: int
    phase: str
    legal_actions: list[int]  # empty out of turn
    rules: Rules
    level: str
    levels: list[str]
    trump: str | None  # None in no-trump, and until there is a bid
    dealer: int | None
    bid: Bid | None  # the standing bid
    bids: list[Bid]  # each seat's highest in each strain
    flipped: str | None  # the bottom card that set the trump
    burier: int | None
    buriers: list[int]  # every seat that has picked up the bottom
    hand: list[str]  # the picks included
    picks: list[str]
    bottom: list[str] | None  # if this seat buried last, or the deal is over
    passed_on: list[str]  # buried earlier, and picked up by another seat
    calls: list[Call]
    dealer_side: list[int]  # the dealer and the known friends
    points: list[int]  # by seat, from tricks
    multiplier: int | None  # the bottom's, once the deal is over
    leader: int | None
    winner: int | None  # of the trick so far
    trick: list[Play]  # the leader's play first
    played: list[list[str]]  # by seat, this trick included
    shown: list[list[str]]  # by seat: known to all to be in that hand
    voids: list[list[str]]  # by seat: "D", "C", "H", "S" or "trump"
    no_pairs: list[list[str]]
    refusal: str | None = None  # why a whole-move player's last try was refused

    @property
    def roles(self) -> list[str]:
        """By seat, as far as all can tell: "dealer", "friend", "opponent" or "unknown"."""
        waiting = [
            call.card for call in self.calls if call.gone < call.copy and self.phase != "over"
        ]
        to_call = self.dealer is None or (
            self.rules.teams == "called" and self.phase not in ("play", "over")
        )

        def role(seat: int) -> str:
            if seat in self.dealer_side:
                return "dealer" if seat == self.dealer else "friend"
            may_join = any(
                seat == self.burier or self.suit_of(card) not in self.voids[seat]
                for card in waiting
            )
            return "unknown" if to_call or may_join else "opponent"

        return [role(seat) for seat in range(self.rules.seats)]

    def _slot(self, card: str) -> tuple[int, int]:
        trump = NO_TRUMP if self.trump is None else SUIT_NAMES.index(self.trump)
        return int(trump == NO_TRUMP), int(
            SLOT_OF[RANK_NAMES.index(self.level), trump, parse_card(card)]
        )

    def suit_of(self, card: str) -> str:
        """The suit that a card is played as: "D", "C", "H", "S" or "trump"."""
        return "trump" if SUIT_AT[self._slot(card)] == TRUMPS else CARD_NAMES[parse_card(card)][0]

    def strength_of(self, card: str) -> int:
        """Within its suit: 0 to 11 for plain cards, then level cards and jokers."""
        return int(STRENGTH_AT[self._slot(card)])

    def points_of(self, card: str) -> int:
        return int(CARD_POINTS[parse_card(card)])

    def unseen(self) -> dict[str, int]:
        """For each card, the copies whose place this seat does not know for itself."""
        seen = [
            *self.hand,
            *(self.bottom or ()),
            *(card for cards in self.played for card in cards),
        ]
        return {card: self.rules.decks - seen.count(card) for card in CARD_NAMES}
