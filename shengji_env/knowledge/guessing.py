"""Whole deals that a seat could not tell from the real one."""

from collections.abc import Mapping

import numpy as np

from ..arrays import ArrayLike, Floats, Records, as_array, byte_rows, whole_number
from ..engine.constants import CARDS, PLACES
from ..engine.layout import OBSERVATION_SIZE
from ..engine.state import STATE
from ..game.positions import Positions
from ..game.stream import log_from
from ..observation import as_records, read_view, refuse
from ..seeds import seed_number
from .listing import HIDDEN, REST, count_hidden
from .sampling import sample_states

MOST_SAMPLES = 2**20  # each takes 3 KB
_LEAST_ODDS = 1e-12  # products of two must fit a float32


def hidden_cards(observations: ArrayLike) -> Records:
    """A `HIDDEN` record for each observation of a seat to move."""
    rows = byte_rows(observations, OBSERVATION_SIZE, "observation")
    hidden = np.empty(len(rows), HIDDEN)
    refuse(count_hidden(as_records(rows), hidden), rows)
    return hidden


def _odds_by_place(given: ArrayLike | None) -> Floats:
    if given is None:
        return np.empty((0, CARDS), np.float32)
    odds = as_array(given, "odds").astype(float)
    if odds.shape != (REST, CARDS):
        raise ValueError(f"odds must have the shape {(REST, CARDS)}, not {odds.shape}")
    if not ((odds >= _LEAST_ODDS) & (odds <= 1 / _LEAST_ODDS)).all():
        raise ValueError(f"odds must be from {_LEAST_ODDS:g} to {1 / _LEAST_ODDS:g}")
    return np.vstack([odds, np.ones((PLACES - REST, CARDS))]).astype(np.float32, order="C")


def sample_positions(
    observation: Mapping[str, object] | ArrayLike,
    count: int,
    seed: int | None = 0,
    odds: ArrayLike | None = None,
) -> Positions:
    """Up to `count` deals that agree with the observation of the seat to move.

    There are fewer only where its proven voids leave the hidden cards almost no place to be.
    `odds[place, slot]` make a card likelier in a place: six for the seats from this one, then the bottom.
    If the observation has a history, each deal keeps its events.
    """
    tables, owns = read_view(observation)
    if not owns["turn"][0]:
        raise ValueError("only the view of the seat to move can be played on from")
    states = np.zeros(whole_number(count, "count", 0, MOST_SAMPLES), STATE)
    states = states[: sample_states(tables, owns, seed_number(seed), _odds_by_place(odds), states)]
    log = log_from(observation)
    return Positions(states, None if log is None else log.take(np.zeros(len(states), int)))
