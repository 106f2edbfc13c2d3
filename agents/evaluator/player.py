"""A model as a player."""

import warnings
from typing import Protocol

import numpy as np

from shengji_env import ACTIONS, PASS, BatchAgent, Rules, block
from shengji_env.arrays import (
    Actions,
    ArrayLike,
    Floats,
    Masks,
    Observations,
    Records,
    Rewards,
    Scores,
    Seats,
    Seeds,
    integers,
)
from shengji_env.features import Legal, legal_actions
from shengji_env.game.positions import Mover
from shengji_env.observation import decision_arrays

from .networks import CompiledCritic, CompiledPolicy
from .stored import shipped_critic


class RulesWarning(UserWarning):
    """A model is playing under rules that it was not trained on."""


class Scorer(Protocol):
    wants_history: bool

    def logits(
        self, observations: Observations, masks: Masks, histories: ArrayLike | None, /
    ) -> Scores:
        """An action that the mask does not allow has -inf."""


class Valuer(Protocol):
    points_weight: float

    def value_states(self, states: ArrayLike, /) -> Rewards: ...


def _gumbel_noise(seeds: Seeds, legal: Legal) -> Floats:
    """For each legal action, from its row's seed alone: SplitMix64, since seeds may be consecutive."""
    bits = (seeds[legal.rows] * ACTIONS + legal.actions).view(np.uint64) * 0x9E3779B97F4A7C15
    for shift, multiplier in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        bits = (bits ^ (bits >> shift)) * multiplier
    return -np.log(-np.log(((bits >> 12) + 0.5) / 2**52))


class ModelAgent(BatchAgent):
    """Plays the policy's likeliest pick; or with a temperature, samples softmax(logits / it).

    Search sets values beside real rewards, so a model whose critic has learned something else is
    given None for one, and borrows the shipped model's.
    """

    def __init__(
        self,
        policy: Scorer,
        critic: Valuer | None,
        rules: Rules,
        seed: int | None = 0,
        temperature: float = 0.0,
    ) -> None:
        super().__init__(seed)
        self._policy, self._critic, self.rules = policy, critic or shipped_critic(), rules
        self.temperature, self.wants_history = temperature, policy.wants_history
        self._known_rules = np.array(rules.encode(), np.int8)

    @property
    def harmless(self) -> bool:
        """A user's network could remember what it is shown."""
        return isinstance(self._policy, CompiledPolicy)

    @property
    def points_weight(self) -> float:
        return self._critic.points_weight

    def act_seeded(
        self,
        observations: ArrayLike,
        masks: ArrayLike,
        seeds: ArrayLike,
        histories: ArrayLike | None = None,
    ) -> Actions:
        rows, allowed = decision_arrays(observations, masks)
        if isinstance(self._policy, CompiledPolicy) and not self.temperature:
            actions = self._policy.best_actions(rows, allowed)
        else:
            logits = self._policy.logits(rows, allowed, histories)
            movers, actions = np.flatnonzero(allowed.any(1)), np.full(len(rows), PASS, np.int64)
            if len(movers):
                legal = legal_actions(allowed[movers])
                scores = logits[movers[legal.rows], legal.actions]
                if self.temperature:
                    noise = _gumbel_noise(integers(seeds, len(rows), "seeds")[movers], legal)
                    scores = scores + self.temperature * noise
                actions[movers] = legal.actions[legal.argmax(scores)]
        self._notice_rules(rows, allowed)
        return actions

    def score_actions(
        self, observations: ArrayLike, masks: ArrayLike, histories: ArrayLike | None = None
    ) -> Scores:
        """The policy's log-probabilities; an action that the mask does not allow has -inf."""
        rows, allowed = decision_arrays(observations, masks)
        scores, movers = self._policy.logits(rows, allowed, histories), allowed.any(1)
        shifted = scores[movers] - scores[movers].max(1, keepdims=True)
        scores[movers] = shifted - np.log(np.exp(shifted).sum(1, keepdims=True))
        self._notice_rules(rows, allowed)
        return scores

    def value_states(self, states: ArrayLike) -> Rewards:
        """The critic's six expected rewards, from the seat to move, with the model in every seat."""
        return self._critic.value_states(states)

    def _notice_rules(self, observations: Observations, masks: Masks) -> None:
        rules = block(observations, "rules")
        if rules.tobytes() != self._known_rules.tobytes() * len(rules):
            self._warn_of(rules[masks.any(1)])

    def _warn_of(self, rules: Observations) -> None:
        for row in np.flatnonzero((rules != self._known_rules).any(1))[:1]:
            self._known_rules = rules[row].copy()
            if differences := self.rules.differences(Rules.decode(rules[row])):
                warnings.warn(
                    f"this model was trained with {differences}", RulesWarning, stacklevel=2
                )


class GreedyAgent(ModelAgent):
    """With the built-in policy and no temperature, it can also play on inside compiled code."""

    _policy: CompiledPolicy
    _critic: CompiledCritic

    def __init__(
        self,
        policy: CompiledPolicy,
        critic: CompiledCritic | None,
        rules: Rules,
        seed: int | None = 0,
    ) -> None:
        super().__init__(policy, critic, rules, seed)

    def compiled_mover(self) -> Mover:
        return self._play_until

    def networks(self) -> tuple[CompiledPolicy, CompiledCritic]:
        return self._policy, self._critic

    def _play_until(self, states: Records, seats: Seats) -> None:
        self._warn_of(np.ascontiguousarray(states["table"]["rules"][:, None]).view(np.int8))
        self._policy.play_until(states, seats)
