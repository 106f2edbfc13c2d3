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
from agents.neural.user_networks import UserPolicy
from agents.registry import Recipe, resolve
from agents.search.lookahead import places_from
from shengji_env import SEATS
from shengji_env.arrays import Floats, Integers, Records, Rewards, Rows, select

from ..config import Config
from ..ranks import Ranks
from .forks import Comparisons
from .gathering import Experience, Gatherer
from .imitation import Teaching, imitation_loss
from .minibatches import Minibatch, planned
from .opponents import players_named
from .optimizer import Optimizer
from .ppo import Objective
from .returns import CriticInputs, advantages_of, final_values, lambda_returns
from .rollouts import Positions, Rollout, joined
from .samples import Described, Samples, Scorer, scorer_for
from .stopwatch import Stopwatch
from .tether import Tether

# Samples of one deal share its result, so the warm start plays more deals and keeps less of each.
_WARM_START_DEALS = 3  # times those of PPO
_WARM_START_MINIBATCH = 1 / 4  # of PPO's
_WARM_START_RATE = 3e-3

_RATE_DECAY, _ENTROPY_DECAY = 0.98, 0.9  # the shares gone by the end of the run
_CRITIC_LAMBDA = 0.6
_CRITIC_RATE, _CRITIC_MINIBATCH = 0.7, 3 / 8  # of the policy's
_AVERAGE_START = 2  # the average follows about the last third of the updates, until it is full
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
        self.gatherer = Gatherer(config, model, self.average, ranks)
        self._logged: dict[str, list[Tensor]] = collections.defaultdict(list)
        self._counts: dict[str, float] = collections.defaultdict(float)

    @functools.cached_property
    def _teacher(self) -> Recipe:
        return resolve(self.config.teacher)

    def imitate(self, random: np.random.Generator, watch: Stopwatch) -> dict[str, float]:
        """Fit the policy to the teacher's picks, and the critic to the teacher's results."""
        config, policy, rate = self.config, self.model.policy, _WARM_START_RATE
        deals, device = _WARM_START_DEALS * config.deals, self.ranks.device
        with players_named([config.teacher]):
            teaching = Teaching(self._teacher, policy, deals, random)
            rollout = self.gatherer.rollouts.play(teaching.company, random, watch)
        with watch("critic"):
            positions, finals = rollout.positions, final_values(self.average, rollout)
            returns = finals[positions.deal[:, None], places_from(positions.seat)]
            self._fit_critic(CriticInputs(positions, device), positions, returns, rate, random)
        with watch("learning"):
            options = np.empty(0, np.int64)
            if teaching.samples:
                samples = joined(teaching.samples)
                legal, scorer = samples.mask != 0, scorer_for(policy, samples, device)
                taught = torch.as_tensor(np.concatenate(teaching.scores)[legal], device=device)
                options = legal.sum(1)
            size, order = _WARM_START_MINIBATCH * config.minibatch, random.permutation(len(options))
            for minibatch in self._minibatches("policy", size, order, options, rate):
                logits, predictions = scorer(policy, minibatch)
                wanted = taught.index_select(0, minibatch.entries)
                loss = imitation_loss(policy, logits, wanted, minibatch)
                own = self._own_losses(predictions, samples, minibatch, rollout)
                self.optimizers["policy"].step(sum(own, loss / len(minibatch.rows)), rate)
                self._log(len(minibatch.rows), imitation=loss)
            self._finish_update(0.0)
        return self._losses() | {"deals": deals}

    def improve(
        self, random: np.random.Generator, watch: Stopwatch, update: int, progress: float
    ) -> dict[str, float]:
        """Play a batch of deals, and make one pass of PPO over them."""
        config, device = self.config, self.ranks.device
        rate = config.learning_rate * (1 - _RATE_DECAY * progress)
        bonus = config.entropy * (1 - _ENTROPY_DECAY * progress)
        experience = self.gatherer.gather(random, watch, update)
        rollout, picks, seen = experience.rollout, experience.picks, experience.seen
        with watch("critic"):
            positions, judge = rollout.positions, self.average  # the steadier one
            inputs = CriticInputs(positions, device)
            values, finals = inputs.estimates(judge.critic), final_values(judge, rollout)
            returns = lambda_returns(rollout, values, finals, _CRITIC_LAMBDA)
            self._fit_critic(inputs, positions, returns, _CRITIC_RATE * rate, random)
        with watch("learning"):
            if seen:
                advantages = self._advantages(picks, rollout, values, finals)
                objective = Objective(picks, advantages, config.clip, device)
                scorer = scorer_for(self.model.policy, seen, device)
                more_losses = self._forks_losses(experience, scorer)
            size, order = config.minibatch, random.permutation(len(picks))
            for minibatch in self._minibatches("policy", size, order, picks["options"], rate):
                logits, predictions = scorer(self.model.policy, minibatch)
                terms = objective.terms(logits, minibatch)
                more = (each.loss(logits, minibatch) for each in more_losses)
                loss = sum(more, terms["policy"] - bonus * terms["entropy"]) / size
                own = self._own_losses(predictions, seen, minibatch, rollout)
                self.optimizers["policy"].step(sum(own, loss), rate)
                self._log(float(picks["weight"][minibatch.rows].sum()), **terms)
            # Without the cap, a short run would save mostly the weights that it began with.
            done = max(0, update - config.warm_start)
            self._finish_update(min(config.averaging, done / (done + _AVERAGE_START)))
        outcomes = finals[positions.deal, positions.seat]
        explained = 1 - (outcomes - values[:, 0]).var() / (outcomes.var() + _LEAST_VARIANCE)
        own_rewards = rollout.rewards[~experience.bot_seats]
        return self._losses() | {
            "losses/explained_variance": float(explained),
            "training/reward": float(own_rewards.sum()) / max(1, len(own_rewards)),
            "schedule/learning_rate": rate,
            "schedule/entropy_bonus": bonus,
            "deals": config.deals,
        }

    def _forks_losses(self, experience: Experience, scorer: Scorer) -> list[Comparisons | Tether]:
        if (forks := experience.forks) is None:
            return []
        picks, device = experience.picks, self.ranks.device
        held = ~experience.rollout.positions.in_play[picks["position"]] & (picks["weight"] > 0)
        return [
            Comparisons(forks, int(picks["options"].sum()), device),
            Tether(self.average.policy, scorer, picks, held, device),
        ]

    def _advantages(
        self, picks: Records, rollout: Rollout, values: Floats, finals: Rewards
    ) -> Floats:
        lambdas = self.config.gae_lambda, self.config.follow_lambda
        advantages = advantages_of(picks, rollout, values, finals, *lambdas)
        if self.config.reward != "levels" and len(picks):
            advantages *= _USUAL_ADVANTAGE / np.sqrt(np.square(advantages).mean() + _LEAST_VARIANCE)
        return advantages

    def _own_losses(
        self,
        predictions: object,
        seen: Samples | Described | None,
        minibatch: Minibatch,
        rollout: Rollout,
    ) -> list[Tensor]:
        """Those of a user's network."""
        policy, count = self.model.policy, len(minibatch.rows)
        if not (
            isinstance(policy, UserPolicy) and policy.wants_labels and isinstance(seen, Samples)
        ):
            return []
        own = policy.own_losses(predictions, select(seen, minibatch.rows).labels(rollout))
        if taken := own.keys() & _BUILT_IN_LOSSES:
            raise ValueError(f"the trainer has a loss called {min(taken)!r}: rename yours")
        self._log(count, **{name: count * mean for name, mean in own.items()})
        return list(own.values())

    def _fit_critic(
        self,
        inputs: CriticInputs,
        positions: Positions,
        returns: Floats,
        rate: float,
        random: np.random.Generator,
    ) -> None:
        order = random.permutation(np.flatnonzero(positions.fitted))
        size, no_options = _CRITIC_MINIBATCH * self.config.minibatch, np.zeros_like(positions.seat)
        targets = torch.as_tensor(returns, device=self.ranks.device)
        for rows, on_device, *_ in self._minibatches("critic", size, order, no_options, rate):
            values = inputs.values(self.model.critic, rows, on_device)
            loss = (values - targets.index_select(0, on_device)).square().sum() / SEATS
            self.optimizers["critic"].step(loss / len(rows), rate)
            self._log(len(rows), value=loss)

    def _minibatches(
        self, network: str, size: float, order: Rows, options: Integers, rate: float
    ) -> Iterator[Minibatch]:
        """None is empty. Yet every rank takes as many steps, though their deals differ in length."""
        needed = math.ceil(len(order) / max(1, size))
        parts = np.array_split(order, int(self.ranks.largest([max(1, needed)])[0]))
        for minibatch in planned(parts, options, self.ranks.device):
            if len(minibatch.rows):
                yield minibatch
            else:
                self.optimizers[network].step(None, rate)

    def _finish_update(self, kept: float) -> None:
        for optimizer in self.optimizers.values():
            optimizer.check()
        with torch.no_grad():
            weights = list(self.model.parameters())
            self.ranks.average(weights)  # unlike machines would drift apart by rounding
            for mean, weight in zip(self.average.parameters(), weights, strict=True):
                mean.lerp_(weight, 1 - kept)

    def _log(self, samples: float, /, **sums: Tensor) -> None:
        """They stay on the device until the update ends."""
        for name, total in sums.items():
            self._logged[name].append(total.detach())
            self._counts[name] += samples

    def _losses(self) -> dict[str, float]:
        means = {
            f"losses/{name}": torch.stack(sums).sum().item() / (self._counts[name] or 1)
            for name, sums in self._logged.items()
        }
        self._logged.clear()
        self._counts.clear()
        return means
