"""An update's deals played step by step, which any network and any opponents can do."""

import numpy as np
import torch

from agents.evaluator.networks import CompiledPolicy
from agents.neural.network import FeaturePolicy, Policy
from shengji_env import ACTIONS, CALLER, Lineup, Step, block
from shengji_env.arrays import Actions, Floats, Records, Rows
from shengji_env.features import Legal, legal_actions
from shengji_env.game.notation import PHASE_NAMES

from .kernels.drawing import PICK, draw_each
from .optimizer import Diverged
from .rollouts import Company, Decisions, joined
from .samples import Samples, samples_of

_MOST_COMPILED_WEIGHTS = 500_000


def compiled_if_quicker(policy: Policy) -> CompiledPolicy | None:
    """PyTorch wins once the weights outgrow the cache."""
    if not isinstance(policy, FeaturePolicy):
        return None
    small = sum(each.numel() for each in policy.parameters()) <= _MOST_COMPILED_WEIGHTS
    return policy.compiled() if small else None


class Exploring:
    """The policy samples its picks for the line-up's open seats."""

    def __init__(self, policy: Policy, lineup: Lineup, random: np.random.Generator) -> None:
        self._compiled = compiled_if_quicker(policy) if policy.threads == 1 else None
        self._policy, self._lineup, self._random = policy, lineup, random
        self._samples: list[Samples] = []
        self._picks = [np.empty(0, PICK)]

    @property
    def company(self) -> Company:
        return Company(self._lineup, self._lineup.seating != CALLER, self._move)

    def lessons(self) -> tuple[Records, Samples | None]:
        """The picks to learn from, and what the policy saw at each."""
        return np.concatenate(self._picks), joined(self._samples) if self._samples else None

    def _move(self, decisions: Decisions, actions: Actions) -> Actions:
        step, rows = decisions.step, np.flatnonzero(actions == CALLER)
        if not len(rows):
            return actions
        logits, legal = self._scored(step, rows)
        picks, chosen = np.empty(len(rows), PICK), np.empty(len(rows), np.int64)
        is_option, seed = np.empty(len(logits), bool), int(self._random.integers(2**63))
        keeps_certain = self._policy.wants_labels  # which can teach only the network's own losses
        if not draw_each(logits, legal.starts, seed, keeps_certain, is_option, picks, chosen):
            raise Diverged("the policy's logits are not finite")
        actions[rows] = legal.actions[chosen]
        if (kept := picks["weight"] > 0).any():
            options = np.zeros((len(rows), ACTIONS), np.int8)
            options[legal.rows, legal.actions] = is_option
            picks, samples = picks[kept], samples_of(decisions, rows[kept], self._policy)
            picks["deal"], picks["seat"] = samples.deal, samples.seat
            picks["position"] = decisions.positions[rows[kept]]
            picks["is_follow"] = block(samples.observation, "winner").any(1)
            picks["is_call"] = block(samples.observation, "phase")[:, PHASE_NAMES.index("call")]
            self._samples.append(samples._replace(options=options[kept]))
            self._picks.append(picks)
        return actions

    def _scored(self, step: Step, rows: Rows) -> tuple[Floats, Legal]:
        observations, masks = step.observation[rows], step.action_mask[rows]
        if self._compiled:
            legal = legal_actions(masks)
            return self._compiled.logits(observations, masks)[legal.rows, legal.actions], legal
        histories = step.history if self._policy.wants_history else None
        with torch.no_grad():  # a network may keep what it computes, which inference_mode spoils
            logits, legal, _ = self._policy(
                observations, masks, None, None if histories is None else histories[rows]
            )
        return logits.cpu().numpy(), legal
