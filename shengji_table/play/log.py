"""A deal's events as the page tells them. An event's move number would count the passes, so it stays here."""

from collections.abc import Sequence

from shengji_env import Event, Game
from shengji_env.arrays import JsonObject

from . import stages

_AHEAD = {"ruff": "ruff", "bomb": "bomb", "trump_bomb": "bomb"}


def entries(events: Sequence[Event]) -> list[JsonObject]:
    told, bidder = [], None
    for index, event in enumerate(events):
        entry = {
            "kind": _AHEAD.get(event.ahead or "", event.kind),
            "seat": event.seat,
            "cards": event.cards,
            "trick": event.trick,
            "points": event.points,
        }
        if event.kind == "bid":
            entry["kind"] = "bid" if bidder in (None, event.seat) else "overturn"
            bidder = event.seat
        if event.kind == "fail":
            entry["led"] = events[index + 1].cards
        told.append(entry)
    return told


def seen_at(game: Game, stage: int, seat: int) -> list[JsonObject]:
    """Without what the engine has done beyond the stage of the bidding."""
    events = game.events_seen_by(seat)
    if stage <= stages.before_bottom(game):
        known = ("bid",) if stages.hides_dealer(game, stage) else ("bid", "dealer")
        events = [event for event in events if event.kind in known]
    return entries(events)
