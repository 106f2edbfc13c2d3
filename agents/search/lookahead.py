"""Where the critic can judge a deal, and playing on to there.

A deal is *at rest* between tricks, and between moves before the play.
"""

from typing import Protocol, runtime_checkable

import numpy as np

from shengji_env import SEATS, BatchEnv, Step, block
from shengji_env.arrays import AllSeeingStates, Flags, Observations, Rewards, Seats
from shengji_env.envs.contracts import ActsInBatches
from shengji_env.envs.playing import last_steps, play_on
from shengji_env.game.notation import PHASE_NAMES

from ..evaluator.kernels.resting import PLAYED_OUT
from ..rewards import smoothed_rewards

_CALL = PHASE_NAMES.index("call")


@runtime_checkable
class HasCritic(ActsInBatches, Protocol):
    """A player that can also say what a deal at rest is worth."""

    @property
    def points_weight(self) -> float:
        """How the rewards that it estimates are smoothed."""

    def value_states(self, states: AllSeeingStates) -> Rewards:
        """Starting at the seat to move."""


def at_rest(observations: Observations) -> Flags:
    """Whether no trick and no move is under way: the critic's inputs would leave those out."""
    calling = (block(observations, "phase")[:, _CALL] > 0) & block(observations, "calls").any(
        (1, 2)
    )
    moving = calling | block(observations, "picks").any(1) | block(observations, "winner").any(1)
    return ~moving & (block(observations, "hand_size") > PLAYED_OUT)


def places_from(seats: Seats) -> Seats:
    """[N, 6]: the seats in playing order from each of these, as the critic orders them."""
    return (seats[:, None] + np.arange(SEATS)) % SEATS


def values_at_rest(batch: BatchEnv, step: Step, agent: HasCritic) -> Rewards:
    """By seat: a model plays each deal until it is at rest or over, and values it there."""
    turns = play_on(
        batch,
        step,
        lambda now, _: agent.act_batch(now.observation, now.action_mask),
        waits=lambda now, _: at_rest(now.observation),
    )
    last = last_steps(step, turns)
    values = smoothed_rewards(last.rewards, last.points, last.dealer_side, agent.points_weight)
    values = values.astype(np.float32)
    if len(rows := np.flatnonzero(~last.done)):
        values[rows[:, None], places_from(last.seat[rows])] = agent.value_states(batch.state(rows))
    return values
