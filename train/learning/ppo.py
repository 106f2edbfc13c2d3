"""PPO: sampling the policy, which of its picks to learn from, and the loss."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from agents.evaluator.networks import CompiledPolicy
from agents.neural.network import FeaturePolicy, Policy, Scored, log_softmax
from shengji_env import ACTIONS, CALLER, Lineup, Step
from shengji_env.arrays import Actions, Floats, Masks, Rows
from shengji_env.features import Legal, legal_actions

from .optimizer import Diverged
from .rollouts import Company, Decisions
from .samples import Samples, samples_of

_NEGLIGIBLE = 0.003  # an action this unlikely has almost no gradient, and is not scored again
# A pick is kept with a chance in proportion to the policy's doubt, 1 - p, but never below a floor.
_CHANCE_PER_DOUBT, _LEAST_CHANCE = 3, 0.05
_MOST_COMPILED_WEIGHTS = 500_000


class Picks(NamedTuple):
    """What the policy did in each of its `Samples`."""

    plausible: Masks  # the mask, less the negligible actions
    action: Actions
    log_prob: Floats  # among the plausible
    weight: Floats
    position: Rows  # the last of the rollout's positions before the pick


def _compiled_if_quicker(policy: Policy) -> CompiledPolicy | None:
    """PyTorch wins on a GPU, on several threads, or once the weights outgrow the cache."""
    if not isinstance(policy, FeaturePolicy) or policy.threads > 1:
        return None
    weights = list(policy.parameters())
    small = sum(each.numel() for each in weights) <= _MOST_COMPILED_WEIGHTS
    return policy.compiled() if small and weights[0].is_cpu else None


class Exploring:
    """One update's deals, in which the policy samples its picks for the line-up's open seats."""

    def __init__(self, policy: Policy, lineup: Lineup, random: np.random.Generator) -> None:
        self._compiled = _compiled_if_quicker(policy)
        self._policy, self._lineup, self._random = policy, lineup, random
        self.samples: list[Samples] = []
        self.picks: list[Picks] = []

    @property
    def company(self) -> Company:
        return Company(self._lineup, self._lineup.seating != CALLER, self._move)

    def _move(self, decisions: Decisions, actions: Actions) -> Actions:
        step, rows = decisions.step, np.flatnonzero(actions == CALLER)
        if not len(rows):
            return actions
        logits, legal = self._scored(step, rows)
        with np.errstate(invalid="ignore"):
            shifted = logits - np.maximum.reduceat(logits, legal.starts[:-1])[legal.rows]
        if np.isnan(shifted).any():
            raise Diverged("the policy's logits are not finite")
        chosen = legal.argmax(shifted + self._random.gumbel(size=len(shifted)))
        actions[rows] = legal.actions[chosen]
        odds = np.exp(shifted)
        probs = odds / np.add.reduceat(odds, legal.starts[:-1])[legal.rows]
        self._keep(decisions, rows, legal, probs, chosen)
        return actions

    def _scored(self, step: Step, rows: Rows) -> tuple[Floats, Legal]:
        observations, masks = step.observation[rows], step.action_mask[rows]
        if self._compiled:
            legal = legal_actions(masks)
            return self._compiled.logits(observations, masks)[legal.rows, legal.actions], legal
        histories = step.history if self._policy.wants_history else None
        with torch.no_grad():  # a network may keep what it computes, which inference_mode spoils
            logits, legal, _ = self._policy(
                observations, masks, None, None if histories is None else histories[rows]
            )
        return logits.cpu().numpy(), legal

    def _keep(
        self, decisions: Decisions, rows: Rows, legal: Legal, probs: Floats, chosen: Rows
    ) -> None:
        """Near-certain picks have little gradient, so few are kept, and their weight makes up."""
        plausible = probs > _NEGLIGIBLE
        plausible[chosen] = True
        prob = probs[chosen] / np.add.reduceat(probs * plausible, legal.starts[:-1])
        chances = np.clip(_CHANCE_PER_DOUBT * (1 - prob), _LEAST_CHANCE, 1)
        kept = self._random.random(len(prob)) < chances
        if not self._policy.wants_labels:  # a certain pick can teach only the network's own losses
            kept &= prob < 1
        if not kept.any():
            return
        masks = np.zeros((len(prob), ACTIONS), np.int8)
        masks[legal.rows, legal.actions] = plausible
        actions, positions = legal.actions[chosen[kept]], decisions.positions[rows[kept]]
        self.samples.append(samples_of(decisions, rows[kept], self._policy))
        self.picks.append(
            Picks(masks[kept], actions, np.log(prob[kept]), 1 / chances[kept], positions)
        )


def ppo_terms(scored: Scored, picks: Picks, advantages: Floats, clip: float) -> dict[str, Tensor]:
    """Each is a weighted sum over the picks. `scored` covers their plausible actions."""
    logits, legal, _ = scored
    log_probs = log_softmax(logits, legal)
    entries = np.flatnonzero(legal.actions == picks.action[legal.rows])
    taken, before, advantage, weight = (
        torch.from_numpy(each).to(logits.device)
        for each in (entries, picks.log_prob, advantages, picks.weight)
    )
    log_ratio = log_probs.index_select(0, taken) - before
    ratio = log_ratio.exp()
    clipped = ratio.clamp(1 - clip, 1 + clip)
    return {
        "policy": -torch.minimum(ratio * advantage, clipped * advantage) @ weight,
        "entropy": -(log_probs.exp() * log_probs) @ weight[legal.rows],
        "approx_kl": (ratio - 1 - log_ratio).detach() @ weight,
        "clip_fraction": (ratio != clipped).float() @ weight,
    }
