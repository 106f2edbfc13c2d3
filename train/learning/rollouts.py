"""Playing deals, and keeping what there is to learn from.

Each update plays whole deals, seeded by the update's number. So nothing carries over between
updates but the weights, and a resumed run is the run that would have been.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from agents.rewards import smoothed_rewards
from agents.search.lookahead import at_rest, places_from
from shengji_env import SEATS, BatchEnv, Step, block
from shengji_env.arrays import Actions, Columns, Flags, Floats, Rewards, Rows, Seats, select
from shengji_env.features import critic_features
from shengji_env.game.notation import PHASE_NAMES

from ..config import Config
from .stopwatch import Stopwatch

_PLAY = PHASE_NAMES.index("play")


class Positions(NamedTuple):
    """What the critic values, in the order played: deals with no trick or move under way."""

    deal_features: Floats
    seat_features: Floats
    bot_seats: Flags  # [N, 6], from the seat to move: the seats that the policy does not play
    deal: Rows
    seat: Seats
    in_play: Flags


class Rollout(NamedTuple):
    positions: Positions
    step_ends: list[int]  # the positions of one step are of different deals
    rewards: Rewards


class Decisions(NamedTuple):
    """One step of the deals that are not over."""

    deals: Rows
    step: Step
    positions: Rows  # each deal's latest row of `Positions`


def joined(parts: Sequence[Columns]) -> Columns:
    return type(parts[0])(*map(np.concatenate, zip(*parts, strict=True)))


def play_deals(
    config: Config,
    bot_seats: Flags,
    move: Callable[[Decisions], Actions],
    random: np.random.Generator,
    watch: Stopwatch,
    threads: int,
) -> Rollout:
    """A deal for each row of `bot_seats`. `move` gives the actions, and keeps what it needs."""
    seed, count = int(random.integers(2**63)), len(bot_seats)
    batch = BatchEnv(count, seed, threads, config.house_rules, autoreset=False)
    deals: Rows = np.arange(count)
    step = batch.reset()
    rewards, latest = np.zeros((count, SEATS), np.float32), np.zeros(count, int)
    parts: list[Positions] = []
    step_ends = [0]
    while len(deals):
        with watch("critic"):
            if (resting := at_rest(step.observation)).any():
                deal, seat = deals[resting], step.seat[resting]
                features = critic_features(batch.state(deal), threads)
                in_play = block(step.observation, "phase")[resting, _PLAY] > 0
                bots = bot_seats[deal[:, None], places_from(seat)]
                parts.append(Positions(*features, bots, deal, seat, in_play))
                latest[deal] = step_ends[-1] + np.arange(len(deal))
                step_ends.append(step_ends[-1] + len(deal))
        with watch("acting"):
            actions = move(Decisions(deals, step, latest[deals]))
        with watch("engine"):
            step = batch.step(actions, rows=deals)
            if step.done.any():
                last = select(step, step.done)
                outcome = last.rewards, last.points, last.dealer_side
                rewards[deals[step.done]] = smoothed_rewards(*outcome, config.points_weight)
                deals, step = deals[~step.done], select(step, ~step.done)
    batch.close()
    return Rollout(joined(parts), step_ends[1:], rewards)
