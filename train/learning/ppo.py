"""PPO: which picks to learn from, and the loss."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from agents.neural.network import Policy, log_softmax
from shengji_env.arrays import Actions, Floats, Masks, Observations, Rows, Seats

from .actors import Choices
from .rollouts import Decisions

_NEGLIGIBLE = 0.003  # an action this unlikely has almost no gradient, and is not scored again
# A pick is kept with a chance in proportion to the policy's doubt, 1 - p, but never below a floor.
_CHANCE_PER_DOUBT, _LEAST_CHANCE = 3, 0.05


class Picks(NamedTuple):
    observation: Observations
    mask: Masks
    plausible: Masks  # the mask, less the negligible actions
    action: Actions
    log_prob: Floats  # among the plausible
    weight: Floats
    seat: Seats
    position: Rows  # the last of the rollout's positions before the pick


def choose_picks(decisions: Decisions, choices: Choices, random: np.random.Generator) -> Picks:
    """Near-certain picks have little gradient, so few are kept, and their weight makes up."""
    step, legal, probs = decisions.step, choices.legal, np.exp(choices.log_probs)
    plausible = probs > _NEGLIGIBLE
    plausible[choices.chosen] = True
    prob = probs[choices.chosen] / np.add.reduceat(probs * plausible, legal.starts[:-1])
    chances = np.clip(_CHANCE_PER_DOUBT * (1 - prob), _LEAST_CHANCE, 1)
    kept = (prob < 1) & (random.random(len(prob)) < chances)
    masks = np.zeros((len(prob), step.action_mask.shape[1]), np.int8)
    masks[legal.rows, legal.actions] = plausible
    rows = choices.rows[kept]
    return Picks(
        step.observation[rows],
        step.action_mask[rows],
        masks[kept],
        legal.actions[choices.chosen[kept]],
        np.log(prob[kept]),
        1 / chances[kept],
        step.seat[rows],
        decisions.positions[rows],
    )


def ppo_terms(policy: Policy, picks: Picks, advantages: Floats, clip: float) -> dict[str, Tensor]:
    """Each is a weighted sum over the picks."""
    logits, legal = policy(picks.observation, picks.mask, picks.plausible)
    log_probs = log_softmax(logits, legal)
    entries = np.flatnonzero(legal.actions == picks.action[legal.rows])
    taken, before, advantage, weight = (
        torch.from_numpy(each).to(logits.device)
        for each in (entries, picks.log_prob, advantages, picks.weight)
    )
    log_ratio = log_probs.index_select(0, taken) - before
    ratio = log_ratio.exp()
    clipped = ratio.clamp(1 - clip, 1 + clip)
    return {
        "policy": -torch.minimum(ratio * advantage, clipped * advantage) @ weight,
        "entropy": -(log_probs.exp() * log_probs) @ weight[legal.rows],
        "approx_kl": (ratio - 1 - log_ratio).detach() @ weight,
        "clip_fraction": (ratio != clipped).float() @ weight,
    }
