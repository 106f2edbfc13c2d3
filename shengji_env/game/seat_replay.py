"""Replaying a seat's record on the engine, which needs hands that the record does not have.

Until the play, every other seat holds all the cards that can bid, so it is asked at every chance.
In the play, it holds just what it is about to play. Nothing public depends on the rest of a hand.
"""

import itertools
from collections.abc import Callable

import numpy as np

from ..arrays import CardCounts, Seen
from ..engine import single
from ..engine.cards import STRENGTH_AT, SUIT_AT
from ..engine.constants import AFTER_PACKET, DECKS, NO_TRUMP, NOBODY, NOTHING, PASS
from ..engine.history import open_log
from . import starts
from .notation import CARD_NAMES, to_row
from .reading import parse_cards
from .records import RecordError
from .seat_proofs import Proofs
from .seat_record import SeatRecord, SeenMove
from .spelling import is_legal, make_move

_BIDDING = ("bid", "swap")
_JOKERS = parse_cards("LJ BJ")


def observation_in(record: SeatRecord | str, history: bool = False) -> Seen:
    """Return what `Game.observe` would, for the seat whose record, or record's text, this is."""
    if not isinstance(record, SeatRecord | str):
        raise RecordError(f"a seat's record or its text is needed, not {type(record).__name__}")
    record = SeatRecord.from_text(record) if isinstance(record, str) else record
    place = "the start"
    try:
        replay = _Replay(record)
        events = [n for n, move in enumerate(record.moves, 1) if move.verb != "passes"]
        for number, move in enumerate(record.moves, 1):
            place = f"move {number} ({str(move)!r:.60})"
            if move.verb != "passes" or number > max(events[-1:], default=0):  # an event implies it
                replay.make(move)
        place = f"after move {len(record.moves)}"
        replay.finish()
    except ValueError as error:
        raise RecordError(f"{place}: {error}") from None
    return replay.deal.observe(record.seat, history)


class _Replay:
    def __init__(self, record: SeatRecord) -> None:
        self._record, self._me, rules = record, record.seat, record.rules
        self.deal = starts.before_dealing(record.start, rules)
        self._cards, self._proofs = parse_cards(record.start.deck), Proofs(self.deal, record.seat)
        self._receivers = np.array(rules.receivers(int(self.deal.table["first"])))
        self._bottoms = [parse_cards(m.cards) for m in record.moves if m[:2] == (self._me, "takes")]
        self._has_taken = False
        count = len(self._cards)
        if count > rules.hand_size or (count % rules.packet_size and count != rules.hand_size):
            raise ValueError(
                f"cards has {count}, but a hand has {rules.hand_size}, "
                f"which come {rules.packet_size} at a time"
            )
        self._bid_cards = [*parse_cards([s + record.start.level for s in "DCHS"]), *_JOKERS]
        self._fillers = [card for card in range(len(CARD_NAMES)) if card not in self._bid_cards]
        deck = self.deal.state["deck"]
        for seat in range(rules.seats):
            known = self._cards if seat == self._me else []
            cards = itertools.chain(known, itertools.cycle(self._fillers))
            deck[np.flatnonzero(self._receivers == seat)] = [
                *itertools.islice(cards, rules.hand_size)
            ]
            if seat != self._me:
                self._hold(seat, self._bid_cards * rules.decks)
        deck[len(self._receivers) : rules.deck_size] = self._first_bottom()
        single.deal(self.deal.states)
        open_log(self.deal.states, self.deal.logs)

    def make(self, move: SeenMove) -> None:
        if move.verb in ("takes", "buries") and move.seat != self._me and move.cards:
            raise ValueError("you cannot know another seat's bottom: leave the cards out")
        getattr(self, "_plays" if move.verb == "throws" else f"_{move.verb}")(move)
        self._check_dealt()
        self._proofs.check(self._row(self._cards) if self.deal.phase == "bid" else None)

    def finish(self) -> None:
        """Go on to the seat's next chance to bid; or if it waits, to another seat's."""
        deal, is_dealt = self.deal, len(self._cards) == self._record.rules.hand_size

        def has_arrived() -> bool:
            is_due = (
                deal.seat != self._me
                if self._record.waiting
                else deal.seat == self._me or not is_dealt
            )
            return is_due and self._has_its_cards()

        self._pass_until(has_arrived)
        self._check_dealt()
        if deal.phase == "bury":
            self._check_bottom_known()
        if deal.phase == "over" and deal.table["burier"] != self._me and not self._record.bottom:
            raise ValueError("the deal is over, which shows the bottom: add a line `bottom: CARDS`")
        self._proofs.check(None)

    def _bids(self, move: SeenMove) -> None:
        deal = self.deal

        def has_arrived() -> bool:
            if deal.seat != move.seat or (deal.own["turn"] == AFTER_PACKET) != bool(move.moment):
                return False
            return (
                self._dealt(move.seat) >= move.moment if move.moment else is_legal(deal, move.cards)
            )

        self._pass_until(has_arrived)
        if deal.phase not in _BIDDING or move.moment not in (0, self._dealt(move.seat)):
            raise ValueError(f"seat {move.seat} has no chance to make that bid then")
        if deal.phase == "swap" and move.seat == self._me:
            deal.state["bottom"] = self._row(self._next_bottom())
        make_move(self.deal, move.cards)

    def _passes(self, move: SeenMove) -> None:
        if move.seat != self._me:
            return
        self._pass_until(lambda: self.deal.seat == self._me and self._has_its_cards())
        if self.deal.phase in _BIDDING:
            self.deal.step(PASS)

    def _deals(self, move: SeenMove) -> None:
        self._pass_until(lambda: self.deal.table["dealer"] != NOBODY)
        if (dealer := self.deal.table["dealer"]) != move.seat:
            raise ValueError(f"the bids make seat {dealer} the dealer")

    def _flips(self, move: SeenMove) -> None:
        self._pass_until(lambda: self.deal.phase != "bid")
        flipped, cards = self.deal.table["flipped"], parse_cards(move.cards)
        if self.deal.table["bidder"] != NOBODY:
            raise ValueError("a card is flipped only if nobody bids")
        if len(cards) != 1 or flipped != (NOTHING if cards[0] in _JOKERS else cards[0]):
            raise ValueError("that is not the bottom's highest card")

    def _takes(self, move: SeenMove) -> None:
        self._reach("bury", move.seat)
        if self._has_taken:
            raise ValueError("you have taken the bottom already")
        self._has_taken = move.seat == self._me

    def _buries(self, move: SeenMove) -> None:
        self._reach("bury", move.seat)
        self._check_bottom_known()
        if move.seat == self._me:
            self._has_taken = False
            return make_move(self.deal, move.cards)
        buried = self._fillers[: self._record.rules.bottom_size]
        self._hold(move.seat, buried + self._bid_cards * self._record.rules.decks)
        make_move(self.deal, " ".join(CARD_NAMES[card] for card in buried))

    def _calls(self, move: SeenMove) -> None:
        self._reach("call", move.seat)
        make_move(self.deal, move.cards)

    def _plays(self, move: SeenMove) -> None:
        self._reach("play", move.seat)
        deal, cards = self.deal, parse_cards(move.cards)
        is_lead, row = not deal.table["plays"], self._row(cards)
        others = [seat for seat in range(deal.seats) if seat != self._me]
        deal.state["seats"]["hand"][others] = 0
        if deal.table["burier"] != self._me and self._record.bottom:
            deal.state["bottom"] = self._row(self._bottom_of(parse_cards(self._record.bottom)))
        if move.seat != self._me:
            self._proofs.check_play(move.seat, row)
            self._hold(move.seat, cards)
            deal.drop_picks()  # what a follower owes depends on its hand
        led = self._row(parse_cards(move.led)) if move.led else row
        if move.led and not is_lead:
            raise ValueError("only a lead can be a throw")
        if move.led:
            beater = next(seat for seat in others if seat != move.seat)
            deal.state["seats"]["hand"][beater] = self._weakest_to_beat(led, row)
        make_move(self.deal, move.cards)
        if is_lead and (deal.table["trick"][move.seat] != led).any():
            raise ValueError(
                f"that lead would be {' '.join(deal.names(deal.table['trick'][move.seat]))}"
            )

    def _weakest_to_beat(self, unit: CardCounts, attempt: CardCounts) -> CardCounts:
        """Stronger cards might also beat a smaller unit of the throw, which the real ones did not."""
        table, slots = self.deal.table, np.flatnonzero(unit)
        suits, strengths = (
            each[int(table["trump"] == NO_TRUMP)] for each in (SUIT_AT, STRENGTH_AT)
        )
        left = self._record.rules.decks - table["gone"] - attempt
        left -= self.deal.state["seats"]["bottom"][self._me]
        usable = np.flatnonzero((suits == suits[slots[0]]) & (left >= unit.max()))
        slot_at = dict(zip(strengths[usable].tolist(), usable.tolist(), strict=True))
        for low in range(strengths[slots[0]] + 1, strengths.max() + 1):
            if all(low + step in slot_at for step in range(len(slots))):
                row = np.zeros_like(unit)
                row[[slot_at[low + step] for step in range(len(slots))]] = unit.max()
                return row
        raise ValueError("no cards are left that could beat that lead")

    def _first_bottom(self) -> list[int]:
        """Of another dealer's, only the flipped card is known."""
        moves = [*itertools.takewhile(lambda move: move.verb != "buries", self._record.moves)]
        if any(move.verb == "takes" and move.seat == self._me for move in moves):
            return self._next_bottom()
        flipped = [
            card for move in moves if move.verb == "flips" for card in parse_cards(move.cards)
        ]
        return (flipped[:1] + _JOKERS * DECKS)[: self._record.rules.bottom_size]

    def _next_bottom(self) -> list[int]:
        return self._bottom_of(self._bottoms.pop(0) if self._bottoms else [])

    def _bottom_of(self, cards: list[int]) -> list[int]:
        if len(cards) != (size := self._record.rules.bottom_size):
            raise ValueError(f"the bottom has {size} cards, and the record gives {len(cards)}")
        return cards

    def _check_bottom_known(self) -> None:
        table = self.deal.table
        if self.deal.seat == self._me and not self._has_taken:
            raise ValueError(f"you have the bottom: add a line `{self._me} takes CARDS`")
        is_told = self.deal.seat == self._me or any(m.verb == "flips" for m in self._record.moves)
        if table["bidder"] == NOBODY and not is_told:
            raise ValueError(f"nobody has bid: add a line `{table['dealer']} flips CARD`")

    def _check_dealt(self) -> None:
        if (dealt := self._dealt(self._me)) > len(self._cards):
            raise ValueError(f"by then you have {dealt} cards, but cards lists {len(self._cards)}")

    def _reach(self, phase: str, seat: int) -> None:
        self._pass_until(lambda: False)
        if self.deal.phase == "over":
            raise ValueError("the deal is over")
        if (self.deal.phase, self.deal.seat) != (phase, seat):
            raise ValueError(f"it is seat {self.deal.seat}'s turn to {self.deal.phase}")

    def _pass_until(self, has_arrived: Callable[[], object]) -> None:
        while self.deal.phase in _BIDDING and not has_arrived():
            self.deal.step(PASS)

    def _has_its_cards(self) -> bool:
        return self._dealt(self._me) >= len(self._cards)

    def _dealt(self, seat: int) -> int:
        return int(np.count_nonzero(self._receivers[: self.deal.state["dealt"]] == seat))

    def _row(self, cards: list[int]) -> CardCounts:
        return to_row(cards, *self.deal.order)

    def _hold(self, seat: int, cards: list[int]) -> None:
        self.deal.state["seats"]["hand"][seat] = self._row(cards)
