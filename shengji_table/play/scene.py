"""A deal as the page draws it. Unless the hands are open, it is built from one seat's view."""

import functools

from shengji_env import Game, Rules, View
from shengji_env.arrays import JsonObject

from . import stages

_SIDE_SUITS = {"S": "HCD", "C": "HSD", "H": "SDC", "D": "SHC", None: "SHCD"}  # colours alternate


@functools.cache
def described(rules: Rules) -> JsonObject:
    """The house rules, with the numbers that follow from them."""
    derived = ("hand_size", "bottom_size", "packet_size", "calls", "all_points", "winning_points")
    return rules.to_dict() | {name: getattr(rules, name) for name in derived}


def _hand(view: View) -> list[JsonObject]:
    """Trumps first, and strongest first. An id tells the copies of a card apart."""
    order = ("trump", *_SIDE_SUITS[view.trump])
    suits = {card: view.suit_of(card) for card in set(view.hand)}
    kinds = sorted(
        suits, key=lambda card: (order.index(suits[card]), -view.strength_of(card), card)
    )
    return [
        {"id": f"{card}.{copy}", "card": card, "trump": suits[card] == "trump"}
        for card in kinds
        for copy in range(view.hand.count(card))
    ]


def _last_trick(game: Game) -> JsonObject | None:
    if not (tricks := game.tricks):
        return None
    leader, plays, winner, points = tricks[-1]
    seated = [
        {"seat": (leader + turn) % len(plays), "cards": cards} for turn, cards in enumerate(plays)
    ]
    return {"plays": seated, "winner": winner, "points": points}


def scene(game: Game, stage: int, seat: int, open_hands: bool = False) -> JsonObject:
    view, result = stages.view_at(game, stage, seat), game.result
    taken = sum(view.points) - sum(view.points[each] for each in view.dealer_side)
    calls_are_open = any(call.gone < call.copy for call in view.calls)
    return {
        "rules": described(view.rules),
        "seat": seat,
        "phase": view.phase,
        "dealing": stage < stages.laps(game),
        # Who is being asked shows who could bid.
        "turn": None if result or view.phase in stages.BIDDING else game.seat,
        "level": view.level,
        "levels": view.levels,
        "trump": view.trump,
        "dealer": view.dealer,
        "bid": view.bid and view.bid._asdict(),
        "flipped": view.flipped,
        "burier": view.burier,
        "calls": [call._asdict() for call in view.calls],
        "dealer_side": view.dealer_side,
        "points": view.points,
        "opponent_points": result.opponent_points if result else taken,
        "provisional": calls_are_open and not result,
        "hand": _hand(view),
        "hands": [_hand(stages.view_at(game, stage, each)) for each in range(view.rules.seats)]
        if open_hands
        else None,
        "bottom": game.bottom if open_hands and view.phase != "bid" else view.bottom,
        "tricks": len(game.tricks),
        "trick": [play._asdict() for play in view.trick],
        "trick_points": sum(view.points_of(card) for play in view.trick for card in play.cards),
        "winner": view.winner,
        "last_trick": _last_trick(game),
        "unseen": view.unseen(),
        "voids": view.voids,
    }
