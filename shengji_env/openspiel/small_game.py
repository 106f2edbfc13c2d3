"""A game small enough to solve: the last two tricks of a deal for four seats and two decks.

Eight cards are left, and are dealt at random. Everyone knows where the others went. The dealer
leads, and the called ace is among the eight, so nobody but its holder knows the friend.
"""

import functools
import itertools
import warnings
from collections import Counter
from collections.abc import Sequence

import numpy as np

from ..arrays import Seeds
from ..game.game import Game
from ..game.notation import CARD_NAMES
from ..game.positions import Positions
from ..game.rules import Rules

RULES = Rules(seats=4, decks=2)
CARDS_LEFT = ("C4", "CT", "CT", "H5", "HK", "HK", "HA", "S3")
_CALL, _TRUMP = "HA#2", "S"
_POINTS = (50, 35, 35, 35)  # two opponents need 10 of the 45 that are left


@functools.cache
def deals() -> dict[tuple[tuple[str, ...], ...], float]:
    """Return each way to deal the four hands, with its chance."""
    counts = Counter(
        tuple(tuple(sorted(order[seat :: RULES.seats])) for seat in range(RULES.seats))
        for order in itertools.permutations(CARDS_LEFT)
    )
    return {hands: counts[hands] / counts.total() for hands in sorted(counts)}


def game_of(hands: Sequence[Sequence[str]]) -> Game:
    """The bottom had no points, and is listed with the played cards, so that all know it."""
    gone = Counter(CARD_NAMES * RULES.decks) - Counter(CARDS_LEFT)
    cards = sorted(gone.elements(), key="HA".__ne__)  # the dealer played the first ace
    played = [cards[seat :: RULES.seats] for seat in range(RULES.seats)]
    with warnings.catch_warnings(action="ignore"):  # no earlier trick is to prove anything here
        return Game.from_position(
            hands, trump=_TRUMP, calls=_CALL, points=_POINTS, played=played, rules=RULES
        )


@functools.cache
def _all_positions() -> Positions:
    return Positions.of(map(game_of, deals()))


def starts(seeds: Seeds) -> Positions:
    """Draw a deal for each seed, as the trainer's `--starts` asks."""
    chances = [*deals().values()]
    return _all_positions().take(
        np.random.default_rng(seeds).choice(len(chances), len(seeds), p=chances)
    )
