"""The decisions that the policy learns from, with their labels kept apart from its inputs."""

from collections.abc import Callable
from typing import NamedTuple, cast

import numpy as np
import torch
from torch import Tensor

from agents.neural import Labels
from agents.neural.network import FeaturePolicy, Policy
from agents.search.lookahead import places_from
from shengji_env import block
from shengji_env.arrays import (
    CardCounts,
    Floats,
    Histories,
    Masks,
    Observations,
    Rows,
    Seats,
    select,
)

from .minibatches import Minibatch
from .rollouts import Decisions, Rollout


class Samples(NamedTuple):
    observation: Observations
    mask: Masks
    options: Masks  # the actions to score
    history: Histories | None  # if the policy wants it
    deal: Rows
    seat: Seats
    hands: CardCounts | None  # these two, if it wants labels
    bottom: CardCounts | None

    def labels(self, rollout: Rollout) -> Labels:
        where = self.deal[:, None], places_from(self.seat)
        arrays = self.hands, self.bottom, rollout.ends.dealer_side[where], rollout.rewards[where]
        return Labels(*map(torch.from_numpy, arrays))


class Described(NamedTuple):
    """Samples as the built-in policy reads them: a row for each, and one for each of their options."""

    situations: Floats
    options: Floats


# Gives a policy's logits for a minibatch's options, and whatever else a user's network returned.
Scorer = Callable[[Policy, Minibatch], tuple[Tensor, object]]


def scorer_for(like: Policy, seen: Samples | Described, device: torch.device) -> Scorer:
    """For policies of that shape. The built-in one's inputs go to the device once."""
    if isinstance(seen, Samples) and not isinstance(like, FeaturePolicy):

        def from_observations(policy: Policy, minibatch: Minibatch) -> tuple[Tensor, object]:
            some = select(seen, minibatch.rows)
            scored = policy(some.observation, some.mask, some.options, some.history)
            return scored.logits, scored.predictions

        return from_observations
    built_in = cast(FeaturePolicy, like)
    features = (
        built_in.features(seen.observation, seen.options) if isinstance(seen, Samples) else seen
    )
    situations, options = (torch.as_tensor(each, device=device) for each in features[:2])

    def from_features(policy: Policy, minibatch: Minibatch) -> tuple[Tensor, object]:
        rows = situations.index_select(0, minibatch.on_device)
        entries = options.index_select(0, minibatch.entries)
        return cast(FeaturePolicy, policy).logits(rows, entries, minibatch.owners), None

    return from_features


def samples_of(decisions: Decisions, rows: Rows, policy: Policy) -> Samples:
    """`rows`, of the step, are ascending and not empty."""
    step, deals = decisions.step, decisions.deals[rows]
    history = step.history[rows] if policy.wants_history and step.history is not None else None
    hands = bottom = None
    if policy.wants_labels:
        states = decisions.batch.state(deals)
        hands, bottom = (np.copy(block(states, name)) for name in ("hands", "true_bottom"))
    seen, masks = step.observation[rows], step.action_mask[rows]
    return Samples(seen, masks, masks, history, deals, step.seat[rows], hands, bottom)
