"""The other seats of a single-seat environment."""

from collections.abc import Callable, Sequence
from typing import cast

import numpy as np

from ..arrays import Integers
from ..game.notation import seat_number
from ..seeds import draw_seed
from .agent import RandomAgent
from .contracts import Agent, MovesCompiled, MovesWhole
from .lineup import CALLER, Lineup, copier_of
from .whole_moves import as_agent

Opponent = Agent | MovesWhole | Callable[[], Agent | MovesWhole]
Opponents = Opponent | Sequence[Opponent] | None


def _maker(opponent: object) -> Callable[[], Agent]:
    if isinstance(opponent, Agent | MovesWhole) and not isinstance(opponent, type):
        return copier_of(as_agent(opponent))
    if callable(opponent):
        return opponent
    raise ValueError(
        f"opponents must be an agent, such as agents.load('heuristic'), a function that builds "
        f"one, or a list of those, not {opponent!r:.40}"
    )


class Opposition:
    """One opponent for each other seat sits in order after the learner. Otherwise each seat draws one."""

    def __init__(self, opponents: Opponents, seat: int | None, seats: int) -> None:
        listed = (
            opponents
            if isinstance(opponents, Sequence | np.ndarray) and not isinstance(opponents, str)
            else [opponents]
        )
        if not len(listed):
            raise ValueError("the list of opponents is empty")
        self.lineup = Lineup([_maker(RandomAgent if each is None else each) for each in listed])
        self._seat, self._seats = None if seat is None else seat_number(seat, seats), seats
        is_compiled = len(listed) == 1 and self.lineup.abilities[0].compiled
        # It plays all the other seats with no round through Python for each pick.
        self.mover = (
            cast(MovesCompiled, self.lineup.agents[0]).compiled_mover() if is_compiled else None
        )

    def draw(self, random: np.random.Generator) -> tuple[int, Integers]:
        """An episode's seed, and its seating."""
        seed, count, seats = draw_seed(random), len(self.lineup.agents), self._seats
        seat = int(random.integers(seats)) if self._seat is None else self._seat
        if count in (1, seats - 1):
            others = [place % count for place in range(seats - 1)]
        else:
            others = random.integers(count, size=seats - 1).tolist()
        from_learner = [CALLER, *others]
        return seed, np.array(from_learner[seats - seat :] + from_learner[: seats - seat])
