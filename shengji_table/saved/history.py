"""My matches: the list, and the player's record against each opponent."""

import contextlib
from typing import NamedTuple

from shengji_env import SEATS, Game
from shengji_env.arrays import JsonObject

from ..base import Refused
from ..play import outcomes
from ..play.sitting import Sitting
from .library import Library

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
    live_cards: str | None  # of a deal that people have yet to finish


class History:
    """Replaying a match is slow enough that each file's digest is remembered."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self._known: dict[str, tuple[int, _Digest]] = {}

    def listing(self) -> JsonObject:
        digests = self._digests()
        # A deal counts once, as first played: a replay knows the cards.
        firsts: dict[str, _Played] = {}
        for deal in sorted((d for each in digests for d in each.played), key=lambda d: d.date):
            firsts.setdefault(deal.cards, deal)
        record: dict[str, list[JsonObject]] = {}
        for _, date, against, won, levels in firsts.values():
            record.setdefault(against, []).append({"date": date, "won": won, "levels": levels})
        rows = sorted((each.row for each in digests), key=lambda row: -row.get("started", 0))
        return {"matches": rows, "record": record}

    def shows_live_deal(self, sitting: Sitting) -> bool:
        live = {each.live_cards for each in self._digests()}
        return any(_cards(game) in live for game in sitting.match.games)

    def _digests(self) -> list[_Digest]:
        digests = []
        for match in self._library.ids():
            with contextlib.suppress(FileNotFoundError):  # resumed or deleted meanwhile
                digests.append(self._digest(match))
        return digests

    def _digest(self, match: str) -> _Digest:
        revision = self._library.revision(match)
        if match in self._known and self._known[match][0] == revision:
            return self._known[match][1]
        try:
            digest = _digest(self._library.load(match))
        except Refused:
            digest = _Digest({"id": match, "unreadable": True}, [], None)
        if revision is not None:
            self._known[match] = revision, digest
        return digest


def _cards(game: Game) -> str:
    deal = game.deal_record()
    return deal.start.deck if deal.start else str(deal.position)


def _digest(sitting: Sitting) -> _Digest:
    setup, match = sitting.setup, sitting.match
    bots = sorted({setup.bot_at(seat) for seat in range(SEATS) if seat not in setup.people})
    against = WITH_PEOPLE if setup.shared else MIXED if len(bots) > 1 else bots[0]
    won = None
    if (result := sitting.game.result) and not sitting.has_next_deal:
        won = (
            outcomes.has_won(setup.seat, result)
            if setup.single_deal
            else setup.seat in match.winners
        )
    row = {
        "id": setup.id,
        "started": setup.started,
        "bots": bots,
        "guests": [each.name for each in setup.guests],
        "watch": setup.watch,
        "guided": setup.guided,
        "seat": setup.seat,
        "last_level": None if setup.single_deal else match.rules.last_level,
        "levels": match.levels,
        "deals": len(match.games),
        "open_deals": len(sitting.open_games),
        "won": won,
    }
    played = [
        _Played(
            _cards(game),
            date,
            against,
            outcomes.has_won(setup.seat, game.result),
            outcomes.levels_for(setup.seat, game.result),
        )
        for number, game in enumerate(match.games)
        if game.result and (date := _played_on(sitting, number))
    ]
    return _Digest(
        row, played, _cards(sitting.game) if setup.shared and not sitting.game.result else None
    )


def _played_on(sitting: Sitting, deal: int) -> float | None:
    """When the host finished this deal, if they made most of their seat's moves themselves."""
    setup = sitting.setup
    moves = zip(sitting.match.games[deal].moves, sitting.credits[deal], strict=True)
    by_hand = [mover.kind in ("person", "hint") for move, mover in moves if move.seat == setup.seat]
    if setup.watch or setup.guided or 2 * sum(by_hand) <= len(by_hand):
        return None
    return setup.ended[deal] if deal < len(setup.ended) else setup.started
