"""The one table of a server: its match, its open pages, and the task that moves the bots.

Only the event loop changes a room. Threads are given drafts, or sittings that no longer change.
"""

import asyncio
import contextlib
import dataclasses
import logging
import time
from collections.abc import Iterator
from typing import Protocol

from shengji_env import Rules
from shengji_env.arrays import JsonObject
from shengji_env.envs.whole_moves import PlayerFailed

from ..base import Refused
from ..play.bots import Bots
from ..play.moments import can_offer, deal_for, has_news
from ..play.seating import seated
from ..play.setup import HOST, VERSION
from ..play.sitting import Sitting
from ..review.analysis import Analyses
from ..saved import notes
from ..saved.history import History
from ..saved.library import Library
from . import clock
from .people import People, Person
from .presence import Presence

SAVE_RETRY_SECONDS = 3.0
_OPENED_KEPT = 4


@dataclasses.dataclass
class TakeBackRequest:
    seat: int
    move: int
    agreed: set[int]


class Sharing(Protocol):
    """Where guests can reach the table."""

    addresses: list[str]
    guests_url: str

    def share_at(self, address: str) -> None: ...


class Room:
    def __init__(self, library: Library, people: People, bots: Bots, sharing: Sharing) -> None:
        self.library, self.people, self.bots, self.sharing = library, people, bots, sharing
        self.history, self.analyses = History(library), Analyses(bots)
        self.presence = Presence(self.refresh)
        self.pages = self.presence.pages
        self.news: JsonObject | None = None  # the latest thing that everyone is to be told
        self.opened: dict[str, notes.Opened] = {}
        self.pace: clock.Pace = "normal"
        self.offers: dict[int, str] = {}  # by seat: its answer in the timed stage
        self.lapsed: dict[int, str] = {}  # those that the last step's bid has ruled out
        self.ready: set[int] = set()  # for the next deal
        self.take_back: TakeBackRequest | None = None
        self.shown: set[int] = set()  # the seats whose pages have shown this timed step in full
        self.bots_failed = False
        last = library.current.setup if library.current else None
        self.usual_opponents = bots.usual_after(last)
        # Earlier releases kept two seatings, and a match may be brought here without its keys.
        if last and (last.version < VERSION or not people.knows(last)):
            people.adopt(last)
        self._announced = False
        self.step: asyncio.Task[None] | None = None
        self._step_key: object = None
        self._retry: asyncio.TimerHandle | None = None

    @property
    def sitting(self) -> Sitting:
        if self.library.current is None:
            raise Refused("not_now")
        return self.library.current

    @property
    def rules(self) -> Rules:
        """Those of the game that people are sitting down to: the host's next, or the one at the table."""
        plans = [page.plan for page in self.pages if page.plan]
        current = self.library.current
        return plans[0] if plans else current.match.rules if current else Rules()

    def person(self, person: str) -> Person:
        if person not in self.people.everyone:
            raise Refused("stale")
        return self.people.everyone[person]

    def former_self(self, person: str) -> Person | None:
        return self.people.former_self(self.person(person), self.presence.here | {HOST})

    def give_back(self, person: str) -> None:
        """Accept a newcomer as the absent guest of that name, whose own pages are dismissed."""
        if former := self.former_self(person):
            self.people.merge(self.person(person), former)
            for page in (each for each in self.pages if each.person in (person, former.id)):
                page.person = former.id if page.person == person else person
            self.presence.update()

    def seat_all(self, seats: int) -> None:
        for person in self.presence.here & self.people.everyone.keys():
            self.give_back(person)
        self.people.seat_all(self.presence.here | {HOST}, seats)

    def tell(self, code: str, person: str) -> None:
        """Say to everyone what that person has done."""
        self.news = {"code": code, "name": self.person(person).name, "time": time.time()}

    @property
    def is_held(self) -> bool:
        """Whether nobody may move, and no time may run."""
        return self.sitting.setup.paused or self.take_back is not None

    def awaited(self) -> list[int]:
        """Return the seats whose pages have yet to show this timed step, while the clock runs."""
        is_stopped = self.is_held or self._is_someone_missing()
        return [] if is_stopped else [s for s in self.sitting.bidders if s not in self.shown]

    @contextlib.contextmanager
    def changing(self) -> Iterator[Sitting]:
        """A draft of the sitting, which lands unless the change is refused."""
        draft = self.sitting.draft()
        yield draft
        self.land(draft)

    def land(self, sitting: Sitting) -> None:
        before, sitting = self.library.current, self._seated(sitting)
        if before is None or before.position != sitting.position:
            self.offers, self.lapsed, self.ready, self.shown = {}, {}, set(), set()
            self.take_back, self._announced = None, bool(before and has_news(before, sitting))
        else:  # what a seat had asked for goes with the person who asked
            for seat, each in before.setup.people.items():
                if sitting.setup.seat_of(each.person) != seat:
                    self.offers.pop(seat, None)
                    self.lapsed.pop(seat, None)
                    self.take_back, self.ready, self.shown = None, self.ready - {seat}, set()
        self.library.keep(sitting)
        self.refresh()

    def _seated(self, sitting: Sitting) -> Sitting:
        places = self.people.seating(sitting.match.rules.seats)
        now = seated(sitting, places) if sitting.setup.shared else sitting
        return sitting if now.setup == sitting.setup else now

    async def open_record(self, data: bytes) -> str:
        """Return the id under which the record can be reviewed, or played on."""
        opened = await asyncio.to_thread(notes.from_file, data, self.bots)
        if await asyncio.to_thread(self.history.shows_live_deal, opened.sitting):
            raise Refused("live_deal")
        latest = list(self.opened.items())[1 - _OPENED_KEPT :]
        self.opened = dict([*latest, (opened.sitting.setup.id, opened)])
        return opened.sitting.setup.id

    def refresh(self) -> None:
        """After any change: follow the seating and what is agreed, set the clock, tell the pages."""
        self.presence.update()
        if (current := self.library.current) and self._seated(current) is not current:
            return self.land(current)
        if current and self._act_on_agreement():
            return
        self._set_clock()
        if (not self.people.flush() or self.library.problem) and not self._retry:
            loop = asyncio.get_running_loop()
            self._retry = loop.call_later(SAVE_RETRY_SECONDS, self._save_again)
        for page in self.pages:
            page.stale.set()

    def yet_to_agree(self) -> list[int]:
        """To a take-back: everyone but those who have left a bot in their seat and gone."""
        setup = self.sitting.setup
        return [
            seat
            for seat, each in setup.people.items()
            if self.take_back and seat not in self.take_back.agreed
            if not self.presence.is_away(each.person) or seat not in setup.autoplay
        ]

    def not_ready(self) -> list[int]:
        """For the next deal: nobody waits for those who are away, or have a bot playing."""
        setup = self.sitting.setup
        return [
            seat
            for seat, each in setup.people.items()
            if seat not in self.ready
            and seat not in setup.autoplay
            and not self.presence.is_away(each.person)
        ]

    def _act_on_agreement(self) -> bool:
        if self.take_back and not self.yet_to_agree():
            seat, self.take_back = self.take_back.seat, None
            with self.changing() as sitting:
                sitting.take_back(seat)
                if sitting.setup.shared:
                    self.tell("took_back", sitting.setup.people[seat].person)
            return True
        if self.ready and not self.not_ready():
            with self.changing() as sitting:
                sitting.next_deal()
            return True
        return False

    def _save_again(self) -> None:
        self._retry = None
        self.library.flush()
        self.refresh()

    def _is_someone_missing(self) -> bool:
        setup = self.sitting.setup
        return any(
            each.person not in self.presence.here and seat not in setup.autoplay
            for seat, each in setup.people.items()
        )

    def _runs(self, sitting: Sitting) -> bool:
        if self.is_held or self._is_someone_missing():
            self.shown.clear()  # so that everyone has the whole time again
            return False
        players = {HOST, *(each.person for each in sitting.setup.guests)}
        watched = any(page.attentive and page.person in players for page in self.pages)
        return watched and not (sitting.waits or self.awaited())

    def _set_clock(self) -> None:
        """A step under way starts again only if it is no longer the same step."""
        sitting, key = self.library.current, None
        if sitting and self._runs(sitting):
            askers = sitting.is_bidding and (sitting.setup.people, sitting.setup.autoplay)
            key = sitting.position, self.pace, askers
        if key == self._step_key:
            return
        if self.step:
            self.step.cancel()
        self._step_key, self.bots_failed = key, self.bots_failed and not key
        self.step = asyncio.create_task(self._take_step()) if key else None

    async def _take_step(self) -> None:
        """The bots think during the pause, so that it hides how long they took."""
        before = self.sitting
        due = time.monotonic() + clock.pause_seconds(before, self.pace, self._announced)
        try:
            draft = await asyncio.to_thread(_advanced, before, self.bots, dict(self.offers))
        except Exception as error:
            trace = not isinstance(error, PlayerFailed)
            logging.getLogger(__name__).error("A bot failed: %s", error, exc_info=trace)
            self.bots_failed = True
            with self.changing() as sitting:  # ending the pause asks it again
                sitting.setup = sitting.setup.but(paused=True)
            return
        await asyncio.sleep(due - time.monotonic())
        self.step = self._step_key = None
        offers = self.offers
        self.land(draft if self.sitting is before else draft.with_settings_of(self.sitting))
        self._carry_over(offers, before)

    def _carry_over(self, offers: dict[int, str], before: Sitting) -> None:
        """A bid stands until its seat's next chance, if it stays high enough. It is never a swap."""
        now = self.sitting
        made = {move[::2] for move in now.game.moves[before.game.moves_made :]}
        for seat, bid in offers.items():
            if bid != "pass" and (seat, bid) not in made:
                stands = now.phase_shown == before.phase_shown and can_offer(now, seat, bid)
                (self.offers if stands else self.lapsed)[seat] = bid


def _advanced(sitting: Sitting, bots: Bots, offers: dict[int, str]) -> Sitting:
    draft = sitting.draft()
    draft.advance(bots, offers)
    for seat in draft.setup.people:
        deal_for(draft, seat)  # it is remembered, and takes longer the more seats can bid
    return draft
