"""Decisions from played deals, with the truth that their seats could not see."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from agents.actor.rests import places_from
from agents.networks.network import joined
from agents.registry import Recipe
from shengji_env import SEATS, AgentError, BatchEnv, Lineup, Rules, Step
from shengji_env.arrays import Actions, AllSeeingStates, Flags, Rows, Seats
from shengji_env.envs.playing import last_steps, play_on
from shengji_env.seeds import drawn_seeds

from ..collecting.opponents import seeded_maker

_DEALS_AT_ONCE = 1024
_MIXED_SHARE = 0.2


class Examples(NamedTuple):
    states: AllSeeingStates
    deal: Rows
    seat: Seats
    dealer_side: Flags | None = None  # at the end, from the seat to move


def _of_a_batch(
    lineup: Lineup, deals: int, rules: Rules, share: float, random: np.random.Generator
) -> Examples:
    seed, parts = int(random.integers(2**63)), list[Examples]()
    batch = BatchEnv(deals, seed, rules=rules, autoreset=False, history=lineup.wants_history)
    mixed = random.random((deals, 1)) < _MIXED_SHARE
    lineup.seat(mixed * random.integers(len(lineup.agents), size=(deals, SEATS)))
    lineup.start_deals(np.arange(deals), drawn_seeds(seed, deals))

    def choose(step: Step, rows: Rows) -> Actions:
        if (kept := (random.random(len(rows)) < share) | (not parts and rows == 0)).any():
            parts.append(Examples(batch.state(rows[kept]), rows[kept], step.seat[kept]))
        return lineup.act(step, rows)

    first = batch.reset()
    ends = last_steps(first, play_on(batch, first, choose))
    found = joined(parts)
    return found._replace(
        dealer_side=ends.dealer_side[found.deal[:, None], places_from(found.seat)]
    )


def examples_of(
    players: Sequence[Recipe], deals: int, rules: Rules, share: float, random: np.random.Generator
) -> Examples:
    """That share of the decisions. The first player has all seats, but in a few mixed deals."""
    try:
        lineup, parts = Lineup([seeded_maker(each, random) for each in players]), []
        for first in range(0, deals, _DEALS_AT_ONCE):
            part = _of_a_batch(lineup, min(_DEALS_AT_ONCE, deals - first), rules, share, random)
            parts.append(part._replace(deal=first + part.deal))
    except AgentError as error:
        raise ValueError(f"{players[error.player].name} {error.problem}") from None
    return joined(parts)
