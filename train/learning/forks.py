"""Forks: a few picks of one decision, each played on in its own copy of the deal.

The copies have the same cards, so their luck cancels, where PPO must average it away.
"""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from agents.evaluator.networks import CompiledPolicy
from agents.neural.model import Model
from agents.search.lookahead import places_from
from shengji_env import SEATS, Positions
from shengji_env.arrays import Flags, Floats, Integers, Records, select
from shengji_env.features import DEAL_FEATURES, SEAT_FEATURES, CriticFeatures
from shengji_env.features.layout import DEAL, SEAT

from ..config import Config
from .kernels.forks import MOST_OPTIONS, SOFTENING, play_to_rest
from .minibatches import Minibatch
from .rewards import Outcome, rewards_for
from .rollouts import joined
from .samples import Described

# On a CPU their features stay in the cache. For a GPU, each call holds up the other threads.
_FORKS_AT_ONCE = {"cpu": 256, "cuda": 2048}
_TRACE = 0.6  # λ: the share of a value that is left to the tricks after it
# Beside a pick of PPO. Each kind then adds about as much noise to a gradient.
_FOLLOW_WEIGHT, _LEAD_WEIGHT = 24.0, 8.0
# The entropy bonus grows with what is at stake, so the policy stays in doubt where it could be badly wrong.
_LEAST_BONUS, _BONUS_PER_STAKE = 0.003, 0.15


class Forks(NamedTuple):
    plans: Records
    states: Records
    bot_seats: Flags  # [N, 6]
    values: Floats  # [N, MOST_OPTIONS], for the seat that picks; NaN in unused places

    @property
    def is_option(self) -> Flags:
        return np.arange(MOST_OPTIONS) < self.plans["options"][:, None]

    def after(self, picks: Records, seen: Described) -> tuple[Records, Described]:
        """PPO's samples, and then these, to which PPO gives no weight."""
        more = np.zeros(len(self.plans), picks.dtype)
        more["options"] = self.plans["options"]
        described = Described(self.plans["situation"], self.plans["described"][self.is_option])
        return np.concatenate([picks, more]), joined([seen, described])


class Valuer:
    """The policy and the heuristic play on, and the judge's critic values what is left."""

    def __init__(self, policy: CompiledPolicy, judge: Model, config: Config) -> None:
        self._policy, self._judge, self._config = policy, judge, config
        self.share = config.forks
        self._at_once = _FORKS_AT_ONCE[next(judge.parameters()).device.type]

    def fill_in(self, forks: Forks) -> None:
        """Their values."""
        for start in range(0, len(forks.plans), self._at_once):
            some = select(forks, slice(start, start + self._at_once))
            some.values[some.is_option] = self._played_on(some)

    def _played_on(self, forks: Forks) -> Floats:
        owners, options = forks.is_option.nonzero()
        copies = Positions(forks.states).take(owners)
        movers, sizes, tricks = copies.seats, copies.hand_sizes, forks.plans["tricks"][owners]
        copies = copies.after(forks.plans["actions"][owners, options])
        totals, rows, share = np.zeros(len(owners), np.float32), np.arange(len(owners)), 1.0
        while len(rows):
            values = self._next_values(copies, forks.bot_seats[owners[rows]], sizes)
            tricks[rows] -= 1
            goes_on = (tricks[rows] > 0) & ~copies.over
            totals[rows] += share * (1 - _TRACE * goes_on) * values[range(len(rows)), movers[rows]]
            copies, rows, share = (
                copies.take(np.flatnonzero(goes_on)),
                rows[goes_on],
                share * _TRACE,
            )
            sizes = copies.hand_sizes
        return totals

    def _next_values(self, copies: Positions, bot_seats: Flags, sizes: Integers) -> Floats:
        """Play each to the end of its trick, in place, and value it by seat."""
        count, values = len(copies), np.empty((len(copies), SEATS), np.float32)
        deals = np.empty((count, len(DEAL_FEATURES)), np.float32)
        seats = np.empty((count, SEATS, len(SEAT_FEATURES)), np.float32)
        play_to_rest(
            *self._policy.arguments(),
            copies.states,
            bot_seats.view(np.int8),
            sizes,
            deals.view(DEAL)[..., 0],
            seats.view(SEAT)[..., 0],
        )
        if len(ended := np.flatnonzero(copies.over)):
            values[ended] = self._rewards(copies.take(ended))
        going = np.flatnonzero(~copies.over)
        where = going[:, None], places_from(copies.seats[going])
        features = CriticFeatures(deals[going], seats[going])
        with torch.no_grad():
            values[where] = self._judge.critic(features, bot_seats[where]).cpu().numpy()
        return values

    def _rewards(self, ended: Positions) -> Floats:
        rewards, points, side = ended.outcome()
        outcome = Outcome(rewards, points, ended.dealers, side, rewards > 0, np.zeros_like(side))
        return rewards_for(self._config, outcome) / self._judge.reward_unit


class Comparisons:
    """The forks' loss. Theirs are the last of an update's `options`."""

    def __init__(self, forks: Forks, options: int, device: torch.device) -> None:
        plans, values, is_option = forks.plans, forks.values, forks.is_option
        weights = plans["weight"] * np.where(plans["is_lead"], _LEAD_WEIGHT, _FOLLOW_WEIGHT)
        best = np.nanmax(values, 1)
        bonuses = _LEAST_BONUS + _BONUS_PER_STAKE * (best - np.nanmin(values, 1))
        regrets = (weights[:, None] * (best[:, None] - values))[is_option]
        columns = np.stack([regrets, (weights * bonuses).repeat(plans["options"])], 1)
        padded = np.pad(columns, [(options - len(columns), 0), (0, 0)])
        self._columns = torch.as_tensor(padded, dtype=torch.float32, device=device)

    def loss(self, logits: Tensor, minibatch: Minibatch) -> Tensor:
        """A weighted sum over the minibatch's forks: the expected regret, less the entropy bonus."""
        regrets, bonuses = self._columns.index_select(0, minibatch.entries).T
        log_probs = minibatch.log_softmax(logits / SOFTENING)
        return log_probs.exp() @ (regrets + bonuses * log_probs)
