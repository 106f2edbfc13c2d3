"""The whole moves that rival picks lead to."""

import numpy as np

from shengji_env import PASS, Positions, block, split_action
from shengji_env.arrays import Actions
from shengji_env.envs.contracts import ScoresActions, abilities_of
from shengji_env.game.actions import cards_of

Move = tuple[int, ...]  # its picks

_CARD_OF_ACTION = np.array([*(split_action(action)[0] for action in range(PASS)), ""])


def distinct_moves(base: ScoresActions, sample: Positions, actions: Actions) -> list[Move]:
    """Have the base finish the move after each pick, and leave out those that repeat an earlier one.

    The first pick is the base's own. The others' moves do without its card if they can: else the
    base would just pick that next, and it would never be put to the test. A seat sees the same in
    every sample until its move ends, so one sample serves for all.
    """
    moves, rows = [[action] for action in actions.tolist()], np.arange(len(actions))
    is_spared = (actions[0] != PASS) & (_CARD_OF_ACTION[actions[0]] == _CARD_OF_ACTION)
    positions, history = sample.take(0 * rows).after(actions), abilities_of(base).history
    while True:
        seen = positions.observe(history)
        going = np.flatnonzero(block(seen["observation"], "picks").any(1))
        if not len(going):
            break
        rows = rows[going]
        scores = base.score_actions(*(np.asarray(each)[going] for each in seen.values()))
        others = np.where(is_spared & (rows > 0)[:, None], -np.inf, scores)
        picks = np.where(others.max(1) > -np.inf, others.argmax(1), scores.argmax(1))
        for row, pick in zip(rows, picks.tolist(), strict=True):
            moves[row].append(pick)
        positions = positions.take(going).after(picks)
    distinct: dict[tuple[int, ...], Move] = {}
    for move in moves:
        distinct.setdefault((*sorted(cards_of(move)),), (*move,))
    return [*distinct.values()]
