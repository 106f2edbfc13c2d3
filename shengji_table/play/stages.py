"""Bidding as everyone sees it.

The engine asks only the seats that can bid, so where it stands gives away who can. The table
therefore shows stages that every deal has, whatever the hands: each lap of packets, the contest for
dealer, the round before the bottom, and a round of swaps after each bury. A stage asks a seat at
most once between two bids. The engine may already be further on than the stage that is shown.
"""

import dataclasses
import math

from shengji_env import Game, View, block

BIDDING = ("bid", "swap")
_AFTER_PACKET = 2  # in the observation's "turn" block


def laps(game: Game) -> int:
    """Stages 1 to this are the laps. Stage 0 is before the first card."""
    return math.ceil(game.rules.hand_size / game.rules.packet_size)


def contest(game: Game) -> int:
    return laps(game) + 1


def before_bottom(game: Game) -> int:
    return laps(game) + 2


def reached(game: Game) -> int:
    """The stage in which the engine stands, or the next to come if nobody is being asked."""
    if game.phase != "bid":
        buries = sum(move.phase == "bury" for move in game.moves)
        return before_bottom(game) + buries + (game.phase != "swap")
    if block(game.observe(game.seat)["observation"], "turn") == _AFTER_PACKET:
        return math.ceil(len(game.hand(game.seat)) / game.rules.packet_size)
    return contest(game) if game.dealer is None else before_bottom(game)


def opening(game: Game) -> int:
    """A deal from a set position has no bidding to show."""
    return 0 if game.deal_record().start else reached(game)


def following(game: Game, stage: int) -> int:
    return stage + 1 + (stage == laps(game) and not _has_contest(game))


def is_open(game: Game, stage: int) -> bool:
    return game.phase in BIDDING or stage < reached(game)


def is_running(game: Game, stage: int) -> bool:
    """Return whether the cards are still coming, a packet at a time."""
    return stage <= laps(game) and laps(game) > 1


def asks(game: Game, stage: int) -> bool:
    return game.phase in BIDDING and reached(game) == stage


def chance_of(seat: int, game: Game, stage: int) -> Game | None:
    """The game when the seat is asked in this stage, if nobody bids before it and it can."""
    game = game.copy()
    while asks(game, stage):
        if game.seat == seat:
            return game
        game.play("pass")
    return None


def chance_in_next_lap(seat: int, game: Game, stage: int) -> Game | None:
    """As `chance_of`, one lap on. The seat then holds cards that it has not been shown yet."""
    game = game.copy()
    while asks(game, stage):
        game.play("pass")
    return chance_of(seat, game, stage + 1) if stage < laps(game) else None


def hides_dealer(game: Game, stage: int) -> bool:
    return stage <= contest(game) and _has_contest(game)


def view_at(game: Game, stage: int, seat: int) -> View:
    """A seat's view, without what the engine has done beyond the stage."""
    view = game.view(seat)
    if not is_open(game, stage):
        return view
    if stage > before_bottom(game):
        return dataclasses.replace(view, phase="swap")
    if hides_dealer(game, stage):
        view = dataclasses.replace(view, dealer=None, dealer_side=[])
    return dataclasses.replace(
        view,
        phase="bid",
        hand=game.dealt_to(seat)[: stage * game.rules.packet_size],
        trump=view.trump if view.bid else None,
        flipped=None,
        burier=None,
    )


def _has_contest(game: Game) -> bool:
    start = game.deal_record().start
    return start is not None and start.dealer is None
