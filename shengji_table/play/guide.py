"""The guided first deal. Its lessons are the page's."""

from shengji_env import Game, Rules

GUIDE_OPPONENTS = "baseline"
_SEED = 58  # a deal in which seat 0 holds the biggest bid, and then a winning hand


def guided_deal() -> Game:
    """With one chance to bid, on a full hand, and no swaps."""
    return Game(_SEED, rules=Rules(packet=35, swaps=False))
