"""A deal's events as the page tells them. An event's move number would count the passes, so it stays here."""

import dataclasses
import functools
from collections import Counter
from collections.abc import Sequence

from shengji_env import CARD_NAMES, Event, Game, Rules, View
from shengji_env.arrays import JsonObject

from . import stages

_AHEAD = {"ruff": "ruff", "bomb": "bomb", "trump_bomb": "bomb"}
_AFTER_LAST_TRICK = ("bottom", "reveal")


@functools.lru_cache(maxsize=1024)
def _is_throw(lead: tuple[str, ...], level: str, trump: str | None, rules: Rules) -> bool:
    """Ask the engine whether a table without throws would refuse this lead."""
    others = [*(Counter(CARD_NAMES * rules.decks) - Counter(lead)).elements()]
    hands = [others[seat :: rules.seats - 1][: len(lead)] for seat in range(rules.seats - 1)]
    strict = dataclasses.replace(rules, throws=False)
    game = Game.from_position([lead, *hands], level=level, trump=trump, rules=strict)
    return not game.is_legal(lead)


def entries(events: Sequence[Event], view: View) -> list[JsonObject]:
    """`view` is any seat's, after the events."""
    told, bidder, led_to = [], None, None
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
        if event.kind == "bottom" and event.seat in view.dealer_side:
            entry |= {"kind": "kept", "points": sum(map(view.points_of, event.cards))}
        if event.kind == "play":
            is_mixed_lead, led_to = event.trick != led_to and len({*event.cards}) > 1, event.trick
            if is_mixed_lead and _is_throw(event.cards, view.level, view.trump, view.rules):
                entry["kind"] = "throw"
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
