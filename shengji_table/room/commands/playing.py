"""Commands about the deal on the table."""

import functools

import pydantic

from shengji_env import Game

from ...base import Refused, Seat
from ...play.hints import hint
from ...play.moments import can_offer, deal_for
from ..room import TakeBackRequest
from .base import Asker, Command, Slow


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
            sitting.play(asker.seat, self.move)


class Hint(Decision):
    def run(self, asker: Asker) -> Slow:
        room, game = asker.room, self.position(asker).copy()
        if not room.sitting.setup.hints:
            raise Refused("no_hints")
        if asker.seat not in room.sitting.hinted:
            with room.changing() as sitting:
                sitting.hinted |= {asker.seat}
        return functools.partial(hint, room.bots, game, room.sitting.setup.guided)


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
