"""Replaying a seat's record on the engine, which needs hands that the record does not have.

Until the play, every other seat holds all the cards that can bid, so it is asked at every chance.
In the play, it holds just what it is about to play. Nothing public depends on the rest of a hand.
"""

import itertools
from collections import Counter
from collections.abc import Callable

import numpy as np

from ..arrays import CardCounts
from ..engine import single
from ..engine.cards import STRENGTH_AT, SUIT_AT
from ..engine.constants import AFTER_PACKET, DECKS, NO_TRUMP, NOBODY, NOTHING, PASS
from ..engine.history import open_log
from . import starts
from .actions import make_action
from .illegal import explain_action
from .notation import CARD_NAMES, SUIT_NAMES, to_row
from .reading import parse_calls, parse_cards, parse_trump
from .seat_gaps import Gaps
from .seat_lines import SeenMove
from .seat_proofs import Proofs
from .seat_record import SeatRecord
from .spelling import is_legal, make_move
from .unseen_bids import closed_bids, set_standing_bid, swap_unseen, weakest_bid

_BIDDING = ("bid", "swap")
_JOKERS = parse_cards("LJ BJ")


class Replay:
    def __init__(self, record: SeatRecord) -> None:
        self.record, self._me, self._gaps = record, record.seat, Gaps(record)
        self.number = 0  # of the move that is being made
        self.assumed: list[str] = []
        self._has_taken = False

    def run(self) -> None:
        self._start()
        moves = self.record.moves
        events = [n for n, move in enumerate(moves, 1) if move.verb != "passes"]
        for number, move in enumerate(moves, 1):
            self.number = number
            if move.verb != "passes" or number > max(events[-1:], default=0):  # an event implies it
                self._make(move)
        self.number += 1
        self._finish()

    def _start(self) -> None:
        record, rules = self.record, self.record.rules
        self.deal = starts.before_dealing(record.start, rules)
        self._cards, self._proofs = self._gaps.dealing_order(), Proofs(self.deal, record.seat)
        self._receivers = np.array(rules.receivers(int(self.deal.table["first"])))
        self._bottoms = [parse_cards(m.cards) for m in record.moves if m[:2] == (self._me, "takes")]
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
        self._deal_cards()
        open_log(self.deal.states, self.deal.logs)

    def _deal_cards(self) -> None:
        if not self._gaps.lacks_bids:
            return single.deal(self.deal.states)
        if self.record.start.dealer is None:
            raise ValueError("a record with a trump and no bids needs a line `dealer: SEAT`")
        with closed_bids(self.deal, parse_trump(self.record.trump)):
            single.deal(self.deal.states)
        self.assumed.append("The bids are not given, so nobody counts as having shown a card.")
        if self.record.rules.swaps:
            self.assumed.append("Nobody swapped, but for those that the record names.")

    def _make(self, move: SeenMove) -> None:
        if move.verb in ("takes", "buries") and move.seat != self._me and move.cards:
            raise ValueError("you cannot know another seat's bottom: leave the cards out")
        getattr(self, "_plays" if move.verb == "throws" else f"_{move.verb}")(move)
        self._check_dealt()
        self._proofs.check(self._row(self._cards) if self.deal.phase == "bid" else None)

    def _finish(self) -> None:
        """Go on to the seat's next chance to bid; or if it waits, to another seat's."""
        deal, is_dealt = self.deal, len(self._cards) == self.record.rules.hand_size

        def has_arrived() -> bool:
            is_due = (
                deal.seat != self._me
                if self.record.waiting
                else (deal.seat == self._me and len(deal.legal_actions()) > 1) or not is_dealt
            )
            return is_due and self._has_its_cards()

        if self.record.trump and deal.phase == "swap" and deal.table["bidder"] == NOBODY:
            self._swaps_over_weakest_bid(has_arrived)
        self._pass_until(has_arrived)
        self._check_dealt()
        self._check_trump()
        if deal.phase == "bury":
            self._check_bottom_known()
        if deal.phase == "over" and deal.table["burier"] != self._me and not self.record.bottom:
            raise ValueError("the deal is over, which shows the bottom: add a line `bottom: CARDS`")
        self._proofs.check(None)

    def _swaps_over_weakest_bid(self, has_arrived: Callable[[], bool]) -> None:
        """Whether the seat may swap depends on a standing bid that the record does not give."""
        deal, trump = self.deal, self.deal.order[1]
        bid = weakest_bid(deal, trump)
        set_standing_bid(deal, int(deal.table["burier"]), trump, len(bid))
        self._pass_until(has_arrived)
        if deal.phase == "swap":
            self.assumed.append(f"A swap has to beat only {' '.join(bid)}, the weakest such bid.")
        else:
            set_standing_bid(deal)

    def _bids(self, move: SeenMove) -> None:
        deal, is_early = self.deal, self.number in self._gaps.early_bids
        if self.record.trump and not move.cards:  # `3 swaps`
            return self._reach("bury", move.seat)

        def has_arrived() -> bool:
            if deal.seat != move.seat or (deal.own["turn"] == AFTER_PACKET) != is_early:
                return False
            if move.moment:
                return self._dealt(move.seat) >= move.moment
            is_due = deal.table["dealer"] != NOBODY or self.number not in self._gaps.late_bids
            return is_due and is_legal(deal, move.cards)

        self._pass_until(has_arrived)
        if deal.phase not in _BIDDING or move.moment not in (0, self._dealt(move.seat)):
            raise ValueError(f"seat {move.seat} has no chance to make that bid then")
        if deal.phase == "swap" and move.seat == self._me:
            deal.state["bottom"] = self._row(self._next_bottom())
        make_move(self.deal, move.cards)
        if is_early and not move.moment:
            self.assumed.append(f"Move {self.number} ({move}) came while the cards were dealt.")

    def _picks(self, move: SeenMove) -> None:
        if move.seat != self._me:
            raise ValueError("you cannot know another seat's picks")
        self._pass_until(lambda: False)
        if self.deal.phase != "bury" or self.deal.seat != self._me:
            self._reach("call" if "#" in move.cards else "play", move.seat)
        is_call = self.deal.phase == "call"
        groups = parse_calls(move.cards) if is_call else Counter(parse_cards(move.cards)).items()
        for action in (make_action(CARD_NAMES[card], copies) for card, copies in groups):
            if (has_ended := self.deal.step(action)) is None:
                raise explain_action(self.deal, action)
            if has_ended:
                raise ValueError(
                    "that pick ends the move: write the whole move in place of its picks"
                )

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
        buried = self._fillers[: self.record.rules.bottom_size]
        self._hold(move.seat, buried + self._bid_cards * self.record.rules.decks)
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
        if deal.table["burier"] != self._me and self.record.bottom:
            deal.state["bottom"] = self._row(self._bottom_of(parse_cards(self.record.bottom)))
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
        left = self.record.rules.decks - table["gone"] - attempt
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
        moves = self._gaps.opening
        if self._gaps.first_taker == self._me and self._bottoms:
            return self._next_bottom()
        flipped = [
            card for move in moves if move.verb == "flips" for card in parse_cards(move.cards)
        ]
        return (flipped[:1] + _JOKERS * DECKS)[: self.record.rules.bottom_size]

    def _next_bottom(self) -> list[int]:
        return self._bottom_of(self._bottoms.pop(0) if self._bottoms else [])

    def _bottom_of(self, cards: list[int]) -> list[int]:
        if len(cards) != (size := self.record.rules.bottom_size):
            raise ValueError(f"the bottom has {size} cards, and the record gives {len(cards)}")
        return cards

    def _check_bottom_known(self) -> None:
        table = self.deal.table
        if self.deal.seat == self._me and not self._has_taken:
            raise ValueError(f"you have the bottom: add a line `{self._me} takes CARDS`")
        is_told = self.deal.seat == self._me or any(m.verb == "flips" for m in self.record.moves)
        if table["bidder"] == NOBODY and not (is_told or self.record.trump):
            raise ValueError(
                "no bid is given: add the bids, or a line `trump: SUIT`, "
                f"or if nobody bid, `{table['dealer']} flips CARD`"
            )

    def _check_trump(self) -> None:
        trump, has_bids = self.deal.order[1], self.deal.phase != "bid"
        if self.record.trump and has_bids and trump != parse_trump(self.record.trump):
            name = "NT" if trump == NO_TRUMP else SUIT_NAMES[trump]
            raise ValueError(
                f"the moves make the trump {name}, but `trump:` says {self.record.trump}"
            )

    def _check_dealt(self) -> None:
        if (dealt := self._dealt(self._me)) > len(self._cards):
            raise ValueError(f"by then you have {dealt} cards, but cards lists {len(self._cards)}")

    def _reach(self, phase: str, seat: int) -> None:
        """Pass over what the record may leave out: passes, others' buries, and unseen swaps."""
        deal = self.deal
        may_swap = phase == "bury" and bool(self.record.trump) and self.record.rules.swaps
        self._pass_until(lambda: may_swap and deal.phase == "swap")
        is_due = (deal.phase, deal.seat) == (phase, seat)
        if (
            deal.phase == "bury"
            and deal.seat != self._me
            and not is_due
            and (may_swap or phase != "bury")
        ):
            self._buries(SeenMove(deal.seat, "buries"))
            return self._reach(phase, seat)
        if deal.phase == "swap" and seat != deal.table["burier"]:
            if seat == self._me:
                deal.state["bottom"] = self._row(self._next_bottom())
            swap_unseen(deal, seat, parse_trump(self.record.trump))
            self.assumed.append(f"Seat {seat} swapped, with a bid that counts as no shown card.")
        self._pass_until(lambda: False)
        if phase != "bury" and not deal.table["gone"].any():
            self._check_trump()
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
