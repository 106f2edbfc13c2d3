"""A curriculum: the deals begin in the last few tricks, and ever earlier as the run goes on.

python -m train.selfplay --starts examples.curriculum:longer_endgames
"""

import numpy as np

import agents
from shengji_env import BatchEnv, Positions, Rules, block

FIRST_CARDS, HEURISTIC = 6, agents.load("heuristic")


def longer_endgames(seeds: np.ndarray, rules: Rules, progress: float) -> Positions:
    cards = FIRST_CARDS + progress * rules.hand_size
    # A network may read the history, so the positions must keep it.
    batch = BatchEnv(len(seeds), rules=rules, autoreset=False, history=True)
    step, rows = batch.reset(deal_seeds=seeds), np.arange(len(seeds))
    starts = batch.positions()  # kept for a deal whose last long trick leaves no endgame
    while (early := (block(step.observation, "hand_size") > cards) & ~step.done).any():
        rows = rows[early]
        actions = HEURISTIC.act_batch(step.observation[early], step.action_mask[early])
        step = batch.step(actions, rows=rows)
    reached = batch.positions()
    return Positions.joined([reached, starts]).take(
        np.arange(len(seeds)) + len(seeds) * reached.over
    )
