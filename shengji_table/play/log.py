"""A deal's events as the page tells them. An event's move number would count the passes, so it stays here."""

from collections import Counter
from collections.abc import Sequence

from shengji_env import Event, Game, View
from shengji_env.arrays import JsonObject

from . import stages

_AHEAD = {"ruff": "ruff", "bomb": "bomb", "trump_bomb": "bomb"}
_AFTER_LAST_TRICK = ("bottom", "reveal")


def entries(events: Sequence[Event], view: View) -> list[JsonObject]:
    """`view` is any seat's, after the events."""
    told, bidder = [], None
    to_come = Counter(card for event in events if event.kind == "play" for card in event.cards)
    for index, event in enumerate(events):
        entry = {
            "kind": _AHEAD.get(event.ahead or "", event.kind),
            "seat": event.seat,
            "cards": event.cards,
            "trick": event.trick - (event.kind in _AFTER_LAST_TRICK),
            "points": event.points,
        }
        if event.kind == "bid":
            entry["kind"] = "bid" if bidder in (None, event.seat) else "overturn"
            bidder = event.seat
        if event.kind == "fail":
            entry["led"] = events[index + 1].cards
        if event.kind == "play":
            own_calls = [
                f"{card}#{copy}"
                for card, copy, gone in view.calls
                if 0 < copy - (gone - to_come[card]) <= event.cards.count(card)
            ]
            if own_calls and event.seat == view.dealer:
                entry["own_calls"] = own_calls
            to_come.subtract(event.cards)
        told.append(entry)
    return told


def seen_at(game: Game, stage: int, seat: int) -> list[JsonObject]:
    """Without what the engine has done beyond the stage of the bidding."""
    events = game.events_seen_by(seat)
    if stage <= stages.before_bottom(game):
        known = ("bid",) if stages.hides_dealer(game, stage) else ("bid", "dealer")
        events = [event for event in events if event.kind in known]
    return entries(events, game.view(seat))
