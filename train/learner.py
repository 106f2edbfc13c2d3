"""One update: imitation during the warm start, and PPO after it."""

import collections
import copy
import math
from typing import Any

import numpy as np
import torch

from agents.neural.model import Model
from agents.neural.network import log_softmax
from agents.rule_based.players import HeuristicAgent
from agents.search.lookahead import places_from
from shengji_env import SEATS, block
from shengji_env.arrays import select

from .config import Config
from .descent import Descent
from .players import Players, heuristic_actions
from .ppo import Picks, choose_picks, ppo_terms
from .ranks import Ranks
from .returns import critic_values, estimate_values, lambda_returns
from .rollouts import Movers, Rests, Rollout, joined, play_deals
from .stopwatch import Stopwatch

# Samples of one deal share its result, so the warm start plays more deals and keeps less of each.
_WARM_START_DEALS, _WARM_START_PICKS, _WARM_START_RESTS = 3, 0.15, 0.5
_WARM_START_RATE, _WARM_START_NOISE = 3e-3, 0.5
_CRITIC_LAMBDA, _CRITIC_RATE, _CRITIC_MINIBATCH = 0.6, 0.7, 3 / 8  # the last two, of the policy's
_RESTS_BEFORE_PLAY = 0.3  # the share kept: there are many, and much alike


class Learner:
    def __init__(self, config: Config, model: Model, ranks: Ranks) -> None:
        self.config, self.ranks, self.device = config, ranks, ranks.device
        self.model = model.to(self.device).eval()  # never train(): dropout would spoil PPO's ratios
        self.model.policy.threads = ranks.threads
        self.model.critic.points_weight = config.points_weight
        self.average = copy.deepcopy(self.model)
        self.descents = {name: Descent(each, ranks) for name, each in model.named_children()}
        self._sums: dict[str, float] = collections.defaultdict(float)
        self._counts: dict[str, float] = collections.defaultdict(float)

    def imitate(self, random: np.random.Generator, watch: Stopwatch) -> dict[str, float]:
        """Fit the policy to the heuristic's scores, and the critic to the heuristic's results."""
        config, teacher = self.config, HeuristicAgent()
        lessons: list[tuple[Any, Any]] = []

        def move(movers: Movers) -> Any:
            """With some noise, so that the pupil also sees what follows a slip."""
            seen, masks = movers.step.observation, movers.step.action_mask
            kept = random.random(len(masks)) < _WARM_START_PICKS
            lessons.append((seen[kept], masks[kept]))
            return heuristic_actions(seen, masks, _WARM_START_NOISE, random)

        deals = _WARM_START_DEALS * config.deals
        # The pupil will play as the teacher does, so the critic learns these results for both.
        outsiders = (random.random((deals, 1)) < 0.5).repeat(SEATS, 1)
        rests, _, rewards = play_deals(config, outsiders, move, random, watch, self.ranks.threads)
        with watch("critic"):
            returns = rewards[rests.deal[:, None], places_from(rests.seat)]
            self._fit_critic(rests, returns, _WARM_START_RESTS, _WARM_START_RATE, random)
        with watch("learning"):
            seen, masks = map(np.concatenate, zip(*lessons, strict=True))
            for rows in self._minibatches(config.minibatch / 4, random.permutation(len(seen))):
                logits, legal = self.model.policy(seen[rows], masks[rows])
                scores = teacher.score_actions(seen[rows], masks[rows])[legal.rows, legal.actions]
                targets = log_softmax(torch.from_numpy(scores).to(logits), legal).exp()
                loss = -targets @ log_softmax(logits, legal)
                self.descents["policy"].step(loss / max(1, len(rows)), _WARM_START_RATE)
                self._log(len(rows), imitation=loss)
        self._finish_update(0.0)
        return self._losses() | {"deals": deals}

    def improve(
        self, random: np.random.Generator, watch: Stopwatch, progress: float
    ) -> dict[str, float]:
        """Play a batch of deals, and make one pass of PPO over them."""
        config = self.config
        rate = config.learning_rate * (1 - 0.98 * progress)
        bonus = config.entropy * (1 - 0.9 * progress)
        players = Players(self.model.policy, config.deals, config.mixed_share, random)
        kept: list[Picks] = []

        def move(movers: Movers) -> Any:
            actions, choices = players.move(movers.deals, movers.step)
            kept.append(choose_picks(movers, choices, random))
            return actions

        rollout = play_deals(config, players.outsiders, move, random, watch, self.ranks.threads)
        with watch("critic"):
            rests, picks = rollout.rests, joined(kept)
            values = estimate_values(self.average.critic, rests)  # the steadier judge
            advantages = self._advantages(rollout, values, picks)
            returns = lambda_returns(rollout, values, _CRITIC_LAMBDA)
            self._fit_critic(rests, returns, 1.0, _CRITIC_RATE * rate, random)
        with watch("learning"):
            for rows in self._minibatches(config.minibatch, random.permutation(len(advantages))):
                some = select(picks, rows)
                terms = ppo_terms(self.model.policy, some, advantages[rows], config.clip)
                loss = terms["policy"] - bonus * terms["entropy"]
                self.descents["policy"].step(loss / config.minibatch, rate)
                self._log(float(some.weight.sum()), **terms)
            self._finish_update(config.averaging)
        outcomes = rollout.rewards[rests.deal, rests.seat]
        explained = 1 - (outcomes - values[:, 0]).var() / (outcomes.var() + 1e-8)
        return self._losses() | {
            "losses/explained_variance": float(explained),
            "schedule/learning_rate": rate,
            "schedule/entropy_bonus": bonus,
            "deals": config.deals,
        }

    def _advantages(self, rollout: Rollout, values: Any, picks: Picks) -> Any:
        """Each pick's return, less the value of the rest before it."""
        where = picks.rest, (picks.seat - rollout.rests.seat[picks.rest]) % SEATS
        near, far = (
            lambda_returns(rollout, values, trace)[where]
            for trace in (self.config.follow_lambda, self.config.gae_lambda)
        )
        return np.where(block(picks.observation, "winner").any(1), near, far) - values[where]

    def _fit_critic(
        self, rests: Rests, returns: Any, share: float, rate: float, random: np.random.Generator
    ) -> None:
        chances = share * np.where(rests.in_play, 1, _RESTS_BEFORE_PLAY)
        order = random.permutation(np.flatnonzero(random.random(len(chances)) < chances))
        for rows in self._minibatches(_CRITIC_MINIBATCH * self.config.minibatch, order):
            values = critic_values(self.model.critic, select(rests, rows))
            loss = (values - torch.from_numpy(returns[rows]).to(values)).square().sum() / SEATS
            self.descents["critic"].step(loss / max(1, len(rows)), rate)
            self._log(len(rows), value=loss)

    def _minibatches(self, size: float, order: Any) -> list[Any]:
        """Every rank takes the same number of steps, though their deals differ in length."""
        needed = math.ceil(len(order) / max(1, size))
        return np.array_split(order, int(self.ranks.largest([max(1, needed)])[0]))

    def _finish_update(self, kept: float) -> None:
        with torch.no_grad():
            weights = list(self.model.parameters())
            self.ranks.average(weights)  # unlike machines would drift apart by rounding
            for mean, weight in zip(self.average.parameters(), weights, strict=True):
                mean.lerp_(weight, 1 - kept)

    def _log(self, samples: float, **sums: torch.Tensor) -> None:
        for name, total in sums.items():
            self._sums[name] += total.item()
            self._counts[name] += samples

    def _losses(self) -> dict[str, float]:
        sums, counts = self._sums, self._counts
        means = {f"losses/{name}": sums[name] / counts[name] for name in sums if counts[name]}
        sums.clear()
        counts.clear()
        return means
