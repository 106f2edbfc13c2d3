"""Who moves in training: the policy, and the heuristic in some seats."""

from typing import Any, NamedTuple

import numpy as np
import torch

from agents.neural.network import Policy, log_softmax
from agents.rule_based.players import HeuristicAgent
from shengji_env import SEATS, Step
from shengji_env.features import Legal, legal_actions

_HEURISTIC_SEATS = 2 / 3  # in the deals that have any
_HEURISTIC_NOISE = 0.2


class Choices(NamedTuple):
    """The policy's choices in one step."""

    rows: Any  # of the step
    legal: Legal
    log_probs: Any  # of every entry of `legal`
    chosen: Any  # an entry of `legal` for each row


def heuristic_actions(
    observations: Any, masks: Any, noise: float, random: np.random.Generator
) -> Any:
    legal = legal_actions(masks)
    scores = HeuristicAgent().score_actions(observations, masks)[legal.rows, legal.actions]
    return legal.actions[legal.argmax(scores + noise * random.gumbel(size=len(scores)))]


class Players:
    """The players of one batch of deals. `outsiders` marks the heuristic's seats."""

    def __init__(
        self, policy: Policy, deals: int, mixed_share: float, random: np.random.Generator
    ) -> None:
        self._policy, self._random = policy, random
        mixed = random.random((deals, 1)) < mixed_share
        self.outsiders = mixed & (random.random((deals, SEATS)) < _HEURISTIC_SEATS)

    def move(self, deals: Any, step: Step) -> tuple[Any, Choices]:
        """An action for each row of the step, which belongs to these deals."""
        seen, masks, actions = step.observation, step.action_mask, np.empty(len(deals), np.int64)
        outside = self.outsiders[deals, step.seat]
        if outside.any():
            actions[outside] = heuristic_actions(
                seen[outside], masks[outside], _HEURISTIC_NOISE, self._random
            )
        rows = np.flatnonzero(~outside)
        with torch.inference_mode():
            logits, legal = self._policy(seen[rows], masks[rows])
            log_probs = log_softmax(logits, legal).cpu().numpy()
        chosen = legal.argmax(log_probs + self._random.gumbel(size=len(log_probs)))
        actions[rows] = legal.actions[chosen]
        return actions, Choices(rows, legal, log_probs, chosen)
