"""One update: imitation during the warm start, PPO after it."""

import collections
import copy
import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from torch import Tensor

from agents.model import Model
from agents.network import log_softmax
from agents.rule_based import HeuristicAgent

from .config import Config
from .ranks import Ranks
from .rollouts import (
    Samples,
    estimate_values,
    lambda_returns,
    play_deals,
    policy_actor,
    relative_seats,
    teacher_actor,
)
from .stopwatch import Stopwatch

_LARGEST_GRADIENT = 1.0
# Samples of one deal share its result, so the warm start plays more deals and keeps fewer steps.
_WARM_START_DEALS, _WARM_START_KEEP = 3, 0.15
_WARM_START_RATE, _WARM_START_MINIBATCH = 3e-3, 256


class Diverged(ValueError):
    """A loss or gradient was not finite."""


def _doubtful_picks(samples: Samples, random: np.random.Generator) -> tuple[Any, Any]:
    """A shuffled choice of rows, and every row's weight, which undoes the bias of the choice.

    Half of all picks are near certain and have almost no gradient, so few of those are kept.
    """
    chances = np.clip(-3 * np.expm1(samples.log_prob), 0.05, 1)
    chances[0] = 1
    return random.permutation(np.flatnonzero(random.random(len(chances)) < chances)), 1 / chances


class Learner:
    def __init__(self, config: Config, model: Model, ranks: Ranks) -> None:
        self.config, self.ranks, self.device = config, ranks, ranks.device
        self.model = model.to(self.device).eval()  # never train(): dropout would spoil PPO's ratios
        self.model.policy.threads = ranks.threads
        self.average = copy.deepcopy(self.model)
        self.optimizer = torch.optim.Adam(self.model.parameters(), betas=(0.9, 0.99), fused=True)
        self._sums: dict[str, float] = collections.defaultdict(float)
        self._steps = 0

    def imitate(self, random: np.random.Generator, watch: Stopwatch) -> dict[str, float]:
        """Fit the policy to the heuristic's scores, and the critic to the heuristic's results."""
        config, teacher = self.config, HeuristicAgent()
        deals = _WARM_START_DEALS * config.deals
        rollout = play_deals(
            config,
            deals,
            teacher_actor(random),
            random,
            watch,
            self.ranks.threads,
            _WARM_START_KEEP,
        )
        samples = rollout.samples
        returns = rollout.rewards[samples.deal[:, None], relative_seats(samples.seat)]
        with watch("learning"):
            order = random.permutation(len(returns))
            for (rows,) in self._minibatches(min(config.minibatch, _WARM_START_MINIBATCH), order):
                logits, legal = self.model.policy(samples.observation[rows], samples.mask[rows])
                scores = teacher.score_actions(samples.observation[rows], samples.mask[rows])
                targets = log_softmax(self._tensor(scores[legal.rows, legal.actions]), legal).exp()
                imitation = -(targets * log_softmax(logits, legal)).sum() / len(rows)
                value_loss = self._value_loss(samples, returns, rows)
                self._descend(
                    imitation + value_loss, _WARM_START_RATE, imitation=imitation, value=value_loss
                )
        self._update_average(0.0)
        return self._losses() | {"deals": deals}

    def improve(
        self, random: np.random.Generator, watch: Stopwatch, progress: float
    ) -> dict[str, float]:
        """Play the policy against itself, and make one pass of PPO over those deals."""
        config = self.config
        rate = config.learning_rate * (1 - 0.98 * progress)
        bonus = config.entropy * (1 - 0.9 * progress)
        actor = policy_actor(self.model.policy, random)
        rollout = play_deals(config, config.deals, actor, random, watch, self.ranks.threads)
        samples = rollout.samples
        with watch("critic"):
            values = estimate_values(self.model.critic, samples)
            returns = lambda_returns(rollout, values, config.gae_lambda)
            advantages = returns[:, 0] - values[:, 0]
            advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)

        with watch("learning"):
            for_policy, weights = _doubtful_picks(samples, random)
            for_critic = random.permutation(len(values))[
                : math.ceil(config.critic_share * len(values))
            ]
            for rows, critic_rows in self._minibatches(config.minibatch, for_policy, for_critic):
                terms = self._ppo_terms(samples, rows, advantages[rows], weights[rows])
                terms["value"] = self._value_loss(samples, returns, critic_rows)
                self._descend(
                    terms["policy"] - bonus * terms["entropy"] + terms["value"], rate, **terms
                )
            self._update_average(config.averaging)
        outcomes = rollout.rewards[samples.deal, samples.seat]
        explained = 1 - (outcomes - values[:, 0]).var() / (outcomes.var() + 1e-8)
        return self._losses() | {
            "losses/explained_variance": float(explained),
            "schedule/learning_rate": rate,
            "schedule/entropy_bonus": bonus,
            "deals": config.deals,
        }

    def _ppo_terms(
        self, samples: Samples, rows: Any, advantages: Any, weights: Any
    ) -> dict[str, Tensor]:
        logits, legal = self.model.policy(samples.observation[rows], samples.mask[rows])
        log_probs = log_softmax(logits, legal)
        taken = self._tensor(np.flatnonzero(legal.actions == samples.action[rows][legal.rows]))
        log_ratio = log_probs.index_select(0, taken) - self._tensor(samples.log_prob[rows])
        ratio, advantage = log_ratio.exp(), self._tensor(advantages)
        clipped = ratio.clamp(1 - self.config.clip, 1 + self.config.clip)
        share = self._tensor(weights / weights.sum())
        return {
            "policy": -torch.minimum(ratio * advantage, clipped * advantage) @ share,
            "entropy": -(log_probs.exp() * log_probs) @ share[legal.rows],
            "approx_kl": (ratio - 1 - log_ratio).detach() @ share,
            "clip_fraction": (ratio != clipped).float() @ share,
        }

    def _update_average(self, kept: float) -> None:
        with torch.no_grad():
            for mean, weight in zip(
                self.average.parameters(), self.model.parameters(), strict=True
            ):
                mean.lerp_(weight, 1 - kept)

    def _tensor(self, array: Any) -> Tensor:
        return torch.from_numpy(array).to(self.device)

    def _minibatches(self, size: int, *orders: Any) -> Iterator[tuple[Any, ...]]:
        """Every rank takes the same number of steps, though their deals differ in length."""
        most = min(math.ceil(len(orders[0]) / size), *map(len, orders))
        steps = -int(self.ranks.largest([-most])[0])
        return zip(*(np.array_split(order, steps) for order in orders), strict=True)

    def _value_loss(self, samples: Samples, returns: Any, rows: Any) -> Tensor:
        values = self.model.critic(samples.critic_input[rows])
        return (values - self._tensor(returns[rows])).square().mean()

    def _descend(self, loss: Tensor, rate: float, **logged: Tensor) -> None:
        self.optimizer.zero_grad()
        loss.backward()
        gradients = [each.grad for each in self.model.parameters() if each.grad is not None]
        total = loss.detach().reshape(1).clone()
        self.ranks.average([total, *gradients])
        for network in (self.model.policy, self.model.critic):
            total += torch.nn.utils.clip_grad_norm_(
                network.parameters(), _LARGEST_GRADIENT, foreach=True
            )
        if not total.isfinite():
            raise Diverged("the loss is not finite")
        for group in self.optimizer.param_groups:
            group["lr"] = rate
        self.optimizer.step()
        self._steps += 1
        for name, value in logged.items():
            self._sums[name] += value.item()

    def _losses(self) -> dict[str, float]:
        means = {f"losses/{name}": total / self._steps for name, total in self._sums.items()}
        self._sums.clear()
        self._steps = 0
        return means
