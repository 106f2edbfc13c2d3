"""Commands about whole matches: new ones, saved ones, and opened records."""

from collections.abc import Callable
from typing import ClassVar, NamedTuple

import pydantic

from shengji_env import Game, Match, Rules
from shengji_env.arrays import JsonObject
from shengji_env.game.notation import seat_number

from ...base import Refused, Seat
from ...play.guide import GUIDE_OPPONENTS, guided_deal
from ...play.outcomes import players, score_sheet
from ...play.setup import HOST, Label, Setup
from ...play.sitting import Sitting
from ...review.frames import replayed
from ...saved import notes
from .base import Asker, Audience, Command, Slow


class Start(Command):
    opponents: Label
    bots: list[Label] | None = None  # by seat, if they differ
    single_deal: bool = False
    watch: bool = False
    hints: bool = True
    rules: JsonObject = {}

    def run(self, asker: Asker) -> None:
        room, rules = asker.room, Rules.from_dict(self.rules)
        if not {self.opponents, *(self.bots or [])} <= {*room.bots.labels}:
            raise Refused("no_such_bot")
        setup = Setup(**self.model_dump(exclude={"rules"}))
        setup.check_seats(rules.seats)
        if not self.watch:
            room.seat_all(rules.seats)
            places = room.people.places(rules.seats)
            shared = room.people.sharing and places.keys() != {HOST}
            setup = setup.but(seat=places.get(HOST, 0), shared=shared)
        match = Match(rules=rules, opening=Game.draw(rules=rules) if self.single_deal else None)
        room.usual_opponents = self.opponents
        room.land(Sitting.begin(match, setup))


class StartGuide(Command):
    def run(self, asker: Asker) -> None:
        setup = Setup(opponents=GUIDE_OPPONENTS, single_deal=True, guided=True)
        asker.room.land(Sitting.begin(Match(opening=guided_deal()), setup))


class ListMatches(Command):
    def run(self, asker: Asker) -> Slow:
        return asker.room.history.listing


class AboutMatch(Command):
    """`match` is an id from the list, or an opened record's. A guest has only the one being played."""

    match: str

    def source(self, asker: Asker) -> Callable[[], tuple[Sitting, list[Game]]]:
        """It reads the match, with the deals that may be seen whole."""
        room, opened = asker.room, asker.room.opened.get(self.match)
        if not asker.is_host:
            setup = room.sitting.setup
            if self.match != setup.id or setup.seat_of(asker.person) is None:
                raise Refused("not_allowed")

        def read() -> tuple[Sitting, list[Game]]:
            if opened:
                return opened.sitting, opened.sitting.match.games
            sitting = room.library.load(self.match)
            return sitting, sitting.open_games

        return read


class Resume(AboutMatch):
    def run(self, asker: Asker) -> None:
        room, sitting = asker.room, asker.room.library.load(self.match)
        if sitting is not room.library.current:
            room.people.adopt(sitting.setup)
        room.land(sitting)


class Delete(AboutMatch):
    def run(self, asker: Asker) -> None:
        asker.room.history.delete(self.match)


class Export(AboutMatch):
    def run(self, asker: Asker) -> Slow:
        read = self.source(asker)

        def export() -> JsonObject:
            sitting, games = read()
            left_out = len(games) + 1 if len(games) < len(sitting.match.games) else None
            return {"text": notes.to_export(sitting, games).to_json(), "left_out": left_out}

        return export


class PlayOn(AboutMatch):
    """From an opened record, alone: whoever opened it has seen every hand."""

    seat: Seat
    deal: int = pydantic.Field(1, ge=1)  # the one on the page

    def run(self, asker: Asker) -> JsonObject:
        if (opened := asker.room.opened.get(self.match)) is None:
            raise Refused("no_such_match")
        sitting = opened.sitting.taken_up(self.seat)
        was_over = sitting.game.phase == "over" and not sitting.has_next_deal
        sitting.play_on(self.deal - 1)
        asker.room.land(sitting)
        return {"replaced": opened.replaced, "was_over": was_over}


class Replay(Command):
    """The deal that a page shows: by default, the one at the table. The first try is kept too."""

    match: str | None = None
    deal: int | None = pydantic.Field(None, ge=1)
    seat: Seat = 0  # in an opened record

    def run(self, asker: Asker) -> None:
        room, match = asker.room, self.match or asker.room.sitting.setup.id
        opened = room.opened.get(match)
        sitting = opened.sitting.taken_up(self.seat) if opened else room.library.load(match).draft()
        sitting.replay((self.deal or len(sitting.credits)) - 1)
        room.land(sitting)


class ScoreSheet(AboutMatch):
    open_to = "people"

    def run(self, asker: Asker) -> Slow:
        read = self.source(asker)
        return lambda: score_sheet(read()[0], asker.person)


class Deal(NamedTuple):
    sitting: Sitting
    number: int  # from 0
    seat: int


class AboutDeal(AboutMatch):
    open_to: ClassVar[Audience] = "people"
    deal: int | None = pydantic.Field(None, ge=1)  # by default, the last
    seat: Seat | None = None  # by default, one's own

    def run(self, asker: Asker) -> Slow | None:
        read = self.source(asker)
        return lambda: self.answer(asker, self.chosen(asker, *read()))

    def answer(self, asker: Asker, deal: Deal) -> JsonObject:
        raise NotImplementedError

    def chosen(self, asker: Asker, sitting: Sitting, games: list[Game]) -> Deal:
        if not 0 < (deal := self.deal or len(games)) <= len(games):
            raise Refused("no_finished_deal")
        own = sitting.setup.seat_in(deal - 1, asker.person)
        own = (sitting.setup.seat if asker.is_host else asker.seat) if own is None else own
        if (seat := own if self.seat is None else self.seat) != own and not asker.is_host:
            raise Refused("not_allowed")
        return Deal(sitting, deal - 1, seat_number(seat, sitting.match.rules.seats))


class Review(AboutDeal):
    def answer(self, asker: Asker, deal: Deal) -> JsonObject:
        sitting, number, seat = deal
        games = sitting.match.games if self.match in asker.room.opened else sitting.open_games
        heading = {"deals": len(games), "deal": number + 1, "seat": seat}
        return heading | players(sitting, number, asker.person) | replayed(games[number], seat)


class Analyse(AboutDeal):
    """Each request judges one more move, so that a page can show progress, or lose interest."""

    def answer(self, asker: Asker, deal: Deal) -> JsonObject:
        return asker.room.analyses.continued(*deal)


class BetterLine(AboutDeal):
    move: pydantic.NonNegativeInt

    def answer(self, asker: Asker, deal: Deal) -> JsonObject:
        return asker.room.analyses.line(*deal, self.move)


class TryFrom(AboutDeal):
    open_to = "host"
    move: pydantic.NonNegativeInt

    def run(self, asker: Asker) -> None:
        sitting, number, seat = self.chosen(asker, *self.source(asker)())
        asker.room.land(sitting.side_game(number, self.move, seat, asker.room.library.current))


COMMANDS: dict[str, type[Command]] = {
    "start": Start,
    "guide": StartGuide,
    "matches": ListMatches,
    "resume": Resume,
    "delete": Delete,
    "export": Export,
    "play_on": PlayOn,
    "replay": Replay,
    "sheet": ScoreSheet,
    "review": Review,
    "analyse": Analyse,
    "line": BetterLine,
    "try_from": TryFrom,
}
