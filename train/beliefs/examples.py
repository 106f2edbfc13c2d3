"""Decisions from played deals, with the truth that their seats could not see."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from agents.actor import Actor, AgentPlayer, Batch
from agents.actor.rests import places_from
from agents.networks.inputs import Needs
from agents.registry import Recipe
from shengji_env import SEATS, Positions, Rules
from shengji_env.arrays import AllSeeingStates, Flags, Floats, Rows, Seats

from ..collecting.dealing import dealt, rules_in_turn
from ..collecting.opponents import seeded_maker

_MIXED_SHARE = 0.2


class Examples(NamedTuple):
    states: AllSeeingStates
    deal: Rows
    seat: Seats
    dealer_side: Flags | None = None  # at the end, from the seat to move


def examples_of(
    recipes: Sequence[Recipe],
    deals: int,
    tables: Sequence[Rules],
    share: float,
    random: np.random.Generator,
) -> Examples:
    """That share of the first player's decisions. It has all seats, but in a few mixed deals."""

    def keep(batch: Batch, logits: Floats, positions: Positions) -> Examples:
        is_first = (batch.decisions["deal"] == 0) & (batch.decisions["order"] == 0)
        kept = batch.decisions[(random.random(len(is_first)) < share) | is_first]
        return Examples(positions.state(kept["lane"]), kept["deal"], kept["seat"])

    players = [AgentPlayer(each.name, seeded_maker(each, random)) for each in recipes]
    is_mixed = (random.random((deals, 1)) < _MIXED_SHARE) & (np.arange(deals)[:, None] > 0)
    seating = is_mixed * random.integers(len(players), size=(deals, SEATS))
    cards, picks = random.integers(2**63, size=(2, deals))
    logged = any(Needs.HISTORY in each.needs for each in players)
    starts = dealt(cards, rules_in_turn(tables, deals), logged=logged)
    ends, _, found = Actor(players).play(starts, seating, picks, keep=keep)
    assert found
    sides = ends.states["table"]["dealer_side"] > 0
    places = places_from(found.seat, ends.table_seats[found.deal])
    return found._replace(dealer_side=sides[found.deal[:, None], places])
