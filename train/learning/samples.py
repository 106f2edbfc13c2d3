"""The decisions that the policy learns from, with their labels kept apart from its inputs."""

from typing import NamedTuple

import numpy as np
import torch

from agents.neural import Labels
from agents.neural.network import Policy, Scored
from agents.search.lookahead import places_from
from shengji_env import block
from shengji_env.arrays import CardCounts, Histories, Masks, Observations, Rows, Seats

from .rollouts import Decisions, Rollout


class Samples(NamedTuple):
    observation: Observations
    mask: Masks
    history: Histories | None  # if the policy wants it
    deal: Rows
    seat: Seats
    hands: CardCounts | None  # these two, if it wants labels
    bottom: CardCounts | None

    def scored_by(self, policy: Policy, wanted: Masks | None = None) -> Scored:
        return policy(self.observation, self.mask, wanted, self.history)

    def labels(self, rollout: Rollout) -> Labels:
        where = self.deal[:, None], places_from(self.seat)
        arrays = self.hands, self.bottom, rollout.ends.dealer_side[where], rollout.rewards[where]
        return Labels(*map(torch.from_numpy, arrays))


def samples_of(decisions: Decisions, rows: Rows, policy: Policy) -> Samples:
    """`rows`, of the step, are ascending and not empty."""
    step, deals = decisions.step, decisions.deals[rows]
    history = step.history[rows] if policy.wants_history and step.history is not None else None
    hands = bottom = None
    if policy.wants_labels:
        states = decisions.batch.state(deals)
        hands, bottom = (np.copy(block(states, name)) for name in ("hands", "true_bottom"))
    seen, masks = step.observation[rows], step.action_mask[rows]
    return Samples(seen, masks, history, deals, step.seat[rows], hands, bottom)
