"""My matches: the list, and the player's record against each opponent."""

import collections
import contextlib
import hashlib
import threading
from typing import NamedTuple

import pydantic

from shengji_env import Game, __version__
from shengji_env.arrays import JsonObject
from shengji_env.files import write_atomically
from shengji_env.game.credits import Mover
from shengji_env.game.records import DeckStart
from shengji_env.game.rules import DEFAULT_RULES

from ..base import Refused
from ..play.bots import bot_name
from ..play.setup import HOST
from ..play.sitting import Sitting
from .library import Library, Revision

WITH_PEOPLE, MIXED = "people", "mixed"


class _Played(NamedTuple):
    cards: str
    date: float
    against: str
    won: bool
    levels: int


class _Digest(NamedTuple):
    row: JsonObject
    played: list[_Played]
    first_cards: str | None  # the tries of one match share them
    live_cards: str | None  # of a deal that people have yet to finish


class _Index(pydantic.BaseModel):
    """Only a cache: if it is lost, or of another release, it is made again from the matches."""

    release: str = __version__
    digests: dict[str, tuple[Revision, _Digest]] = {}


class History:
    """Replaying a match is slow enough that each file's digest is kept, in `index.json`."""

    def __init__(self, library: Library) -> None:
        self._library, self._path = library, library.folder / "index.json"
        self._lock, self._known = threading.Lock(), _Index().digests
        with contextlib.suppress(OSError, ValueError):
            index = _Index.model_validate_json(self._path.read_bytes())
            self._known = index.digests if index.release == __version__ else {}

    def listing(self) -> JsonObject:
        digests = self._digests()
        # A deal counts once, as first played: a replay knows the cards.
        firsts: dict[str, _Played] = {}
        for deal in sorted((d for each in digests for d in each.played), key=lambda d: d.date):
            firsts.setdefault(deal.cards, deal)
        record: dict[str, list[JsonObject]] = {}
        for _, date, against, won, levels in firsts.values():
            record.setdefault(against, []).append({"date": date, "won": won, "levels": levels})
        in_all, rows = collections.Counter(each.first_cards for each in digests), []
        left = in_all.copy()
        for row, _, cards, _ in sorted(digests, key=lambda each: -each.row.get("started", 0)):
            rows.append(row | {"attempt": left[cards]} if cards and in_all[cards] > 1 else row)
            left[cards] -= 1
        return {"matches": rows, "record": record}

    def shows_live_deal(self, sitting: Sitting) -> bool:
        live = {each.live_cards for each in self._digests()}
        return any(_cards(game) in live for game in sitting.match.games)

    def _digests(self) -> list[_Digest]:
        with self._lock:
            found = {}
            for match in self._library.ids():
                with contextlib.suppress(FileNotFoundError):  # resumed or deleted meanwhile
                    found[match] = self._digest(match)
            on_disk = {match: (at, each) for match, (at, each) in found.items() if at}
            if on_disk != self._known:
                self._known = on_disk
                with contextlib.suppress(OSError):
                    write_atomically(self._path, _Index(digests=on_disk).model_dump_json().encode())
            return [digest for _, digest in found.values()]

    def _digest(self, match: str) -> tuple[Revision | None, _Digest]:
        revision = self._library.revision(match)
        if match in self._known and self._known[match][0] == revision:
            return self._known[match]
        try:
            return revision, _digest(self._library.load(match))
        except Refused:  # it is tried again, since the cause may pass
            return None, _Digest({"id": match, "unreadable": True}, [], None, None)


def _cards(game: Game) -> str:
    """A hash, so that the index shows no hand."""
    start = game.start
    cards = start.deck if isinstance(start, DeckStart) else str(start)
    return hashlib.sha256(cards.encode()).hexdigest()[:32]


def _digest(sitting: Sitting) -> _Digest:
    setup, match = sitting.setup, sitting.match
    bots = {bot_name(each.name, each.model_sha256) for each in _bots_in(sitting, -1)}
    won = None
    if (result := sitting.game.result) and not sitting.has_next_deal:
        won = result.has_won(setup.seat) if setup.single_deal else setup.seat in match.winners
    row = {
        "id": setup.id,
        "started": setup.started,
        "bots": sorted(bots or setup.bot_labels(match.rules.seats)),
        "seats": match.rules.seats,
        "decks": match.rules.decks,
        "guests": [each.name for each in setup.guests],
        "watch": setup.watch,
        "guided": setup.guided,
        "seat": setup.seat,
        "last_level": None if setup.single_deal else match.rules.last_level,
        "levels": match.levels,
        "deals": len(match.games),
        "tricks": None if result else len(sitting.game.tricks),
        "open_deals": len(sitting.open_games),
        "won": won,
    }
    played = [
        _Played(
            _cards(game),
            date,
            _against(sitting, number),
            game.result.has_won(setup.seat),
            game.result.levels_for(setup.seat),
        )
        for number, game in enumerate(match.games)
        if game.result and (date := _played_on(sitting, number))
    ]
    live = _cards(sitting.game) if setup.shared and not sitting.game.result else None
    return _Digest(row, played, _cards(match.games[0]), live)


def _bots_in(sitting: Sitting, deal: int) -> set[Mover]:
    """Those that really moved in the other seats, which a restart may have changed."""
    own = sitting.setup.seat
    moves = zip(sitting.match.games[deal].movers, sitting.credits[deal], strict=True)
    others = {id(by): by for seat, by in moves if seat != own}  # a Mover is slow to hash
    return {by for by in others.values() if by.kind == "bot"}


def _against(sitting: Sitting, deal: int) -> str:
    """The line of the record that a deal goes on. Another table's is like `baseline@4x2`."""
    names = {bot_name(each.name, each.model_sha256) for each in _bots_in(sitting, deal)}
    name = WITH_PEOPLE if sitting.setup.shared else names.pop() if len(names) == 1 else MIXED
    seats, decks = sitting.match.rules.seats, sitting.match.rules.decks
    is_default = (seats, decks) == (DEFAULT_RULES.seats, DEFAULT_RULES.decks)
    return name if is_default else f"{name}@{seats}x{decks}"


def _played_on(sitting: Sitting, deal: int) -> float | None:
    """When the host finished this deal, if it was new to them and they made most of its moves."""
    setup = sitting.setup
    moves = zip(sitting.match.games[deal].movers, sitting.credits[deal], strict=True)
    by_hand = [mover.kind in ("person", "hint") for seat, mover in moves if seat == setup.seat]
    is_fair = setup.seat_of(HOST) is not None and not setup.guided and deal not in setup.foreknown
    if not is_fair or 2 * sum(by_hand) <= len(by_hand):
        return None
    return setup.ended[deal] if deal < len(setup.ended) else setup.started
