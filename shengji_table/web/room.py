"""What each request does. A change is made on a draft, and lands only if nothing else has."""

import secrets
import threading
import time
from collections.abc import Callable
from typing import Any

import pydantic

from agents.search import advice
from shengji_env import SEATS, Game, Match, Record, Rules
from shengji_env.arrays import JsonObject
from shengji_env.game.rules import CHOICES, DEFAULT_RULES

from ..play.bots import Bots
from ..play.review import review
from ..play.scene import BIDDING
from ..play.sitting import Refused, Settings, Sitting
from ..saved.storage import Storage, resumed

# While bids are open every answer takes this long, however many bots were asked.
BIDDING_SECONDS = 0.07


class Body(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(strict=True, extra="forbid")


class Change(Body):
    revision: str


class MakeMove(Change):
    move: str = pydantic.Field(max_length=400)


class Advance(Change):
    autoplay: bool = False


class Start(Change):
    settings: Settings
    rules: JsonObject = {}


class Upload(Body):
    record: str


class Adopt(Change, Upload):
    seat: int = pydantic.Field(ge=0, lt=SEATS)


class Review(Body):
    deal: int = pydantic.Field(ge=1)
    seat: int = pydantic.Field(ge=0, lt=SEATS)
    record: str | None = None


class Room:
    def __init__(self, storage: Storage, players: Bots) -> None:
        self._storage, self._players = storage, players
        self._lock = threading.Lock()
        # The revision is random, since a count of changes would count the bots' passes too.
        self._current = secrets.token_hex(8), storage.load(players)

    def state(self) -> JsonObject:
        return self._describe(*self._current)

    def start(self, body: Start) -> JsonObject:
        if body.settings.opponents not in self._players.bots:
            raise ValueError(f"opponents must be one of {', '.join(self._players.bots)}")
        rules = Rules.from_dict(body.rules)
        match = Match(
            rules=rules, opening=Game.draw(rules=rules) if body.settings.single_deal else None
        )
        return self._replace(body, match, body.settings)

    def adopt(self, body: Adopt) -> JsonObject:
        record = Record.from_json(body.record)
        settings = Settings(
            opponents=self._players.default, single_deal=record.kind == "deal", seat=body.seat
        )
        return self._replace(body, Match.from_record(record), settings)

    def move(self, body: MakeMove) -> JsonObject:
        return self._change(body, lambda sitting: sitting.play(body.move))

    def step(self, body: Advance) -> JsonObject:
        return self._change(body, lambda sitting: sitting.step(body.autoplay))

    def take_back(self, body: Change) -> JsonObject:
        return self._change(body, Sitting.take_back)

    def replay(self, body: Change) -> JsonObject:
        return self._change(body, Sitting.replay, archive=True)

    def next_deal(self, body: Change) -> JsonObject:
        return self._change(body, Sitting.next_deal)

    def hint(self, body: Change) -> JsonObject:
        sitting = self._sitting(body)
        if not sitting.players_turn:
            raise Refused("not_your_turn")
        best = advice.best_moves(self._players.advisor, sitting.game)
        return {"best": [{"move": each.move, "probability": each.probability} for each in best]}

    def review(self, body: Review) -> JsonObject:
        names: Any = None
        if body.record is None:
            games = self._sitting().open_games()
        else:
            record = Record.from_json(body.record)
            games, names = Match.from_record(record).games, record.notes.get("players")
        if body.deal > len(games):
            raise Refused("no_finished_deal")
        named = isinstance(names, list) and len(names) == SEATS
        return review(self._players.advisor, games[body.deal - 1], body.seat) | {
            "deals": len(games),
            "names": [str(name)[:60] for name in names] if named else None,
        }

    def download(self) -> str:
        return self._sitting().download().to_json()

    def _sitting(self, body: Change | None = None) -> Sitting:
        revision, sitting = self._current
        if body and body.revision != revision:
            raise Refused("stale")
        if sitting is None:
            raise Refused("not_now")
        return sitting

    def _replace(self, body: Change, match: Match, settings: Settings) -> JsonObject:
        started = time.perf_counter()
        return self._land(body, resumed(match, settings, self._players), started, archive=True)

    def _change(
        self, body: Change, change: Callable[[Sitting], None], archive: bool = False
    ) -> JsonObject:
        started, draft = time.perf_counter(), self._sitting(body).draft()
        bids_were_open = draft.game.phase in (*BIDDING, "bury")
        change(draft)  # outside the lock, so that a thinking bot holds up no other request
        return self._land(body, draft, started, archive, bids_were_open)

    def _land(
        self,
        body: Change,
        draft: Sitting,
        started: float,
        archive: bool,
        bids_were_open: bool = False,
    ) -> JsonObject:
        with self._lock:
            if body.revision != self._current[0]:
                raise Refused("stale")
            if archive:
                self._storage.archive()
            self._storage.save(draft)
            self._current = landed = secrets.token_hex(8), draft
        state = self._describe(*landed)
        if bids_were_open or draft.game.phase in (*BIDDING, "bury"):
            time.sleep(max(0.0, started + BIDDING_SECONDS - time.perf_counter()))
        return state

    def _describe(self, revision: str, sitting: Sitting | None) -> JsonObject:
        set_aside = self._storage.set_aside
        return {
            "revision": revision,
            "opponents": list(self._players.bots),
            "rule_choices": CHOICES,
            "rules": DEFAULT_RULES.to_dict(),
            "set_aside": str(set_aside) if set_aside else None,
            **(sitting.state() if sitting else {"scene": None}),
        }
