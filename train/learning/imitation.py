"""The warm start: a teacher plays, and the policy learns to pick as it does."""

from typing import cast

import numpy as np
from torch import Tensor

from agents.neural.network import FeaturePolicy, Policy
from agents.registry import Recipe
from shengji_env import CALLER, SEATS, Lineup
from shengji_env.arrays import Actions, Scores, as_array
from shengji_env.envs.contracts import ScoresActions

from .minibatches import Minibatch
from .opponents import noisy_actions, seeded_maker
from .rollouts import Company, Decisions
from .samples import Samples, samples_of

_KEPT_PICKS = 0.15  # the share: picks of one deal are much alike
_KEPT_POSITIONS = 0.5  # likewise
_NOISE = 0.5  # so that the pupil also sees what follows a slip
_BOT_DEALS = 0.5  # the share in which the critic is told that bots have the seats


class Teaching:
    """One update's deals. A teacher that scores its actions gives all its scores; any other, its pick."""

    def __init__(
        self, teacher: Recipe, pupil: Policy, deals: int, random: np.random.Generator
    ) -> None:
        self._name, self._pupil, self._random = teacher.name, pupil, random
        self.samples: list[Samples] = []
        self.scores: list[Scores] = []  # the teacher's, as logits
        self._lineup = lineup = Lineup([seeded_maker(teacher, random)])
        self._gives_scores = lineup.abilities[0].scores and lineup.abilities[0].batches
        lineup.seat(np.full((deals, SEATS), CALLER if self._gives_scores else 0))
        # The pupil will play as the teacher does, so the critic learns these results for both.
        self._bot_seats = (random.random((deals, 1)) < _BOT_DEALS).repeat(SEATS, 1)

    @property
    def company(self) -> Company:
        return Company(self._lineup, self._bot_seats, self._move, thinned_to=_KEPT_POSITIONS)

    def _move(self, decisions: Decisions, actions: Actions) -> Actions:
        masks = decisions.step.action_mask
        rows = np.flatnonzero(self._random.random(len(masks)) < _KEPT_PICKS)
        if self._gives_scores:
            scores = self._scores(decisions)
            actions = noisy_actions(scores, masks, _NOISE, self._random)
        else:
            scores = np.full(masks.shape, -np.inf, np.float32)
            scores[np.arange(len(masks)), actions] = 0
        if len(rows):
            self.samples.append(samples_of(decisions, rows, self._pupil))
            self.scores.append(scores[rows])
        return actions

    def _scores(self, decisions: Decisions) -> Scores:
        step, offered = decisions.step, self._lineup.abilities[0]
        given = (step.observation, step.action_mask, step.history)[: 3 if offered.history else 2]
        teacher = cast(ScoresActions, self._lineup.agents[0])
        returned = teacher.score_actions(*(given if offered.harmless else map(np.copy, given)))  # type: ignore[arg-type]
        scores = as_array(returned, f"the scores of {self._name}").astype(np.float32, copy=False)
        if scores.shape != step.action_mask.shape:
            raise ValueError(f"{self._name} must give scores of shape (N, 217), not {scores.shape}")
        if not np.isfinite(scores.max(1, where=step.action_mask != 0, initial=-np.inf)).all():
            raise ValueError(f"{self._name} gave scores that are not finite to the legal actions")
        return scores


def imitation_loss(pupil: Policy, logits: Tensor, taught: Tensor, minibatch: Minibatch) -> Tensor:
    """The cross-entropy with the teacher's softmax, summed over the picks."""
    log_probs, wanted = minibatch.log_softmax(logits), minibatch.log_softmax(taught).exp()
    if isinstance(pupil, FeaturePolicy) and pupil.aversion:  # it must not learn its way past that
        wanted = wanted * (log_probs > -pupil.aversion / 2)
    return -wanted @ log_probs
