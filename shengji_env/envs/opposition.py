"""The five other seats of a single-seat environment."""

from collections.abc import Callable, Sequence

import numpy as np

from ..arrays import Integers
from ..engine.constants import SEATS
from ..game.notation import seat_number
from ..seeds import draw_seed
from .agent import RandomAgent
from .contracts import Agent, MovesWhole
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
    """Five opponents sit in order after the learner. From any other number, each seat draws one."""

    def __init__(self, opponents: Opponents, seat: int | None) -> None:
        listed = (
            opponents
            if isinstance(opponents, Sequence) and not isinstance(opponents, str)
            else [opponents]
        )
        if not listed:
            raise ValueError("the list of opponents is empty")
        self.lineup = Lineup([_maker(RandomAgent if each is None else each) for each in listed])
        self._seat = None if seat is None else seat_number(seat)

    def draw(self, random: np.random.Generator) -> tuple[int, Integers]:
        """An episode's seed, and its seating."""
        seed, count = draw_seed(random), len(self.lineup.agents)
        seat = int(random.integers(SEATS)) if self._seat is None else self._seat
        if count in (1, SEATS - 1):
            others = [place % count for place in range(SEATS - 1)]
        else:
            others = random.integers(count, size=SEATS - 1).tolist()
        from_learner = [CALLER, *others]
        return seed, np.array(from_learner[SEATS - seat :] + from_learner[: SEATS - seat])
