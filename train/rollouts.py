"""Playing deals, and turning them into samples to learn from.

Each update plays whole deals, seeded by the update's number. So nothing carries over between
updates but the weights, and a resumed run is the run that would have been.
"""

import itertools
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import torch

from agents.network import Critic, Policy, log_softmax
from agents.rewards import smoothed_rewards
from agents.rule_based import HeuristicAgent
from shengji_env import SEATS, BatchEnv
from shengji_env.features import critic_features, legal_actions
from shengji_env.lineup import select

from .config import Config
from .stopwatch import Stopwatch

_CRITIC_ROWS = 4096

# From observations and masks, to the actions and their log-probabilities.
Actor = Callable[[Any, Any], tuple[Any, Any]]


class Samples(NamedTuple):
    """A row for each decision kept, in the order played."""

    observation: Any
    mask: Any
    action: Any
    log_prob: Any
    critic_input: Any
    deal: Any
    seat: Any


class Rollout(NamedTuple):
    samples: Samples
    step_ends: list[int]  # the samples of one step are of different deals
    rewards: Any  # [deals, 6]


def policy_actor(policy: Policy, random: np.random.Generator) -> Actor:
    def act(observations: Any, masks: Any) -> tuple[Any, Any]:
        with torch.inference_mode():
            logits, legal = policy(observations, masks)
            log_probs = log_softmax(logits, legal).cpu().numpy()
        chosen = legal.argmax(log_probs + random.gumbel(size=len(log_probs)))
        return legal.actions[chosen], log_probs[chosen]

    return act


def teacher_actor(random: np.random.Generator) -> Actor:
    """The heuristic with some noise, so that the pupil also sees what follows a slip."""
    teacher = HeuristicAgent()

    def act(observations: Any, masks: Any) -> tuple[Any, Any]:
        legal = legal_actions(masks)
        scores = teacher.score_actions(observations, masks)[legal.rows, legal.actions]
        chosen = legal.argmax(scores + 0.5 * random.gumbel(size=len(scores)))
        return legal.actions[chosen], np.zeros(len(masks), np.float32)

    return act


def play_deals(
    config: Config,
    deals: int,
    actor: Actor,
    random: np.random.Generator,
    watch: Stopwatch,
    threads: int,
    keep: float = 1.0,
) -> Rollout:
    """`keep` is the share of steps whose decisions become samples."""
    seed, rules = int(random.integers(2**63)), config.house_rules
    batch = BatchEnv(deals, seed, threads, rules, autoreset=False)
    rows, step = np.arange(deals), batch.reset()
    rewards = np.zeros((deals, SEATS), np.float32)
    parts: list[Samples] = []
    while len(rows):
        with watch("acting"):
            actions, log_probs = actor(step.observation, step.action_mask)
        if not parts or random.random() < keep:
            with watch("critic"):
                inputs = critic_features(batch.state(rows), threads)
            seen = step.observation, step.action_mask
            parts.append(Samples(*seen, actions, log_probs, inputs, rows, step.seat))
        with watch("engine"):
            step = batch.step(actions, rows=rows)
            if step.done.any():
                last = select(step, step.done)
                outcome = last.rewards, last.points, last.dealer_side
                rewards[rows[step.done]] = smoothed_rewards(*outcome, config.points_weight)
                rows, step = rows[~step.done], select(step, ~step.done)
    batch.close()
    with watch("engine"):
        samples = Samples(*map(np.concatenate, zip(*parts, strict=True)))
    return Rollout(samples, np.cumsum([len(part.seat) for part in parts]).tolist(), rewards)


def relative_seats(seat: Any) -> Any:
    """[N, 6]: the seats in playing order from each mover, as the critic orders its values."""
    return (seat[:, None] + np.arange(SEATS)) % SEATS


def estimate_values(critic: Critic, samples: Samples) -> Any:
    with torch.inference_mode():
        starts = range(0, len(samples.seat), _CRITIC_ROWS)
        return (
            torch.cat([critic(samples.critic_input[at : at + _CRITIC_ROWS]) for at in starts])
            .cpu()
            .numpy()
        )


def lambda_returns(rollout: Rollout, values: Any, trace: float) -> Any:
    """GAE's returns with no discount, along each deal's one timeline, for all six seats."""
    samples, ahead = rollout.samples, rollout.rewards.copy()
    seats, returns = relative_seats(samples.seat), np.empty_like(values)
    for start, stop in reversed(list(itertools.pairwise([0, *rollout.step_ends]))):
        where = samples.deal[start:stop, None], seats[start:stop]
        returns[start:stop] = ahead[where]
        ahead[where] = trace * returns[start:stop] + (1 - trace) * values[start:stop]
    return returns
