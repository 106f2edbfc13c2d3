"""One update: imitation during the warm start, and PPO after it."""

import collections
import copy
import functools
import math
from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor, nn

from agents.neural.model import Model
from agents.neural.network import Scored
from agents.neural.user_networks import UserPolicy
from agents.registry import Recipe, resolve
from agents.search.lookahead import places_from
from shengji_env import SEATS
from shengji_env.arrays import Floats, Rewards, Rows, select

from ..config import Config
from ..ranks import Ranks
from .imitation import Teaching, imitation_loss
from .matches import Matches
from .opponents import Opponents, players_named, seat_draws
from .optimizer import Optimizer
from .ppo import Exploring, ppo_terms
from .returns import advantages_of, critic_values, estimate_values, final_values, lambda_returns
from .rollouts import Positions, Rollout, Rollouts, joined
from .samples import Samples
from .stopwatch import Stopwatch

# Samples of one deal share its result, so the warm start plays more deals and keeps less of each.
_WARM_START_DEALS = 3  # times those of PPO
_WARM_START_POSITIONS = 0.5  # the share kept
_WARM_START_MINIBATCH = 1 / 4  # of PPO's
_WARM_START_RATE = 3e-3

_RATE_DECAY, _ENTROPY_DECAY = 0.98, 0.9  # the shares gone by the end of the run
_CRITIC_LAMBDA = 0.6
_CRITIC_RATE, _CRITIC_MINIBATCH = 0.7, 3 / 8  # of the policy's
_POSITIONS_BEFORE_PLAY = 0.3  # the share kept: there are many, and much alike
_LEAST_VARIANCE = 1e-8
# Their root mean square under the game's own reward, which the entropy bonus is tuned for.
_USUAL_ADVANTAGE = 0.6
_BUILT_IN_LOSSES = {"imitation", "value", "explained_variance"}
_BUILT_IN_LOSSES |= {"policy", "entropy", "approx_kl", "clip_fraction"}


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
        model.critic.shape["points_weight"] = config.points_weight
        model.values_deals = (config.reward, config.episode, config.endgame) == (
            "levels",
            "deal",
            0,
        )
        self.average = copy.deepcopy(model)
        self.optimizers = {name: Optimizer(each, ranks) for name, each in model.named_children()}
        self.opponents = Opponents(config, self.average)
        plays_matches = config.episode == "match"
        self.matches = Matches(config.deals, config.house_rules, ranks) if plays_matches else None
        self._rollouts = Rollouts(config, model, ranks.threads, self.matches)
        self._sums: dict[str, float] = collections.defaultdict(float)
        self._counts: dict[str, float] = collections.defaultdict(float)

    @functools.cached_property
    def _teacher(self) -> Recipe:
        return resolve(self.config.teacher)

    def imitate(self, random: np.random.Generator, watch: Stopwatch) -> dict[str, float]:
        """Fit the policy to the teacher's picks, and the critic to the teacher's results."""
        config, policy, rate = self.config, self.model.policy, _WARM_START_RATE
        deals = _WARM_START_DEALS * config.deals
        with players_named([config.teacher]):
            teaching = Teaching(self._teacher, policy, deals, random)
            rollout = self._rollouts.play(teaching.company, random, watch)
        with watch("critic"):
            positions, finals = rollout.positions, final_values(self.average, rollout)
            returns = finals[positions.deal[:, None], places_from(positions.seat)]
            self._fit_critic(positions, returns, _WARM_START_POSITIONS, rate, random)
        with watch("learning"):
            if teaching.samples:
                samples, lessons = joined(teaching.samples), joined(teaching.lessons)
            size = _WARM_START_MINIBATCH * config.minibatch
            order = random.permutation(sum(len(each.seat) for each in teaching.samples))
            for rows in self._minibatches("policy", size, order, rate):
                some = select(samples, rows)
                scored = some.scored_by(policy)
                loss = imitation_loss(scored, lessons.scores[rows])
                self._step_policy(loss / len(rows), scored, some, rollout, rate)
                self._log(len(rows), imitation=loss)
            self._finish_update(0.0)
        return self._losses() | {"deals": deals}

    def improve(
        self, random: np.random.Generator, watch: Stopwatch, update: int, progress: float
    ) -> dict[str, float]:
        """Play a batch of deals, and make one pass of PPO over them."""
        config, policy = self.config, self.model.policy
        rate = config.learning_rate * (1 - _RATE_DECAY * progress)
        bonus = config.entropy * (1 - _ENTROPY_DECAY * progress)
        draws = seat_draws(config.deals, random)
        draws = self.matches.seat_draws(draws) if self.matches else draws
        with players_named(config.opponents):
            exploring = Exploring(policy, self.opponents.lineup(draws, update, random), random)
            rollout = self._rollouts.play(exploring.company, random, watch)
        with watch("critic"):
            positions, judge = rollout.positions, self.average  # the steadier one
            values, finals = estimate_values(judge.critic, positions), final_values(judge, rollout)
            returns = lambda_returns(rollout, values, finals, _CRITIC_LAMBDA)
            self._fit_critic(positions, returns, 1.0, _CRITIC_RATE * rate, random)
        with watch("learning"):
            if exploring.samples:
                samples, picks = joined(exploring.samples), joined(exploring.picks)
                advantages = self._advantages(samples, picks.position, rollout, values, finals)
            order = random.permutation(sum(len(each.seat) for each in exploring.samples))
            for rows in self._minibatches("policy", config.minibatch, order, rate):
                some, picked = select(samples, rows), select(picks, rows)
                scored = some.scored_by(policy, picked.plausible)
                terms = ppo_terms(scored, picked, advantages[rows], config.clip)
                loss = terms["policy"] - bonus * terms["entropy"]
                self._step_policy(loss / config.minibatch, scored, some, rollout, rate)
                self._log(float(picked.weight.sum()), **terms)
            self._finish_update(config.averaging)
        outcomes = finals[positions.deal, positions.seat]
        explained = 1 - (outcomes - values[:, 0]).var() / (outcomes.var() + _LEAST_VARIANCE)
        own_rewards = rollout.rewards[~exploring.company.bot_seats]
        return self._losses() | {
            "losses/explained_variance": float(explained),
            "training/reward": float(own_rewards.sum()) / max(1, len(own_rewards)),
            "schedule/learning_rate": rate,
            "schedule/entropy_bonus": bonus,
            "deals": config.deals,
        }

    def _advantages(
        self, samples: Samples, before: Rows, rollout: Rollout, values: Floats, finals: Rewards
    ) -> Floats:
        lambdas = self.config.gae_lambda, self.config.follow_lambda
        advantages = advantages_of(samples, before, rollout, values, finals, *lambdas)
        if self.config.reward != "levels":
            advantages *= _USUAL_ADVANTAGE / np.sqrt(np.square(advantages).mean() + _LEAST_VARIANCE)
        return advantages

    def _step_policy(
        self, loss: Tensor, scored: Scored, samples: Samples, rollout: Rollout, rate: float
    ) -> None:
        policy, count = self.model.policy, len(samples.seat)
        if isinstance(policy, UserPolicy) and policy.wants_labels:
            own = policy.own_losses(scored.predictions, samples.labels(rollout))
            if taken := own.keys() & _BUILT_IN_LOSSES:
                raise ValueError(f"the trainer has a loss called {min(taken)!r}: rename yours")
            loss = sum(own.values(), loss)
            self._log(count, **{name: count * mean for name, mean in own.items()})
        self.optimizers["policy"].step(loss, rate)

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

    def _log(self, samples: float, /, **sums: Tensor) -> None:
        for name, total in sums.items():
            self._sums[name] += total.item()
            self._counts[name] += samples

    def _losses(self) -> dict[str, float]:
        sums, counts = self._sums, self._counts
        means = {f"losses/{name}": sums[name] / counts[name] for name in sums if counts[name]}
        sums.clear()
        counts.clear()
        return means
