"""What one seat knows, for people and for bots written in plain Python."""

import copy
import dataclasses
from collections.abc import Callable, Mapping

import numpy as np

from ..arrays import ArrayLike, CardCounts, Records, Seen
from ..engine.cards import CARD_AT
from ..engine.constants import NO_TRUMP, NOBODY, TRUMPS
from ..engine.state import OWN, TABLE
from ..observation import read_view, view_mask
from .actions import move_text
from .display.facts import Scene
from .display.text import scene_text
from .illegal import IllegalMove, explain_action
from .notation import CARD_NAMES, PHASE_NAMES, RANK_NAMES, SUIT_NAMES, Cards, row_names
from .raw_deal import RawDeal
from .rules import Rules
from .seat_facts import Bid, Call, Play, SeatFacts
from .seat_record import SeatRecord
from .seat_replay import observation_in
from .spelling import spell


@dataclasses.dataclass(frozen=True)
class View(SeatFacts):
    """A seat's facts, read from the engine. It prints as text, and can spell and check moves."""

    @classmethod
    def from_observation(cls, observation: Mapping[str, object] | ArrayLike) -> "View":
        """From what `observe` returns, or from its "observation" array alone."""
        return cls.from_records(*read_view(observation))

    @classmethod
    def from_record(cls, record: SeatRecord | str) -> "View":
        """From a seat's record, or from its text. One that cannot be true raises `RecordError`."""
        return cls.from_observation(observation_in(record))

    @classmethod
    def of(cls, deal: RawDeal, seat: int) -> "View":
        return cls.from_records(deal.states["table"], deal.states["seats"][:, seat])

    @classmethod
    def from_records(cls, tables: Records, owns: Records) -> "View":
        table, own = tables[0], owns[0]
        level, trump = int(table["level"]), int(table["trump"])
        seat, phase = int(own["seat"]), PHASE_NAMES[table["phase"]]
        cards, rules = CARD_AT[level, trump], Rules.decode(table["rules"]["code"].tolist())
        seats = rules.seats
        suits = [suit for index, suit in enumerate(SUIT_NAMES) if index != trump]
        suit_names = dict(enumerate(suits)) | {TRUMPS: "trump"}
        bid_cards = [*(suit + RANK_NAMES[level] for suit in SUIT_NAMES), "LJ", "BJ"]

        def names(row: CardCounts) -> list[str]:
            return row_names(row, level, trump)

        def someone(field: str) -> int | None:
            return None if table[field] == NOBODY else int(table[field])

        def suits_in(field: str) -> list[list[str]]:
            return [[suit_names[suit] for suit in row.nonzero()[0]] for row in table[field][:seats]]

        calls = [*zip(table["call_slot"], table["call_copy"], strict=True)]
        calls.append((own["first_call_slot"], own["first_call_copy"]))
        bidder = someone("bidder")
        knows_bottom = phase == "over" or (table["burier"] == seat and phase != "bury")
        view = cls(
            seat=seat,
            phase=phase,
            legal_actions=view_mask(tables, owns).nonzero()[0].tolist(),
            rules=rules,
            level=RANK_NAMES[level],
            levels=[RANK_NAMES[each] for each in table["levels"][:seats]],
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
                for each in range(seats)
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
            points=table["points"][:seats].tolist(),
            multiplier=int(table["multiplier"]) or None,
            leader=someone("leader"),
            winner=someone("winner"),
            trick=[
                Play(by, names(table["trick"][by]))
                for by in ((int(table["leader"]) + turn) % seats for turn in range(table["plays"]))
            ],
            played=[names(row) for row in table["played"][:seats]],
            shown=[names(row) for row in table["shown"][:seats]],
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
