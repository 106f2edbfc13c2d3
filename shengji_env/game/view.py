"""What one seat knows, for people and for bots written in plain Python."""

import copy
import dataclasses
from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from ..arrays import ArrayLike, CardCounts, Records, Seen
from ..engine.cards import CARD_AT, CARD_POINTS, SLOT_OF, STRENGTH_AT, SUIT_AT
from ..engine.constants import DECKS, NO_TRUMP, NOBODY, SEATS, TRUMPS
from ..engine.state import OWN, TABLE
from ..observation import read_view, view_mask
from .actions import move_text
from .display.facts import Scene
from .display.text import scene_text
from .illegal import IllegalMove, explain_action
from .notation import CARD_NAMES, PHASE_NAMES, RANK_NAMES, SUIT_NAMES, Cards, row_names
from .raw_deal import RawDeal
from .reading import parse_card
from .rules import Rules
from .spelling import spell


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
class View:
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

    @classmethod
    def from_observation(cls, observation: Mapping[str, object] | ArrayLike) -> "View":
        """From what `observe` returns, or from its "observation" array alone."""
        return cls.from_records(*read_view(observation))

    @classmethod
    def of(cls, deal: RawDeal, seat: int) -> "View":
        return cls.from_records(deal.states["table"], deal.states["seats"][:, seat])

    @classmethod
    def from_records(cls, tables: Records, owns: Records) -> "View":
        table, own = tables[0], owns[0]
        level, trump = int(table["level"]), int(table["trump"])
        seat, phase = int(own["seat"]), PHASE_NAMES[table["phase"]]
        cards = CARD_AT[level, trump]
        suits = [suit for index, suit in enumerate(SUIT_NAMES) if index != trump]
        suit_names = dict(enumerate(suits)) | {TRUMPS: "trump"}
        bid_cards = [*(suit + RANK_NAMES[level] for suit in SUIT_NAMES), "LJ", "BJ"]

        def names(row: CardCounts) -> list[str]:
            return row_names(row, level, trump)

        def someone(field: str) -> int | None:
            return None if table[field] == NOBODY else int(table[field])

        def suits_in(field: str) -> list[list[str]]:
            return [[suit_names[suit] for suit in row.nonzero()[0]] for row in table[field]]

        calls = [*zip(table["call_slot"], table["call_copy"], strict=True)]
        calls.append((own["first_call_slot"], own["first_call_copy"]))
        bidder = someone("bidder")
        knows_bottom = phase == "over" or (table["burier"] == seat and phase != "bury")
        view = cls(
            seat=seat,
            phase=phase,
            legal_actions=view_mask(tables, owns).nonzero()[0].tolist(),
            rules=Rules.decode(table["rules"].tolist()),
            level=RANK_NAMES[level],
            levels=[RANK_NAMES[each] for each in table["levels"]],
            trump=None if trump == NO_TRUMP else SUIT_NAMES[trump],
            dealer=someone("dealer"),
            bid=None
            if bidder is None
            else Bid(bidder, [bid_cards[table["bid_strain"]]] * int(table["bid_copies"])),
            bids=[
                Bid(int(by), [bid_cards[strain]] * int(table["bids"][by, strain]))
                for by, strain in np.argwhere(table["bids"])
            ],
            flipped=None if table["flipped"] < 0 else CARD_NAMES[table["flipped"]],
            burier=someone("burier"),
            buriers=[
                each
                for each in range(SEATS)
                if table["has_buried"][each] or each == table["burier"]
            ],
            hand=names(own["hand"] + own["picks"]),
            picks=names(own["picks"]),
            bottom=names(own["bottom"]) if knows_bottom else None,
            passed_on=names(own["passed_on"]),
            calls=[
                Call(CARD_NAMES[cards[slot]], int(nth), int(table["gone"][slot]))
                for slot, nth in calls
                if nth
            ],
            dealer_side=table["dealer_side"].nonzero()[0].tolist(),
            points=table["points"].tolist(),
            multiplier=int(table["multiplier"]) or None,
            leader=someone("leader"),
            winner=someone("winner"),
            trick=[
                Play(by, names(table["trick"][by]))
                for by in ((int(table["leader"]) + turn) % SEATS for turn in range(table["plays"]))
            ],
            played=[names(row) for row in table["played"]],
            shown=[names(row) for row in table["shown"]],
            voids=suits_in("void"),
            no_pairs=suits_in("no_pair"),
        )
        # Not a field, so that `dataclasses.asdict` gives only what people can read.
        return view._with(_memory=(tables.tobytes(), owns.tobytes()))

    def _with(self, **changes: object) -> "View":
        view = copy.copy(self)
        vars(view).update(changes)
        return view

    def refused(self, reason: str) -> "View":
        return self._with(refusal=reason)

    def __str__(self) -> str:
        return scene_text(Scene(self))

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

        return [role(seat) for seat in range(SEATS)]

    def _own_deal(self) -> RawDeal:
        if not self.legal_actions:
            raise ValueError("no move is legal: it is not this seat's turn")
        table, own = map(bytearray, vars(self)["_memory"])
        return RawDeal.of_view(np.frombuffer(table, TABLE), np.frombuffer(own, OWN))

    def spell(self, move: Cards) -> list[int]:
        """The actions that make a whole move. One that is not legal raises `IllegalMove`."""
        return spell(self._own_deal(), move)

    def is_legal(self, move: Cards) -> bool:
        try:
            return bool(self.legal_actions and self.spell(move))
        except IllegalMove:
            return False

    def move_by(self, act: Callable[[Seen], int]) -> str:
        """The whole move that an agent's `act` would make here, from its start."""
        deal, picks = self._own_deal(), []
        deal.drop_picks()
        order, finished = deal.order, False
        while not finished:
            legal = deal.legal_actions()
            picks.append(legal[0] if len(legal) == 1 else int(act(deal.observe(self.seat))))
            if picks[-1] not in legal:
                raise explain_action(deal, picks[-1])
            # A bid would deal on from a deck that this seat cannot see.
            finished = self.phase in ("bid", "swap") or deal.step(picks[-1])
        return move_text(picks, self.phase, order)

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
        return {card: DECKS - seen.count(card) for card in CARD_NAMES}
