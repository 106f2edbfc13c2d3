"""A model as a player."""

import functools
import os
import warnings
from typing import cast

import numpy as np
import torch
from gymnasium.spaces import Box

from shengji_env import ACTIONS, PASS, SEATS, BatchAgent, Rules, block
from shengji_env.arrays import (
    Actions,
    AllSeeingStates,
    ArrayLike,
    BadRow,
    Floats,
    Histories,
    Masks,
    Observations,
    Rewards,
    Rows,
    Scores,
    Seeds,
    as_array,
    byte_rows,
    integers,
)
from shengji_env.features import Legal, critic_features
from shengji_env.observation import (
    HISTORY_SHAPE,
    checked_decisions,
    decision_arrays,
    observation_space,
)

from . import PRETRAINED
from .critic import BaseCritic
from .model import Model
from .network import FeaturePolicy, Scored, inference, log_softmax

_HISTORY_BOUNDS = cast(Box, observation_space(history=True)["history"]).high.ravel().view(np.uint8)

if hasattr(os, "register_at_fork"):
    # A fork copies none of PyTorch's threads, and a child that hands them work waits for ever.
    os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))


class RulesWarning(UserWarning):
    """A model is playing under rules that it was not trained on."""


@functools.cache
def _shipped_critic() -> BaseCritic:
    return Model.load(PRETRAINED).critic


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


def _gumbel_noise(seeds: Seeds, legal: Legal) -> Floats:
    """For each legal action, from its row's seed alone: SplitMix64, since seeds may be consecutive."""
    bits = (seeds[legal.rows] * ACTIONS + legal.actions).view(np.uint64) * 0x9E3779B97F4A7C15
    for shift, multiplier in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        bits = (bits ^ (bits >> shift)) * multiplier
    return -np.log(-np.log(((bits >> 12) + 0.5) / 2**52))


class NeuralAgent(BatchAgent):
    """Plays the policy's likeliest pick; or with a temperature, samples softmax(logits / it)."""

    def __init__(self, model: Model, seed: int | None = 0, temperature: float = 0.0) -> None:
        super().__init__(seed)
        self.model, self.temperature = model, temperature
        self.wants_history = model.policy.wants_history
        self._known_rules = np.array(model.rules.encode(), np.int8)

    @property
    def harmless(self) -> bool:
        """A user's network could remember what it is shown."""
        return isinstance(self.model.policy, FeaturePolicy)

    @property
    def points_weight(self) -> float:
        return self._critic_of_deals.points_weight

    @property
    def _critic_of_deals(self) -> BaseCritic:
        """Search and reviews set values beside real rewards, so another kind of critic will not do."""
        return self.model.critic if self.model.values_deals else _shipped_critic()

    def act_seeded(
        self,
        observations: ArrayLike,
        masks: ArrayLike,
        seeds: ArrayLike,
        histories: ArrayLike | None = None,
    ) -> Actions:
        rows, allowed = decision_arrays(observations, masks)
        actions = np.full(len(rows), PASS, np.int64)
        if len(movers := np.flatnonzero(allowed.any(1))):
            logits, legal, _ = self._scored(rows, allowed, histories, movers)
            scores = logits.cpu().numpy()
            if self.temperature:
                noise = _gumbel_noise(integers(seeds, len(rows), "seeds")[movers], legal)
                scores = scores + self.temperature * noise
            actions[movers] = legal.actions[legal.argmax(scores)]
        return actions

    def score_actions(
        self, observations: ArrayLike, masks: ArrayLike, histories: ArrayLike | None = None
    ) -> Scores:
        """The policy's log-probabilities; an action that the mask does not allow has -inf."""
        rows, allowed = decision_arrays(observations, masks)
        scores = np.full(allowed.shape, -np.inf, np.float32)
        if len(movers := np.flatnonzero(allowed.any(1))):
            logits, legal, _ = self._scored(rows, allowed, histories, movers)
            scores[movers[legal.rows], legal.actions] = log_softmax(logits, legal).cpu().numpy()
        return scores

    def predict(
        self, observations: ArrayLike, masks: ArrayLike, histories: ArrayLike | None = None
    ) -> object:
        """What a user's network returns beside its logits."""
        rows, allowed = decision_arrays(observations, masks)
        if not len(rows):
            raise ValueError("predict needs at least one observation")
        return self._scored(rows, allowed, histories, np.arange(len(rows))).predictions

    def value_states(self, states: AllSeeingStates) -> Rewards:
        """The critic's six expected rewards, from the seat to move, with the model in every seat."""
        features = critic_features(states)
        if not len(states):
            return np.empty((0, SEATS), np.float32)
        critic = self._critic_of_deals
        with inference():
            values = critic(features, np.zeros((len(states), SEATS), bool), states)
        return values.cpu().numpy()

    def _scored(
        self, observations: Observations, masks: Masks, histories: ArrayLike | None, movers: Rows
    ) -> Scored:
        events = None
        if self.wants_history and histories is not None:
            events = _checked_histories(histories, len(masks))[movers]
        if len(movers) < len(masks):
            observations, masks = observations[movers], masks[movers]
        try:
            if not isinstance(self.model.policy, FeaturePolicy):  # its features check as they read
                checked_decisions(observations, masks)
            with inference():
                result = self.model.policy(observations, masks, None, events)
        except BadRow as error:
            raise BadRow(int(movers[error.row]), error.cause) from None
        rules = block(observations, "rules")
        for row in np.flatnonzero((rules != self._known_rules).any(1))[:1]:
            self._known_rules = rules[row].copy()
            if differences := self.model.rules.differences(Rules.decode(rules[row])):
                warnings.warn(
                    f"this model was trained with {differences}", RulesWarning, stacklevel=2
                )
        return result
