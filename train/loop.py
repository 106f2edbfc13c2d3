"""One update, from top to bottom: collect, estimate, learn, and log."""

import copy
import math

import numpy as np
import torch
from torch import Tensor, nn

from agents.actor import Rests
from agents.networks.inputs import CriticInputs
from agents.neural.running import as_tensors
from agents.neural.trainable import Model, network_of
from agents.neural.user_networks import UserPolicy
from shengji_env.arrays import Floats
from shengji_env.game.notation import PHASE_NAMES

from . import tuning
from .collecting.collector import Collector
from .collecting.estimates import estimate
from .collecting.experience import Experience, Minibatch
from .config import Config
from .losses import IMITATION, Term, terms_for
from .losses.ppo import entropy_weight
from .optimizing.descent import Descent
from .optimizing.logbook import Logbook
from .optimizing.ranks import Ranks

_BURY_AND_CALL = [*map(PHASE_NAMES.index, ("bury", "call"))]
_OWN_NAMES = {"imitation", "objective", "forks", "kl_penalty", "value", "explained_variance"}


class Trainer:
    """`ema_model` is the running average of the weights: the steadier one, and the one saved."""

    def __init__(self, config: Config, model: Model, ranks: Ranks) -> None:
        self.config, self.ranks, self.model = config, ranks, model.to(ranks.device)
        switch_off_dropout(model)
        self.ema_model = copy.deepcopy(model).to(ranks.device)  # `to` packs a GRU for cuDNN
        self.ema_model.header = model.header
        self.descents = {
            name: Descent(network, config.optimizer, ranks)
            for name, network in model.named_children()
        }
        self.collector = Collector(config, model, self.ema_model, ranks)
        self._terms = terms_for(config)

    def update(self, number: int, progress: float) -> dict[str, float]:
        """Make an update, with that share of the run done, and return its figures."""
        config, log, imitates = self.config, Logbook(), number < self.config.warm_start
        random = np.random.default_rng([config.seed, self.ranks.rank, number])
        critic = network_of(self.ema_model.critic)
        terms, size = IMITATION if imitates else self._terms, config.minibatch / self.ranks.size
        size *= tuning.WARM_START_MINIBATCH if imitates else 1
        rate = config.learning_rate * (1 - tuning.RATE_DECAY * config.decayed(progress))
        critic_rate = tuning.CRITIC_RATE * rate

        with log.timing("acting"):
            if imitates:
                rollout = self.collector.watch_teacher(number, random, critic, progress)
            else:
                thins = getattr(terms[0].loss, "thins", False)
                rollout = self.collector.play(number, random, critic, thins, progress)

        with log.timing("critic"):
            picks, rests = rollout.samples.picks, rollout.rests
            judge, threads = None if imitates else critic, self.ranks.threads
            estimates = estimate(picks, rests, rollout.finals, judge, config, threads)
            share = tuning.WARM_START_RESTS if imitates else 1.0
            self._fit_critic(rests, estimates.critic_targets, share, critic_rate, random, log)

        with log.timing("learning"):
            experience = Experience(
                rollout, estimates, self.model, self.ema_model, random, progress
            )
            for _ in range(1 if imitates else config.epochs):
                steps = self._steps_for(len(experience), size)
                batches = experience.minibatches(size, steps)
                for _ in range(steps):
                    batch = next(batches, None)
                    loss = self._policy_loss(batch, terms, size, log) if batch else None
                    self.descents["policy"].step(loss, rate)
            self._average(max(0, number - config.warm_start))

        figures = log.figures(config.deals * (tuning.WARM_START_DEALS if imitates else 1))
        figures["schedule/learning_rate"] = rate
        if not imitates:
            own_rewards = rollout.rewards[~rollout.bot_seats & rollout.ends.seated]
            figures["training/reward"] = float(own_rewards.sum()) / max(1, len(own_rewards))
            figures["losses/explained_variance"] = estimates.explained_variance
            if not config.objective:
                figures["schedule/entropy_bonus"] = entropy_weight(config, progress)
        return figures

    def _policy_loss(
        self, batch: Minibatch, terms: list[Term], size: float, log: Logbook
    ) -> Tensor:
        totals = {term.name: term.total(batch) for term in terms}
        for term in terms:
            log.add(term.name, totals[term.name], getattr(batch, term.weighted_by).sum())
        policy, own = self.model.policy, {}
        if isinstance(policy, UserPolicy) and policy.wants_labels:
            own = policy.own_losses(batch.predictions, batch.labels)
        if taken := own.keys() & batch.logged or {*own, *batch.logged} & _OWN_NAMES:
            raise ValueError(f"the trainer has a loss called {min(taken)!r}: rename yours")
        for name, mean in own.items():
            log.add(name, mean, torch.ones_like(mean))
        for name, values in batch.logged.items():
            log.add(name, values @ batch.weight, batch.weight.sum())
        return sum(own.values(), torch.stack([*totals.values()]).sum() / size)

    def _fit_critic(
        self,
        rests: Rests,
        targets: Floats,
        share: float,
        rate: float,
        random: np.random.Generator,
        log: Logbook,
    ) -> None:
        """Regress on that share of the rests. The actor has thinned those before bids already."""
        is_early = np.isin(rests.records["phase"], _BURY_AND_CALL)
        chances = share * np.where(is_early, tuning.FITTED_BEFORE_PLAY, 1)
        order = random.permutation(np.flatnonzero(random.random(len(chances)) < chances))
        device, size = self.ranks.device, tuning.CRITIC_MINIBATCH * self.config.minibatch
        size /= self.ranks.size
        inputs = as_tensors(rests.inputs, device)
        wanted = torch.as_tensor(targets, dtype=torch.float32, device=device)
        steps = self._steps_for(len(order), size)
        for rows in torch.as_tensor(order, device=device).tensor_split(steps):
            loss = None
            if len(rows):
                some = (each if each is None else each.index_select(0, rows) for each in inputs)
                values, _ = self.model.critic(CriticInputs._make(some))
                loss = nn.functional.mse_loss(values, wanted.index_select(0, rows))
                log.add("value", loss, torch.ones_like(loss))
            self.descents["critic"].step(loss, rate)

    def _steps_for(self, samples: int, size: float) -> int:
        """Every rank takes as many steps, though their deals differ in length."""
        return int(self.ranks.largest([max(1, math.ceil(samples / max(1, size)))])[0])

    @torch.no_grad()
    def _average(self, updates: int) -> None:
        """Move the average on, after that many updates past the warm start."""
        config, header = self.config, self.model.header
        for descent in self.descents.values():
            descent.check()
        self.ranks.average(weights := [*self.model.parameters()])  # machines round differently
        kept = min(tuning.MOST_KEPT, updates / (updates + tuning.AVERAGE_START))
        for mean, weight in zip(self.ema_model.parameters(), weights, strict=True):
            mean.lerp_(weight, 1 - kept)
        for copied, buffer in zip(self.ema_model.buffers(), self.model.buffers(), strict=True):
            copied.copy_(buffer)
        header.points_weight = config.points_weight  # only now has the critic learned of these
        is_whole_deal = config.episode == "deal" and not (config.endgame or config.starts)
        header.values_deals = is_whole_deal and config.has_games_reward


def switch_off_dropout(model: nn.Module) -> None:
    """It would spoil PPO's ratios. But cuDNN refuses gradients of a recurrent layer in eval mode."""
    model.eval()
    for layer in model.modules():
        if isinstance(layer, nn.RNNBase):
            layer.train().dropout = 0.0
