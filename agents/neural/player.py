"""A model as a player."""

import warnings
from typing import Any

import numpy as np

from shengji_env import ACTIONS, PASS, BatchAgent, Rules, block

from .model import Model
from .network import inference, log_softmax


class RulesWarning(UserWarning):
    """A model is playing under rules that it was not trained on."""


class NeuralAgent(BatchAgent):
    """Plays the policy's likeliest pick."""

    def __init__(self, model: Model, seed: int | None = 0) -> None:
        super().__init__(seed)
        self.model = model
        self._known_rules = np.array(model.rules.encode(), np.int8)

    def act_seeded(self, observations: Any, masks: Any, seeds: Any) -> Any:
        actions = np.full(len(masks), PASS, np.int64)
        movers = np.any(masks, axis=1)
        if movers.any():
            rows = slice(None) if movers.all() else movers
            logits, legal = self._logits(observations[rows], masks[rows])
            actions[rows] = legal.actions[legal.argmax(logits.cpu().numpy())]
        return actions

    def score_actions(self, observations: Any, masks: Any) -> Any:
        """Log-probabilities, float32[N, 217]; an illegal action has -inf."""
        logits, legal = self._logits(observations, masks)
        scores = np.full((len(masks), ACTIONS), -np.inf, np.float32)
        scores[legal.rows, legal.actions] = log_softmax(logits, legal).cpu().numpy()
        return scores

    def _logits(self, observations: Any, masks: Any) -> Any:
        with inference():
            result = self.model.policy(observations, masks)
        rules = block(observations, "rules")
        for row in np.flatnonzero((rules != self._known_rules).any(1))[:1]:
            self._known_rules = rules[row].copy()
            if differences := self.model.rules.differences(Rules.decode(rules[row])):
                warnings.warn(
                    f"this model was trained with {differences}", RulesWarning, stacklevel=2
                )
        return result
