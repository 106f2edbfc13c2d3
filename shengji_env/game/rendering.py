"""A seat's view as text. It is ASCII, so that any console can print it."""

import itertools

from .game import Game
from .view import View


def _hand_lines(view: View) -> list[str]:
    suits = [(suit, " ".join(cards)) for suit, cards in itertools.groupby(view.hand, view.suit_of)]
    return [f"  {suit:<5} {cards}" for suit, cards in reversed(suits)]


def render_view(view: View) -> str:
    undecided = view.phase == "bid" and view.bid is None
    trump = view.trump or ("not yet bid" if undecided else "none")
    dealer = "undecided" if view.dealer is None else f"seat {view.dealer}"
    lines = [f"Level {view.level} | trump {trump} | dealer {dealer} | phase {view.phase}"]
    if view.bid:
        lines.append(f"Bid: {' '.join(view.bid.cards)} by seat {view.bid.seat}")
    if view.calls:
        calls = (f"{call.card}#{call.copy} ({call.gone} gone)" for call in view.calls)
        lines.append(f"Calls: {', '.join(calls)}")
    plays = dict(view.trick)
    for seat, (level, points) in enumerate(zip(view.levels, view.points, strict=True)):
        role = "dealer" if seat == view.dealer else "friend" if seat in view.dealer_side else ""
        play = " ".join(plays.get(seat, ())) + ("  <- winning" if seat == view.winner else "")
        lines.append(f"  seat {seat} {role:<6} level {level} {points:>3} points  {play}".rstrip())
    if view.bottom:
        lines.append(f"Bottom: {' '.join(view.bottom)}")
    if view.hand:
        lines += [f"Seat {view.seat} holds:", *_hand_lines(view)]
    if view.picks:
        lines.append(f"Picked: {' '.join(view.picks)}")
    return "\n".join(lines)


def render_game(game: Game, seat: int | None = None) -> str:
    """What a seat sees (by default the one to move), with the last trick and any result."""
    lines = [render_view(game.view(game.seat if seat is None else seat))]
    if tricks := game.tricks:
        plays = " | ".join(" ".join(play) for play in tricks[-1].plays)
        lines.append(
            f"Last trick, led by seat {tricks[-1].leader}, won by seat {tricks[-1].winner}: {plays}"
        )
    if result := game.result:
        winners = "The dealer's side wins" if result.dealer_won else "The opponents win"
        lines.append(
            f"{winners}: the opponents have {result.opponent_points} points (bottom x{result.multiplier})."
        )
        lines.append(f"Levels gained: {' '.join(map(str, result.level_gains))}")
    return "\n".join(lines)
