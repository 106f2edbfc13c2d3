"""A game as the page draws it. Unless the hands are open, it is built from one seat's view."""

import dataclasses

from shengji_env import SEATS, Game, View
from shengji_env.arrays import JsonObject
from shengji_env.game.events import Trick

from . import choices

BIDDING = ("bid", "swap")


def _trick(trick: Trick) -> JsonObject:
    plays = [
        {"seat": (trick.leader + turn) % SEATS, "cards": cards}
        for turn, cards in enumerate(trick.plays)
    ]
    return {"plays": plays, "winner": trick.winner, "points": trick.points}


def _hand(view: View, cards: list[str]) -> list[JsonObject]:
    """Trumps first and strongest first, with the side suits in alternating colours."""
    order = {"S": "HCD", "C": "HSD", "H": "SDC", "D": "SHC", None: "SHCD"}[view.trump]
    suits = {card: view.suit_of(card) for card in set(cards)}
    return [
        {"card": card, "trump": suit == "trump"}
        for suit in ("trump", *order)
        for card in reversed(cards)
        if suits[card] == suit
    ]


def scene(game: Game, seat: int, open_hands: bool = False) -> JsonObject:
    view, result, tricks = game.view(seat), game.result, game.tricks
    # Who is being asked shows who could bid.
    hidden_turn = view.phase in BIDDING and game.seat != seat and not open_hands
    points = result.points if result else view.points
    return {
        "seat": seat,
        "phase": view.phase,
        "turn": None if hidden_turn or result else game.seat,
        "level": view.level,
        "levels": view.levels,
        "trump": view.trump,
        "dealer": view.dealer,
        "bid": view.bid and view.bid._asdict(),
        "flipped": view.flipped,
        "burier": view.burier,
        "calls": [call._asdict() for call in view.calls],
        "dealer_side": view.dealer_side,
        "points": points,
        "opponent_points": sum(
            points[each] for each in range(SEATS) if each not in view.dealer_side
        ),
        "hand": _hand(view, view.hand),
        "hands": [_hand(view, game.hand(each)) for each in range(SEATS)] if open_hands else None,
        "bottom": game.bottom if open_hands else view.bottom,
        "trick": [play._asdict() for play in view.trick],
        "winner": view.winner,
        "last_trick": _trick(tricks[-1]) if tricks else None,
        "unseen": view.unseen(),
        "voids": view.voids,
        "result": result
        and dataclasses.asdict(result) | {"bottom_points": sum(map(view.points_of, game.bottom))},
    }


def options(game: Game) -> JsonObject:
    """What the seat to move may do."""
    if game.phase in BIDDING:
        return {"bids": choices.legal_bids(game)}
    if game.phase == "call":
        return {"callable": choices.callable_cards(game)}
    playable, forced = choices.playable_and_forced(game)
    return {"playable": playable, "forced": forced}


def announcements(before: View, game: Game) -> list[JsonObject]:
    """What everyone saw of the last move. `before` is any seat's view from just before it."""
    move, after = game.moves[-1], game.view(before.seat)
    seat, cards, events = move.seat, move.text.split(), []
    if move.phase in BIDDING and move.text != "pass":
        overturns = before.bid is not None and before.bid.seat != seat
        kind = "swap" if move.phase == "swap" else "overturn" if overturns else "bid"
        events.append({"kind": kind, "seat": seat, "cards": cards})
    if move.phase == "call":
        events.append({"kind": "call", "seat": seat, "cards": [call.card for call in after.calls]})
    if move.phase == "play":
        played = after.trick[-1].cards if after.trick else game.tricks[-1].plays[-1]
        takes = (after.winner if after.trick else game.tricks[-1].winner) == seat
        led = before.trick[0].cards[0] if before.trick else played[0]
        if len(played) < len(cards):
            events.append({"kind": "failed_throw", "seat": seat, "cards": cards})
        elif takes and played == played[:1] * 4:
            events.append({"kind": "bomb", "seat": seat})
        elif takes and after.suit_of(played[0]) != after.suit_of(led):
            events.append({"kind": "ruff", "seat": seat})
    if before.dealer is None and after.dealer is not None:
        events.append({"kind": "dealer", "seat": after.dealer})
    if after.flipped and not before.flipped:
        events.append({"kind": "flip", "seat": after.dealer, "cards": [after.flipped]})
    joined = set(after.dealer_side) - set(before.dealer_side) - {after.dealer}
    return events + [{"kind": "join", "seat": each} for each in sorted(joined)]
