"""One update: imitation during the warm start, and PPO after it."""

import collections
import copy
import math
from collections.abc import Iterator

import numpy as np
import torch
from torch import nn

from agents.neural.model import Model
from agents.neural.network import log_softmax
from agents.rule_based.players import HeuristicAgent
from agents.search.lookahead import places_from
from shengji_env import SEATS
from shengji_env.arrays import Actions, Floats, Masks, Observations, Rows, select

from ..config import Config
from ..ranks import Ranks
from .actors import Actors, heuristic_actions
from .optimizer import Optimizer
from .ppo import Picks, choose_picks, ppo_terms
from .returns import advantages_of, critic_values, estimate_values, lambda_returns
from .rollouts import Decisions, Positions, joined, play_deals
from .stopwatch import Stopwatch

# Samples of one deal share its result, so the warm start plays more deals and keeps less of each.
_WARM_START_DEALS = 3  # times those of PPO
_WARM_START_PICKS, _WARM_START_POSITIONS = 0.15, 0.5  # the shares kept
_WARM_START_MINIBATCH = 1 / 4  # of PPO's
_WARM_START_RATE = 3e-3
_WARM_START_NOISE = 0.5
_WARM_START_BOT_DEALS = 0.5  # the share in which the critic is told that bots have the seats

_RATE_DECAY, _ENTROPY_DECAY = 0.98, 0.9  # the shares gone by the end of the run
_CRITIC_LAMBDA = 0.6
_CRITIC_RATE, _CRITIC_MINIBATCH = 0.7, 3 / 8  # of the policy's
_POSITIONS_BEFORE_PLAY = 0.3  # the share kept: there are many, and much alike
_LEAST_VARIANCE = 1e-8


def switch_off_dropout(model: nn.Module) -> None:
    """It would spoil PPO's ratios. But cuDNN refuses gradients of a recurrent layer in eval mode."""
    model.eval()
    for layer in model.modules():
        if isinstance(layer, nn.RNNBase):
            layer.train().dropout = 0.0


class Learner:
    def __init__(self, config: Config, model: Model, ranks: Ranks) -> None:
        self.config, self.ranks, self.model = config, ranks, model.to(ranks.device)
        switch_off_dropout(model)
        model.policy.threads = ranks.threads
        model.critic.points_weight = config.points_weight
        self.average = copy.deepcopy(model)
        self.optimizers = {name: Optimizer(each, ranks) for name, each in model.named_children()}
        self._sums: dict[str, float] = collections.defaultdict(float)
        self._counts: dict[str, float] = collections.defaultdict(float)

    def imitate(self, random: np.random.Generator, watch: Stopwatch) -> dict[str, float]:
        """Fit the policy to the heuristic's scores, and the critic to the heuristic's results."""
        config, teacher = self.config, HeuristicAgent()
        lessons: list[tuple[Observations, Masks]] = []

        def move(decisions: Decisions) -> Actions:
            """With some noise, so that the pupil also sees what follows a slip."""
            seen, masks = decisions.step.observation, decisions.step.action_mask
            kept = random.random(len(masks)) < _WARM_START_PICKS
            lessons.append((seen[kept], masks[kept]))
            return heuristic_actions(seen, masks, _WARM_START_NOISE, random)

        deals = _WARM_START_DEALS * config.deals
        # The pupil will play as the teacher does, so the critic learns these results for both.
        bot_seats = (random.random((deals, 1)) < _WARM_START_BOT_DEALS).repeat(SEATS, 1)
        positions, _, rewards = play_deals(
            config, bot_seats, move, random, watch, self.ranks.threads
        )
        with watch("critic"):
            returns = rewards[positions.deal[:, None], places_from(positions.seat)]
            self._fit_critic(positions, returns, _WARM_START_POSITIONS, _WARM_START_RATE, random)
        with watch("learning"):
            seen, masks = map(np.concatenate, zip(*lessons, strict=True))
            size, order = _WARM_START_MINIBATCH * config.minibatch, random.permutation(len(seen))
            for rows in self._minibatches("policy", size, order, _WARM_START_RATE):
                logits, legal = self.model.policy(seen[rows], masks[rows])
                scores = teacher.score_actions(seen[rows], masks[rows])[legal.rows, legal.actions]
                targets = log_softmax(torch.from_numpy(scores).to(logits), legal).exp()
                loss = -targets @ log_softmax(logits, legal)
                self.optimizers["policy"].step(loss / len(rows), _WARM_START_RATE)
                self._log(len(rows), imitation=loss)
        self._finish_update(0.0)
        return self._losses() | {"deals": deals}

    def improve(
        self, random: np.random.Generator, watch: Stopwatch, progress: float
    ) -> dict[str, float]:
        """Play a batch of deals, and make one pass of PPO over them."""
        config = self.config
        rate = config.learning_rate * (1 - _RATE_DECAY * progress)
        bonus = config.entropy * (1 - _ENTROPY_DECAY * progress)
        actors = Actors(self.model.policy, config.deals, config.mixed_share, random)
        kept: list[Picks] = []

        def move(decisions: Decisions) -> Actions:
            actions, choices = actors.move(decisions.deals, decisions.step)
            if choices:
                kept.append(choose_picks(decisions, choices, random))
            return actions

        rollout = play_deals(config, actors.bot_seats, move, random, watch, self.ranks.threads)
        with watch("critic"):
            positions = rollout.positions
            values = estimate_values(self.average.critic, positions)  # the steadier judge
            returns = lambda_returns(rollout, values, _CRITIC_LAMBDA)
            self._fit_critic(positions, returns, 1.0, _CRITIC_RATE * rate, random)
        with watch("learning"):
            if kept:
                picks = joined(kept)
                lambdas = config.gae_lambda, config.follow_lambda
                advantages = advantages_of(picks, rollout, values, *lambdas)
            order = random.permutation(sum(len(each.seat) for each in kept))
            for rows in self._minibatches("policy", config.minibatch, order, rate):
                some = select(picks, rows)
                terms = ppo_terms(self.model.policy, some, advantages[rows], config.clip)
                loss = terms["policy"] - bonus * terms["entropy"]
                self.optimizers["policy"].step(loss / config.minibatch, rate)
                self._log(float(some.weight.sum()), **terms)
            self._finish_update(config.averaging)
        outcomes = rollout.rewards[positions.deal, positions.seat]
        explained = 1 - (outcomes - values[:, 0]).var() / (outcomes.var() + _LEAST_VARIANCE)
        return self._losses() | {
            "losses/explained_variance": float(explained),
            "schedule/learning_rate": rate,
            "schedule/entropy_bonus": bonus,
            "deals": config.deals,
        }

    def _fit_critic(
        self,
        positions: Positions,
        returns: Floats,
        share: float,
        rate: float,
        random: np.random.Generator,
    ) -> None:
        chances = share * np.where(positions.in_play, 1, _POSITIONS_BEFORE_PLAY)
        order = random.permutation(np.flatnonzero(random.random(len(chances)) < chances))
        size = _CRITIC_MINIBATCH * self.config.minibatch
        for rows in self._minibatches("critic", size, order, rate):
            values = critic_values(self.model.critic, select(positions, rows))
            loss = (values - torch.from_numpy(returns[rows]).to(values)).square().sum() / SEATS
            self.optimizers["critic"].step(loss / len(rows), rate)
            self._log(len(rows), value=loss)

    def _minibatches(self, network: str, size: float, order: Rows, rate: float) -> Iterator[Rows]:
        """None is empty. Yet every rank takes as many steps, though their deals differ in length."""
        needed = math.ceil(len(order) / max(1, size))
        for rows in np.array_split(order, int(self.ranks.largest([max(1, needed)])[0])):
            if len(rows):
                yield rows
            else:
                self.optimizers[network].step(None, rate)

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
