"""Who moves in training: the policy, and the heuristic in some seats."""

from typing import NamedTuple

import numpy as np
import torch

from agents.neural.network import Policy, log_softmax
from agents.rule_based.players import HeuristicAgent
from shengji_env import SEATS, Step
from shengji_env.arrays import Actions, Floats, Masks, Observations, Rows
from shengji_env.features import Legal, legal_actions

_BOT_SEATS = 2 / 3  # the share, in the deals that have any
_HEURISTIC_NOISE = 0.2


class Choices(NamedTuple):
    """The policy's choices in one step."""

    rows: Rows  # of the step
    legal: Legal
    log_probs: Floats  # of every entry of `legal`
    chosen: Rows  # an entry of `legal` for each row


def heuristic_actions(
    observations: Observations, masks: Masks, noise: float, random: np.random.Generator
) -> Actions:
    legal = legal_actions(masks)
    scores = HeuristicAgent().score_actions(observations, masks)[legal.rows, legal.actions]
    return legal.actions[legal.argmax(scores + noise * random.gumbel(size=len(scores)))]


class Actors:
    """The players of one batch of deals. `bot_seats` marks the heuristic's seats."""

    def __init__(
        self, policy: Policy, deals: int, mixed_share: float, random: np.random.Generator
    ) -> None:
        self._policy, self._random = policy, random
        mixed = random.random((deals, 1)) < mixed_share
        self.bot_seats = mixed & (random.random((deals, SEATS)) < _BOT_SEATS)

    def move(self, deals: Rows, step: Step) -> tuple[Actions, Choices | None]:
        """An action for each row of the step, which belongs to these deals."""
        seen, masks, actions = step.observation, step.action_mask, np.empty(len(deals), np.int64)
        bots = self.bot_seats[deals, step.seat]
        if bots.any():
            actions[bots] = heuristic_actions(
                seen[bots], masks[bots], _HEURISTIC_NOISE, self._random
            )
        if bots.all():
            return actions, None
        rows = np.flatnonzero(~bots)
        with torch.no_grad():  # a network may keep what it computes, which inference_mode spoils
            logits, legal = self._policy(seen[rows], masks[rows])
            log_probs = log_softmax(logits, legal).cpu().numpy()
        chosen = legal.argmax(log_probs + self._random.gumbel(size=len(log_probs)))
        actions[rows] = legal.actions[chosen]
        return actions, Choices(rows, legal, log_probs, chosen)
