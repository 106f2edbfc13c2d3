"""Playing deals, and keeping what there is to learn from.

Each update plays whole deals, seeded by the update's number. So nothing carries over between
updates but the weights, and a resumed run is the run that would have been.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from agents.rewards import smoothed_rewards
from agents.search.lookahead import at_rest, places_from
from shengji_env import SEATS, BatchEnv, Step, block
from shengji_env.arrays import Columns, select
from shengji_env.engine.constants import PLAY
from shengji_env.features import critic_features

from .config import Config
from .stopwatch import Stopwatch


class Rests(NamedTuple):
    """A row for each time that a deal was at rest, in the order played."""

    deal_features: Any
    seat_features: Any
    outsiders: Any
    deal: Any
    seat: Any
    in_play: Any


class Rollout(NamedTuple):
    rests: Rests
    step_ends: list[int]  # the rests of one step are of different deals
    rewards: Any  # [deals, 6]


class Movers(NamedTuple):
    """One step of the deals that are not over."""

    deals: Any
    step: Step
    rests: Any  # each deal's latest row of `Rests`


def joined(parts: Sequence[Columns]) -> Columns:
    return type(parts[0])(*map(np.concatenate, zip(*parts, strict=True)))


def play_deals(
    config: Config,
    outsiders: Any,
    move: Callable[[Movers], Any],
    random: np.random.Generator,
    watch: Stopwatch,
    threads: int,
) -> Rollout:
    """A deal for each row of `outsiders`. `move` gives the actions, and keeps what it needs."""
    seed, count = int(random.integers(2**63)), len(outsiders)
    batch = BatchEnv(count, seed, threads, config.house_rules, autoreset=False)
    deals, step = np.arange(count), batch.reset()
    rewards, latest = np.zeros((count, SEATS), np.float32), np.zeros(count, int)
    parts: list[Rests] = []
    step_ends = [0]
    while len(deals):
        with watch("critic"):
            if (resting := at_rest(step.observation)).any():
                deal, seat = deals[resting], step.seat[resting]
                features = critic_features(batch.state(deal), threads)
                in_play = block(step.observation, "phase")[resting, PLAY] > 0
                outside = outsiders[deal[:, None], places_from(seat)]
                parts.append(Rests(*features, outside, deal, seat, in_play))
                latest[deal] = step_ends[-1] + np.arange(len(deal))
                step_ends.append(step_ends[-1] + len(deal))
        with watch("acting"):
            actions = move(Movers(deals, step, latest[deals]))
        with watch("engine"):
            step = batch.step(actions, rows=deals)
            if step.done.any():
                last = select(step, step.done)
                outcome = last.rewards, last.points, last.dealer_side
                rewards[deals[step.done]] = smoothed_rewards(*outcome, config.points_weight)
                deals, step = deals[~step.done], select(step, ~step.done)
    batch.close()
    return Rollout(joined(parts), step_ends[1:], rewards)
