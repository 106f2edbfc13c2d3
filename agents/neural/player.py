"""A model in PyTorch as a player. Of its networks, only those that a user wrote run there."""

import os
from typing import cast

import numpy as np
import torch
from gymnasium.spaces import Box

from shengji_env import SEATS, STATE_SIZE
from shengji_env.arrays import (
    ArrayLike,
    BadRow,
    Histories,
    Masks,
    Observations,
    Rewards,
    Rows,
    Scores,
    as_array,
    byte_rows,
)
from shengji_env.features import critic_features
from shengji_env.observation import (
    HISTORY_SHAPE,
    checked_decisions,
    decision_arrays,
    observation_space,
)

from ..evaluator.player import ModelAgent, Valuer
from .critic import BaseCritic, Critic
from .model import Model
from .network import FeaturePolicy, Policy, Scored, inference

_HISTORY_BOUNDS = cast(Box, observation_space(history=True)["history"]).high.ravel().view(np.uint8)

if hasattr(os, "register_at_fork"):
    # A fork copies none of PyTorch's threads, and a child that hands them work waits for ever.
    os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))


def _checked_histories(given: ArrayLike, count: int) -> Histories:
    array = as_array(given, "histories")
    if array.shape != (count, *HISTORY_SHAPE):
        raise ValueError(
            f"histories must have the shape {(count, *HISTORY_SHAPE)}, not {array.shape}"
        )
    rows = byte_rows(array.reshape(count, -1), _HISTORY_BOUNDS.size, "history")
    if (bad := (rows.view(np.uint8) > _HISTORY_BOUNDS).any(1)).any():
        raise BadRow(int(bad.argmax()), "is no history: it is out of its bounds")
    return rows.reshape(array.shape)


def _scored(
    policy: Policy,
    observations: Observations,
    masks: Masks,
    histories: ArrayLike | None,
    movers: Rows,
) -> Scored:
    events = None
    if policy.wants_history and histories is not None:
        events = _checked_histories(histories, len(masks))[movers]
    if len(movers) < len(masks):
        observations, masks = observations[movers], masks[movers]
    try:
        checked_decisions(observations, masks)
        with inference():
            return policy(observations, masks, None, events)
    except BadRow as error:
        raise BadRow(int(movers[error.row]), error.cause) from None


class _TorchPolicy:
    def __init__(self, policy: Policy) -> None:
        self._policy, self.wants_history = policy, policy.wants_history

    def logits(
        self, observations: Observations, masks: Masks, histories: ArrayLike | None
    ) -> Scores:
        scores = np.full(masks.shape, -np.inf, np.float32)
        if len(movers := np.flatnonzero(masks.any(1))):
            logits, legal, _ = _scored(self._policy, observations, masks, histories, movers)
            scores[movers[legal.rows], legal.actions] = logits.cpu().numpy()
        return scores


class _TorchCritic:
    def __init__(self, critic: BaseCritic) -> None:
        self._critic, self.points_weight = critic, critic.points_weight

    def value_states(self, states: ArrayLike) -> Rewards:
        rows = byte_rows(states, STATE_SIZE, "state")
        if not len(rows):
            return np.empty((0, SEATS), np.float32)
        with inference():
            values = self._critic(critic_features(rows), np.zeros((len(rows), SEATS), bool), rows)
        return values.cpu().numpy()


def _valuer_for(critic: BaseCritic) -> Valuer:
    return critic.compiled() if isinstance(critic, Critic) else _TorchCritic(critic)


class NeuralAgent(ModelAgent):
    """A built-in network's weights are copied, as they are now."""

    def __init__(self, model: Model, seed: int | None = 0, temperature: float = 0.0) -> None:
        policy = model.policy
        scorer = policy.compiled() if isinstance(policy, FeaturePolicy) else _TorchPolicy(policy)
        valuer = _valuer_for(model.critic) if model.values_deals else None
        super().__init__(scorer, valuer, model.rules, seed, temperature)
        self.model = model

    def predict(
        self, observations: ArrayLike, masks: ArrayLike, histories: ArrayLike | None = None
    ) -> object:
        """What a user's network returns beside its logits."""
        rows, allowed = decision_arrays(observations, masks)
        if not len(rows):
            raise ValueError("predict needs at least one observation")
        everyone = np.arange(len(rows))
        return _scored(self.model.policy, rows, allowed, histories, everyone).predictions
