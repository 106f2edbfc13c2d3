"""The heuristic with one bad habit, for a best response to find.

It takes a lead with a five or a ten in it for a partner's sure winner: it throws its points on the
trick, and does not try to win it.
"""

import numpy as np

import agents
from shengji_env import CARD_NAMES, BatchAgent, block, slot_actions
from shengji_env.arrays import Actions, Masks, Observations, Seeds
from shengji_env.features import ACTION_FEATURES, action_features

IS_BAIT = np.repeat([name[1] in "5T" for name in CARD_NAMES], 4)  # by action
POINTS, TAKES = map(ACTION_FEATURES.index, ("points", "takes"))


class Gullible(BatchAgent):
    def __init__(self) -> None:
        super().__init__()
        self.heuristic = agents.load("heuristic")

    def act_seeded(self, observations: Observations, masks: Masks, seeds: Seeds) -> Actions:
        scores = self.heuristic.score_actions(observations, masks)
        leaders = block(observations, "leader").argmax(1)
        lead = block(observations, "trick")[np.arange(len(masks)), leaders] > 0
        baited = np.flatnonzero((lead & IS_BAIT[slot_actions(observations)[:, :-1:4]]).any(1))
        _, action, legal = action_features(observations[baited], masks[baited])
        urge = 1000 * action[:, POINTS] - 10_000 * action[:, TAKES]
        scores[baited[legal.rows], legal.actions] += urge
        return scores.argmax(1)
