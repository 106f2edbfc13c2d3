"""How search spends its budget, for each kind of base."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from shengji_env import Agent, block
from shengji_env.arrays import Observation
from shengji_env.envs.contracts import plays_as
from shengji_env.envs.lineup import copier_of
from shengji_env.game.notation import PHASE_NAMES

from ..compiled import player_for
from ..model import ModelAgent
from ..rule_based import HeuristicAgent
from .rollouts import Rollouts

_BURY = PHASE_NAMES.index("bury")
_FULL_BUDGET_CARDS = 16  # with more in a hand, a rollout costs more
_BUDGETS_A_MOVE = 1.5
_ROLLOUTS_A_CANDIDATE, _CANDIDATES = 32, (3, 12)


class Effort(NamedTuple):
    candidates: int
    rollouts: int


def _most_for_leads(observation: Observation, budget: int) -> Effort:
    """Follows and buries gain less."""
    minor = block(observation, "phase")[_BURY] or block(observation, "winner").any()
    return Effort(6, budget // 3) if minor else Effort(9, budget)


def _shared_by_a_move(observation: Observation, budget: int) -> Effort:
    """The picks of a move share one and a half budgets, so a long one takes no longer."""
    of_hand = min(1.0, _FULL_BUDGET_CARDS / int(block(observation, "hand_size")))
    if block(observation, "phase")[_BURY]:
        share = min(1.0, _BUDGETS_A_MOVE / int(block(observation, "bottom_size")))
    elif led := int(block(observation, "trick").sum(1).max()):
        share = of_hand * min(1.0, _BUDGETS_A_MOVE / led)
    else:  # a lead's length is not known
        share = of_hand * _BUDGETS_A_MOVE / 2 ** (1 + np.count_nonzero(block(observation, "picks")))
    rollouts = int(budget * share)
    return Effort(int(np.clip(rollouts // _ROLLOUTS_A_CANDIDATE, *_CANDIDATES)), rollouts)


class Plan(NamedTuple):
    rollouts: Rollouts
    budget: int  # of rollouts, by default
    handicap: float  # in reward, for each unit by which the base policy scores a pick lower
    reach: float = math.inf  # picks scored lower than this are not tried
    patience: float = 0.5
    least_gain: float = 0.0
    rounds: int = 3
    phases: tuple[str, ...] = ("bury", "call", "play")  # searching the others measured no gain
    effort: Callable[[Observation, int], Effort] = _most_for_leads
    believes: bool = False
    compares_moves: bool = False  # or else picks, which each rollout makes a move of


def plan_for(base: Agent) -> Plan:
    player = player_for("search's base", copier_of(base))
    if type(base) is HeuristicAgent:
        return Plan(Rollouts(player), 480, 0.004)
    if not (isinstance(base, ModelAgent) and plays_as(base, "player")):
        return Plan(Rollouts(player), 192, 0.0)
    return Plan(
        Rollouts(player, base.critic, base.points_weight),
        budget=800,
        handicap=0.002,
        reach=8.0,
        patience=1.5,
        least_gain=0.005,
        rounds=4,
        phases=("bury", "play"),
        effort=_shared_by_a_move,
        believes=True,
        compares_moves=True,
    )
