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

from ..players.compiled import player_for
from ..players.model import ModelAgent
from ..players.rule_based import HeuristicAgent
from .rollouts import Rollouts

_BURY = PHASE_NAMES.index("bury")
_FULL_BUDGET_CARDS = 9  # with more in a hand, a rollout costs more and gains less
_SHARE_FOR_NEXT_PICK = 0.6


class Effort(NamedTuple):
    candidates: int
    share: float  # of the budget


def _most_for_leads(observation: Observation) -> Effort:
    """Follows and buries gain less."""
    minor = block(observation, "phase")[_BURY] or block(observation, "winner").any()
    return Effort(6, 1 / 3) if minor else Effort(9, 1.0)


def _most_for_endings(observation: Observation) -> Effort:
    """Each pick of a move gets less than the one before, so a whole move takes at most 2.5 budgets."""
    share = min(1.0, _FULL_BUDGET_CARDS / int(block(observation, "hand_size")))
    return Effort(4, share * _SHARE_FOR_NEXT_PICK ** np.count_nonzero(block(observation, "picks")))


class Plan(NamedTuple):
    rollouts: Rollouts
    budget: int  # of rollouts, by default
    handicap: float  # in reward, for each unit by which the base policy scores a pick lower
    reach: float = math.inf  # picks scored lower than this are not tried
    patience: float = 0.5
    rounds: int = 3
    phases: tuple[str, ...] = ("bury", "call", "play")  # searching the others measured no gain
    effort: Callable[[Observation], Effort] = _most_for_leads
    believes: bool = False


def plan_for(base: Agent) -> Plan:
    player = player_for("search's base", copier_of(base))
    if type(base) is HeuristicAgent:
        return Plan(Rollouts(player), 480, 0.004)
    if not (isinstance(base, ModelAgent) and plays_as(base, "player")):
        return Plan(Rollouts(player), 192, 0.0)
    return Plan(
        Rollouts(player, base.critic, base.points_weight),
        budget=560,
        handicap=0.002,
        reach=5.0,
        patience=1.0,
        rounds=2,
        phases=("play",),
        effort=_most_for_endings,
        believes=True,
    )
