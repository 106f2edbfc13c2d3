"""One sitting at the table: a deal or a match, who plays it, and what the player can do to it."""

import dataclasses

import pydantic

from shengji_env import SEATS, Game, Match, Record
from shengji_env.arrays import JsonObject
from shengji_env.seeds import seed_number

from .bots import Bots
from .scene import BIDDING, announcements, options, scene


class Refused(Exception):
    """A request that makes no sense now. The page translates `code`."""

    def __init__(self, code: str) -> None:
        self.code = code


class Settings(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(strict=True, extra="forbid", frozen=True)

    opponents: str = pydantic.Field("pretrained", max_length=40)
    single_deal: bool = False
    watch: bool = False
    seat: int = pydantic.Field(0, ge=0, lt=SEATS)


@dataclasses.dataclass
class Sitting:
    match: Match
    settings: Settings
    players: Bots
    events: list[JsonObject] = dataclasses.field(default_factory=list)

    @property
    def game(self) -> Game:
        return self.match.game

    @property
    def players_turn(self) -> bool:
        return (
            self.game.phase != "over"
            and not self.settings.watch
            and self.game.seat == self.settings.seat
        )

    def draft(self) -> "Sitting":
        return dataclasses.replace(self, match=self.match.copy(), events=[])

    def play(self, move: str) -> None:
        if not self.players_turn:
            raise Refused("not_your_turn")
        self._make(move)
        self.skip_passes()

    def step(self, autoplay: bool) -> None:
        """One bot's move; with `autoplay`, the advisor's in the player's seat."""
        if self.game.phase == "over" or (self.players_turn and not autoplay):
            raise Refused("not_now")
        label = self.players.default if self.players_turn else self.settings.opponents
        self._make(self.players.move(label, self.game))
        self.skip_passes()

    def skip_passes(self) -> None:
        """Bots' passes are private, so the page never sees a position that waits on one."""
        while self.game.phase in BIDDING and not self.players_turn:
            if self.players.move(self.settings.opponents, self.game) != "pass":
                return
            self._make("pass")

    def take_back(self) -> None:
        if (number := self._last_own_move()) is None:
            raise Refused("nothing_to_take_back")
        self.match.games[-1] = self.game.rewound(number)

    def replay(self) -> None:
        self.match.games[-1] = self.game.rewound(0)
        self.skip_passes()

    def next_deal(self) -> None:
        if not self._has_next_deal():
            raise Refused("not_now")
        self.match.seed = seed_number(None)  # so that a downloaded deal says nothing of the next
        self.match.next_deal()
        self.skip_passes()

    def open_games(self) -> list[Game]:
        """The deals that the player may see whole."""
        return [game for game in self.match.games if game.result or self.settings.watch]

    def download(self) -> Record:
        if not (games := self.open_games()):
            raise Refused("no_finished_deal")
        names = [
            "human"
            if seat == self.settings.seat and not self.settings.watch
            else self.settings.opponents
            for seat in range(SEATS)
        ]
        deals = [game.deal_record() for game in games]
        return Record(
            kind="deal" if self.settings.single_deal else "match",
            rules=self.match.rules.to_dict(),
            notes={"players": names},
            deals=deals,
        )

    def to_record(self) -> Record:
        return self.match.to_record({"table": self.settings.model_dump()})

    def state(self) -> JsonObject:
        settings, match = self.settings, self.match
        return {
            "scene": scene(self.game, settings.seat, settings.watch),
            "options": options(self.game) if self.players_turn else None,
            "events": self.events,
            "settings": settings.model_dump(),
            "rules": match.rules.to_dict(),
            "untrained_rules": self.players.untrained_for(settings.opponents, match.rules),
            "deal": len(match.games),
            "open_deals": len(self.open_games()),
            "levels_after": match.levels,
            "match_winners": [] if settings.single_deal else match.winners,
            "has_next_deal": self._has_next_deal(),
            "can_take_back": self._last_own_move() is not None,
        }

    def _has_next_deal(self) -> bool:
        return (
            self.game.phase == "over" and not self.settings.single_deal and not self.match.winners
        )

    def _last_own_move(self) -> int | None:
        own = [
            number for number, move in enumerate(self.game.moves) if move.seat == self.settings.seat
        ]
        return own[-1] if own and not self.settings.watch else None

    def _make(self, move: str) -> None:
        before = self.game.view(self.settings.seat)
        self.game.play(move)
        self.events += announcements(before, self.game)
