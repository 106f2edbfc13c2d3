"""Ways to value candidate actions on sampled deals."""

import functools
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from shengji_env import SEATS, Agent, BatchEnv, Lineup, Positions, Step
from shengji_env.arrays import Actions, Floats, Integers
from shengji_env.envs.lineup import copier_of
from shengji_env.envs.playing import last_steps
from shengji_env.game.positions import Mover

from ..evaluator.networks import CompiledCritic, CompiledPolicy
from ..rewards import smoothed_rewards
from .lookahead import HasCritic, places_from, values_at_rest

_POINTS_WEIGHT = 0.7
# Of the values after this trick and the next two. Later ones are truer, and earlier ones steadier.
_TRICK_WEIGHTS = (0.3, 0.2, 0.5)


class Trial(NamedTuple):
    """One decision's actions, each to be tried on every sample."""

    samples: Positions
    actions: Actions
    seed: int = 0

    @property
    def rollouts(self) -> int:
        return len(self.actions) * len(self.samples)

    def tried(self) -> Positions:
        """All the samples after the first action, then all after the second, and so on."""
        copies = self.samples.take(np.arange(self.rollouts) % len(self.samples))
        return copies.after(np.repeat(self.actions, len(self.samples)))

    def movers_rewards(self, rewards: Floats) -> Floats:
        """[action, sample], from each rollout's six."""
        return rewards[:, self.samples.seats[0]].reshape(len(self.actions), -1)


Judge = Callable[[Sequence[Trial]], list[Floats]]  # the mover's rewards in each trial


def _in_a_batch(trials: Sequence[Trial]) -> tuple[BatchEnv, Step]:
    positions = Positions.joined([trial.tried() for trial in trials])
    batch = BatchEnv(len(positions), autoreset=False)
    return batch, batch.reset(games=positions)


def _compiled(mover: Mover, trials: Sequence[Trial]) -> list[Floats]:
    outcomes = (trial.tried().played_by(mover).outcome() for trial in trials)
    return [
        trial.movers_rewards(smoothed_rewards(*outcome, _POINTS_WEIGHT))
        for trial, outcome in zip(trials, outcomes, strict=True)
    ]


def by_compiled(mover: Mover) -> Judge:
    """A compiled player plays all six seats to the end."""
    return functools.partial(_compiled, mover)


def _playing_out(lineup: Lineup, trials: Sequence[Trial]) -> list[Floats]:
    values = []
    for trial in trials:
        batch, step = _in_a_batch([trial])
        rows = np.arange(batch.num_envs)
        lineup.seat(np.zeros((len(rows), SEATS), np.int64))
        lineup.start_deals(rows, trial.seed + rows % len(trial.samples))
        last = last_steps(step, lineup.play(batch, step))
        rewards = smoothed_rewards(last.rewards, last.points, last.dealer_side, _POINTS_WEIGHT)
        values.append(trial.movers_rewards(rewards))
    return values


def by_playing_out(agent: Agent) -> Judge:
    """Any agent plays all six seats to the end."""
    return functools.partial(_playing_out, Lineup([copier_of(agent)]))


def _values_now(critic: CompiledCritic, positions: Positions) -> Floats:
    """By seat: the rewards of the deals that are over, and the critic's values of the others."""
    values, over = np.empty((len(positions), SEATS)), positions.over
    ended, going = np.flatnonzero(over), np.flatnonzero(~over)
    values[ended] = smoothed_rewards(*positions.take(ended).outcome(), critic.points_weight)
    seats = places_from(positions.seats[going])
    values[going[:, None], seats] = critic.value_positions(positions.states, going)
    return values


def _tricks_ahead(
    policy: CompiledPolicy, critic: CompiledCritic, trials: Sequence[Trial]
) -> list[Floats]:
    values = []
    for trial in trials:
        positions, total = trial.tried(), np.zeros((trial.rollouts, SEATS))
        sizes: Integers = np.tile(trial.samples.hand_sizes, len(trial.actions))
        for weight in _TRICK_WEIGHTS:
            policy.play_to_rest(positions.states, sizes)
            total += weight * _values_now(critic, positions)
            sizes = positions.hand_sizes
        values.append(trial.movers_rewards(total))
    return values


def by_tricks_ahead(policy: CompiledPolicy, critic: CompiledCritic) -> Judge:
    """A compiled model plays three tricks, which late in a deal is all, and values the end of each."""
    return functools.partial(_tricks_ahead, policy, critic)


def _to_the_critic(agent: HasCritic, trials: Sequence[Trial]) -> list[Floats]:
    values = values_at_rest(*_in_a_batch(trials), agent)
    parts = np.split(values, np.cumsum([trial.rollouts for trial in trials[:-1]], dtype=int))
    return [trial.movers_rewards(part) for trial, part in zip(trials, parts, strict=True)]


def by_critic(agent: HasCritic) -> Judge:
    """A model plays until a trick ends, and its critic values what is left.

    That is all that PyTorch has time for. All trials go in one batch, since each call has a fixed cost.
    """
    return functools.partial(_to_the_critic, agent)
