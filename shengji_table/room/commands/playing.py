"""Commands about the deal on the table."""

from collections import Counter

import pydantic

from agents.players.search import advice
from shengji_env import Game, IllegalMove
from shengji_env.arrays import JsonObject

from ...base import Refused, Seat
from ...play import guide
from ...play.moments import can_offer, deal_for
from ..room import TakeBackRequest
from .base import Asker, Command, Slow

_WIDTH_OWED = {"follow_pair": 2, "follow_triple": 3, "follow_bomb": 4}


class Decision(Command):
    """It names the moment that it answers, so a double click or a second tab cannot move twice."""

    open_to = "people"
    moment: str

    def position(self, asker: Asker) -> Game:
        sitting = asker.room.sitting
        if deal_for(sitting, asker.seat)["moment"] != self.moment:
            raise Refused("stale")
        if (game := sitting.decision(asker.seat)) is None:
            raise Refused("not_your_turn")
        return game


class Offer(Command):
    """A bid for the seat's next chance, or "pass" for none. The cards may have run on meanwhile."""

    open_to = "people"
    match: str
    deal: int
    phase: str
    bid: str

    def run(self, asker: Asker) -> None:
        room, seat, now = asker.room, asker.seat, asker.room.sitting
        if (self.match, self.deal, self.phase) != (*now.position[:2], now.phase_shown):
            raise Refused("stale")
        if self.bid != "pass" and not can_offer(now, seat, self.bid):
            raise Refused("bid_gone")
        room.offers[seat] = self.bid
        if now.setup.paused:
            with room.changing() as sitting:
                sitting.stop_alone(False)


class Shown(Command):
    """Only this lets the clock pass for a person. Every page says it, even if it has no bid."""

    open_to = "people"
    moment: str

    def run(self, asker: Asker) -> None:
        is_current = deal_for(asker.room.sitting, asker.seat)["moment"] == self.moment
        if is_current and asker.page.attentive:
            asker.room.shown.add(asker.seat)


class MakeMove(Decision):
    move: str = pydantic.Field(max_length=400)

    def run(self, asker: Asker) -> None:
        self.position(asker)
        if asker.room.is_held and asker.room.sitting.setup.shared:
            raise Refused("held")
        with asker.room.changing() as sitting:
            try:
                sitting.play(asker.seat, self.move)
            except IllegalMove as error:
                raise self._refusal(error) from None

    def _refusal(self, error: IllegalMove) -> Refused:
        """A move that has one pair, and owes two, is told so."""
        owed, widths = _WIDTH_OWED.get(error.reason), Counter(self.move.split()).values()
        another = owed is not None and max(widths) >= owed
        code = error.reason + "_more" * another
        return Refused(code, cards=error.cards, count=error.count, detail=error.detail)


class Hint(Decision):
    def run(self, asker: Asker) -> Slow:
        room, game = asker.room, self.position(asker).copy()
        if not room.sitting.setup.hints:
            raise Refused("no_hints")
        if asker.seat not in room.sitting.hinted:
            with room.changing() as sitting:
                sitting.hinted |= {asker.seat}

        is_taught = room.sitting.setup.guided and game.phase != "bid"

        def best() -> JsonObject:
            if is_taught:
                move = room.bots.playing_for(guide.TEACHER).move(game)
                reasons = guide.reasons_for(game, move)
                return {"best": [{"move": move, "probability": 1}], "reasons": reasons}
            moves = advice.best_moves(room.bots.model_at(game.rules), game)
            listed = [{"move": each.move, "probability": each.probability} for each in moves]
            return {"best": listed, "reasons": []}

        return best


class TakeBack(Command):
    open_to = "people"

    def run(self, asker: Asker) -> None:
        room, seat = asker.room, asker.seat
        if (move := room.sitting.move_to_take_back(seat)) is None:
            raise Refused("nothing_to_take_back")
        if room.take_back and room.take_back.seat != seat:
            raise Refused("not_now")
        room.take_back = room.take_back or TakeBackRequest(seat, move, {seat})


class Consent(Command):
    open_to = "people"
    seat: Seat  # whose take-back
    agree: bool

    def run(self, asker: Asker) -> None:
        room, own = asker.room, asker.seat
        if not room.take_back or room.take_back.seat != self.seat:
            raise Refused("stale")
        if self.agree:
            room.take_back.agreed.add(own)
        else:
            room.take_back = None
            room.tell("withdrew" if own == self.seat else "refused", asker.person)


class NextDeal(Command):
    open_to = "people"
    after: int
    match: str | None = None

    def run(self, asker: Asker) -> None:
        sitting = asker.room.sitting
        seat = sitting.setup.seat if sitting.setup.watch and asker.is_host else asker.seat
        is_shown = self.match in (None, sitting.setup.id) and self.after == len(sitting.credits)
        if not (is_shown and sitting.has_next_deal):
            raise Refused("stale")
        asker.room.ready.add(seat)


class Autoplay(Command):
    """One's own seat; or, for the host, anyone's."""

    open_to = "people"
    seat: Seat
    on: bool

    def run(self, asker: Asker) -> None:
        allowed = asker.is_host or self.seat == asker.seat
        if not allowed or self.seat not in asker.room.sitting.setup.people:
            raise Refused("not_allowed")
        with asker.room.changing() as sitting:
            sitting.set_autoplay(self.seat, self.on)


class Pause(Command):
    """The host or anyone with a seat may stop the clock, and start it again."""

    open_to = "people"
    on: bool

    def run(self, asker: Asker) -> None:
        if not asker.is_host and asker.room.sitting.setup.seat_of(asker.person) is None:
            raise Refused("not_allowed")
        with asker.room.changing() as sitting:
            sitting.setup = sitting.setup.but(paused=self.on)
        if sitting.setup.shared:
            asker.room.tell("paused" if self.on else "resumed", asker.person)


COMMANDS: dict[str, type[Command]] = {
    "move": MakeMove,
    "offer": Offer,
    "shown": Shown,
    "hint": Hint,
    "take_back": TakeBack,
    "consent": Consent,
    "next_deal": NextDeal,
    "autoplay": Autoplay,
    "pause": Pause,
}
