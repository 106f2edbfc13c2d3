"""Decisions from every phase, to try a network on."""

import numpy as np

from shengji_env import BatchEnv, RandomAgent
from shengji_env.arrays import select

from ..networks.inputs import Needs, PolicyInputs, policy_inputs
from ..networks.network import joined

_STEPS = 240  # about a whole deal


def trial_inputs(needs: Needs, count: int = 48, seed: int = 0) -> PolicyInputs[np.ndarray]:
    """Return one decision from each of `count` random deals, each further on than the last."""
    batch, player = BatchEnv(count, seed, history=Needs.HISTORY in needs), RandomAgent(seed)
    step, rows, states = batch.reset(), [], []
    for deal, steps in enumerate(np.array_split(np.arange(_STEPS), count)):
        for _ in steps:
            step = batch.step(player.act_batch(step.observation, step.action_mask))
        rows.append(select(step, slice(deal, deal + 1)))
        states.append(batch.state([deal])[0])
    chosen = joined(rows)
    seen = chosen.observation, chosen.action_mask, chosen.history
    return policy_inputs(needs, *seen, np.array(states))
