"""The loops that play deals: one for a batch, and one for a `Game`.

Both stay because their deals differ: a batch is fast and forgets, while a `Game` keeps its moves
for records and for people. The actor, in `agents`, plays states with no step in between.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from ..arrays import Actions, Flags, Rows, select
from ..game.game import Game
from .batch_env import BatchEnv, Step


class Turn(NamedTuple):
    rows: Rows  # the deals that moved
    before: Step
    actions: Actions
    after: Step


def play_on(
    batch: BatchEnv,
    step: Step,
    choose: Callable[[Step, Rows], Actions],
    rows: Rows | None = None,
    waits: Callable[[Step, Rows], Flags] | None = None,
) -> Iterator[Turn]:
    """Play each row until it is done, or until `waits` marks it. `step` reports on `rows`.

    `choose` and `waits` are given a step, and the rows of the batch that it reports on.
    """
    rows = np.arange(batch.num_envs) if rows is None else rows
    while True:
        moving = ~(step.done | waits(step, rows)) if waits else ~step.done
        if not moving.any():
            return
        if not moving.all():
            rows, step = rows[moving], select(step, moving)
        actions = choose(step, rows)
        after = batch.step(actions, rows=rows)
        yield Turn(rows, step, actions, after)
        step = after


def play_game(game: Game, choose: Callable[[Game], int | None], most_moves: float = np.inf) -> None:
    """Make picks until the deal ends, `most_moves` are made, or `choose` returns None.

    A forced pick is made without asking.
    """
    goal = game.moves_made + most_moves
    while game.moves_made < goal and (legal := game.legal_actions()):
        if (action := legal[0] if len(legal) == 1 else choose(game)) is None:
            return
        game.step(action)


def finish_move(game: Game, choose: Callable[[Game], int]) -> None:
    play_game(game, choose, most_moves=1)


def replay(game: Game, actions: Iterable[int]) -> None:
    """Make a batch's picks in a game, with the forced ones that the batch made inside.

    An iterator keeps those that are left when the deal ends.
    """
    left = iter(actions)
    play_game(game, lambda _: next(left, None))
