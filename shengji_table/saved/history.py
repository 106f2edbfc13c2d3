"""My matches: the list, and the player's record against each opponent."""

import collections
import contextlib
import hashlib
import threading
from typing import Literal, NamedTuple

import pydantic

from shengji_env import Game, __version__
from shengji_env.arrays import JsonObject
from shengji_env.files import first_problem, write_atomically
from shengji_env.game.credits import Mover
from shengji_env.game.records import DeckStart
from shengji_env.game.rules import DEFAULT_RULES

from ..base import Refused
from ..play.bots import bot_name
from ..play.outcomes import levels_climbed
from ..play.setup import HOST
from ..play.sitting import Sitting
from .library import Library, Revision

WITH_PEOPLE, MIXED = "people", "mixed"


class _Played(NamedTuple):
    """A deal whose hands the host has been shown."""

    cards: str
    date: float
    against: str | None  # None if it does not count
    won: bool
    levels: int


class _Digest(NamedTuple):
    row: JsonObject
    played: list[_Played]
    first_cards: str | None  # the tries of one match share them
    last_cards: str | None  # of a deal that is not over
    shared: bool = False


class _Trace(pydantic.BaseModel):
    """What the record and the numbers of the tries need of a deleted match."""

    started: float
    first_cards: str | None
    played: list[_Played]


class _Deleted(pydantic.BaseModel):
    version: Literal[1] = 1
    matches: dict[str, _Trace] = {}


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
        self._deleted_path, self._deleted = library.folder / "deleted.json", _Deleted()
        if self._deleted_path.exists():
            try:
                self._deleted = _Deleted.model_validate_json(self._deleted_path.read_bytes())
            except pydantic.ValidationError as error:
                raise ValueError(
                    f"{self._deleted_path} cannot be read ({first_problem(error)}): move it away, "
                    "and your record leaves out the matches that you deleted"
                ) from None

    def listing(self) -> JsonObject:
        digests = self._digests()
        traces = self._deleted.matches | {each.row["id"]: _trace(each) for each in digests}
        # A deal counts once, as first finished: any later try knows the cards.
        firsts: dict[str, _Played] = {}
        for deal in sorted((d for t in traces.values() for d in t.played), key=lambda d: d.date):
            firsts.setdefault(deal.cards, deal)
        record: dict[str, list[JsonObject]] = {}
        for _, date, against, won, levels in firsts.values():
            if against:
                record.setdefault(against, []).append({"date": date, "won": won, "levels": levels})
        tries = collections.defaultdict(list)
        for match, trace in sorted(traces.items(), key=lambda each: each[1].started):
            tries[trace.first_cards or match].append(match)
        attempts = {id: n for ids in tries.values() if ids[1:] for n, id in enumerate(ids, 1)}
        rows = sorted((each.row for each in digests), key=lambda row: -row.get("started", 0))
        for at, row in enumerate(rows):
            rows[at] = row | {"attempt": attempts[row["id"]]} if row["id"] in attempts else row
        return {"matches": rows, "record": record}

    def delete(self, match: str) -> None:
        """Delete a match's moves, once its results are safe."""
        for digest in self._digests():
            if digest.row["id"] == match and digest.first_cards:
                deleted = _Deleted(matches=self._deleted.matches | {match: _trace(digest)})
                write_atomically(self._deleted_path, deleted.model_dump_json().encode())
                self._deleted = deleted
        self._library.delete(match)

    def shows_live_deal(self, sitting: Sitting) -> bool:
        live = {each.last_cards for each in self._digests() if each.shared}
        return any(_cards(game) in live for game in sitting.match.games)

    def knows_cards(self, sitting: Sitting) -> bool:
        """Return whether the host has seen other hands of this match's deal, or could in another try."""
        setup, deal = sitting.setup, len(sitting.match.games) - 1
        if setup.watch or setup.guided or setup.returns_to is not None:
            return True
        others = [each for each in self._digests() if each.row["id"] != setup.id]
        traces = [*map(_trace, others), *self._deleted.matches.values()]
        played = (each.cards for trace in traces for each in trace.played)
        known = {*played, *(each.last_cards for each in others)}
        return not sitting.game.result and (
            deal in setup.foreknown or _cards(sitting.game) in known
        )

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


def _trace(digest: _Digest) -> _Trace:
    started = digest.row.get("started", 0)
    return _Trace(started=started, first_cards=digest.first_cards, played=digest.played)


def _digest(sitting: Sitting) -> _Digest:
    setup, match, result = sitting.setup, sitting.match, sitting.game.result
    bots = {bot_name(each.name, each.model_sha256) for each in _bots_in(sitting, -1)}
    winners = None
    if result and not sitting.has_next_deal:
        seats = range(match.rules.seats)
        winners = [*filter(result.has_won, seats)] if setup.single_deal else match.winners
    row = {
        "id": setup.id,
        "started": setup.started,
        "bots": sorted(bots or setup.bot_labels(match.rules.seats)),
        "seats": match.rules.seats,
        "decks": match.rules.decks,
        "fixed_teams": match.rules.teams == "fixed",
        "guests": [{"name": each.name, "seat": each.seat} for each in setup.guests],
        "watch": setup.watch,
        "guided": setup.guided,
        "seat": setup.seat_of(HOST),
        "last_level": None if setup.single_deal else match.rules.last_level,
        "levels": match.levels,
        "deals": len(match.games),
        "tricks": None if result else len(sitting.game.tricks),
        "open_deals": len(sitting.open_games),
        "winners": winners,
    }
    played = [deal for number in range(len(match.games)) if (deal := _played(sitting, number))]
    last = None if result else _cards(sitting.game)
    return _Digest(row, played, _cards(match.games[0]), last, setup.shared)


def _bots_in(sitting: Sitting, deal: int) -> set[Mover]:
    """Those that really moved in the other seats, which a restart may have changed."""
    own = sitting.setup.seat_in(deal % len(sitting.credits), HOST)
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


def _played(sitting: Sitting, deal: int) -> _Played | None:
    """A deal that was finished here counts if it was new to the host, who made most of its moves."""
    setup, game = sitting.setup, sitting.match.games[deal]
    date = setup.ended[deal] if deal < len(setup.ended) else setup.started
    if not game.result or date is None:
        return None
    seat = setup.seat_in(deal, HOST)
    by_hand = [
        mover.kind in ("person", "hint")
        for move, mover in zip(game.moves, sitting.credits[deal], strict=True)
        if move.seat == seat and move.text != "pass"  # the clock passes, as the cards run
    ]
    if seat is None or setup.guided or deal in setup.foreknown or 2 * sum(by_hand) <= len(by_hand):
        return _Played(_cards(game), date, None, False, 0)
    won, levels = game.result.has_won(seat), levels_climbed(game, seat)
    return _Played(_cards(game), date, _against(sitting, deal), won, levels)
