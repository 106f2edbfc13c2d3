"""From odds to expected cards that add up, by card and by place.

Training scales cards and places in turn, a few times. Where a card is all but forced that is far
too few, and leaves more copies than exist. This goes on until the places are full, and ends on the cards.
"""

from typing import Annotated, Any

import numpy as np

from shengji_env.engine.constants import PLACES
from shengji_env.jit.compiling import array_of, entry, kernel
from shengji_env.jit.memory import RealRows, Reals, clear, stack_allocator

_MOST_ROUNDS = 2000
_CLOSE_ENOUGH = 0.004  # cards in a place
_TINY = np.float32(1e-30)

Spreads = Annotated[Any, array_of(np.float32, 3)]
_new_totals = stack_allocator(np.float32, PLACES)


@kernel
def _spread_cards(spread: RealRows, copies: Reals, scales: Reals, held: Reals) -> None:
    """Scale each place, and then each card to its copies. Add up what each place then holds."""
    clear(held)
    for card in range(len(copies)):
        if copies[card]:
            row, total = spread[card], _TINY
            for place in range(PLACES):
                total += row[place] * scales[place]
            share = copies[card] / total
            for place in range(PLACES):
                row[place] *= scales[place] * share
                held[place] += row[place]


@entry
def balance(spreads: Spreads, copies: RealRows, room: RealRows) -> None:
    """Turn odds `[N, cards, places]` into copies, in place. A card with no copies must have none."""
    scales, held = _new_totals(), _new_totals()
    for row in range(len(spreads)):
        for place in range(PLACES):
            scales[place] = room[row, place]
        for _ in range(_MOST_ROUNDS):
            _spread_cards(spreads[row], copies[row], scales, held)
            worst = 0.0
            for place in range(PLACES):
                worst = max(worst, abs(held[place] - room[row, place]))
                scales[place] = room[row, place] / (held[place] + _TINY)
            if worst < _CLOSE_ENOUGH:
                break
