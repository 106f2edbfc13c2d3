"""A model as a player."""

import os
import warnings

import numpy as np
import torch

from shengji_env import PASS, SEATS, BatchAgent, Rules, block
from shengji_env.arrays import (
    Actions,
    AllSeeingStates,
    ArrayLike,
    BadRow,
    Masks,
    Observations,
    Rewards,
    Rows,
    Scores,
)
from shengji_env.features import Legal, critic_features
from shengji_env.observation import checked_decisions, decision_arrays

from .model import Model
from .network import FeaturePolicy, inference, log_softmax

if hasattr(os, "register_at_fork"):
    # A fork copies none of PyTorch's threads, and a child that hands them work waits for ever.
    os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))


class RulesWarning(UserWarning):
    """A model is playing under rules that it was not trained on."""


class NeuralAgent(BatchAgent):
    """Plays the policy's likeliest pick."""

    def __init__(self, model: Model, seed: int | None = 0) -> None:
        super().__init__(seed)
        self.model = model
        self._known_rules = np.array(model.rules.encode(), np.int8)

    @property
    def harmless(self) -> bool:
        """A user's network could remember what it is shown."""
        return isinstance(self.model.policy, FeaturePolicy)

    @property
    def points_weight(self) -> float:
        return self.model.critic.points_weight

    def act_seeded(self, observations: ArrayLike, masks: ArrayLike, seeds: ArrayLike) -> Actions:
        rows, allowed = decision_arrays(observations, masks)
        actions = np.full(len(rows), PASS, np.int64)
        if len(movers := np.flatnonzero(allowed.any(1))):
            logits, legal = self._logits(rows, allowed, movers)
            actions[movers] = legal.actions[legal.argmax(logits.cpu().numpy())]
        return actions

    def score_actions(self, observations: ArrayLike, masks: ArrayLike) -> Scores:
        """Log-probabilities; an action that the mask does not allow has -inf."""
        rows, allowed = decision_arrays(observations, masks)
        scores = np.full(allowed.shape, -np.inf, np.float32)
        if len(movers := np.flatnonzero(allowed.any(1))):
            logits, legal = self._logits(rows, allowed, movers)
            scores[movers[legal.rows], legal.actions] = log_softmax(logits, legal).cpu().numpy()
        return scores

    def value_states(self, states: AllSeeingStates) -> Rewards:
        """The critic's six expected rewards, from the seat to move, with the model in every seat."""
        with inference():
            values = self.model.critic(
                critic_features(states), np.zeros((len(states), SEATS), bool)
            )
        return values.cpu().numpy()

    def _logits(
        self, observations: Observations, masks: Masks, movers: Rows
    ) -> tuple[torch.Tensor, Legal]:
        if len(movers) < len(masks):
            observations, masks = observations[movers], masks[movers]
        try:
            if not isinstance(
                self.model.policy, FeaturePolicy
            ):  # whose features check as they read
                checked_decisions(observations, masks)
            with inference():
                result = self.model.policy(observations, masks)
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
