"""Deals at rest, where a critic can value them: between tricks, and between moves before the play."""

from typing import NamedTuple

import numpy as np

from shengji_env import SEATS, STATE_SIZE
from shengji_env.arrays import Flags, Floats, Integers, Records, Rows, Seats, records_in, select
from shengji_env.features import DEAL_FEATURES, MATCH_FEATURES, SEAT_FEATURES
from shengji_env.features.layout import DEAL, MATCH, SEAT
from shengji_env.observation import as_state_records

from ..networks.inputs import CriticInputs, Needs
from ..networks.network import Network, NotFinite, on_threads
from .kernels.resting import describe_resting, spread_values


def places_from(movers: Seats, seats: Integers) -> Seats:
    """[N, 6]: the seats in playing order from each mover, at tables of so many. Missing ones are last."""
    places, seats = np.arange(SEATS), seats[:, None]
    return np.where(places < seats, (movers[:, None] + places) % seats, places)


def resting_inputs(
    states: Records, rows: Rows, bot_seats: Flags, needs: Needs
) -> CriticInputs[np.ndarray]:
    """Work out a critic's inputs for these rows. `bot_seats` has a row for each, by absolute seat."""
    count = len(rows)
    deal = np.empty((count, len(DEAL_FEATURES)), np.float32)
    seats = np.empty((count, SEATS, len(SEAT_FEATURES)), np.float32)
    match = np.empty((count * (Needs.MATCH in needs), len(MATCH_FEATURES)), np.float32)
    all_seeing = np.empty((count * (Needs.OBSERVATIONS in needs), STATE_SIZE), np.int8)
    bots = np.empty((count, SEATS), bool)
    records = records_in(deal, DEAL), records_in(seats, SEAT), bots, records_in(match, MATCH)
    describe_resting(states, rows, bot_seats, *records, as_state_records(all_seeing))
    match_or_none = match if Needs.MATCH in needs else None
    states_or_none = all_seeing if Needs.OBSERVATIONS in needs else None
    return CriticInputs._make((deal, seats, bots, match_or_none, states_or_none))


def critic_values(critic: Network, inputs: CriticInputs[np.ndarray], threads: int = 1) -> Floats:
    """Return [N, 6], from the seat to move."""
    values = np.empty((len(inputs.deal), SEATS), np.float32)

    def value(start: int) -> None:
        part = slice(start, start + critic.batch_size)
        values[part] = critic(select(inputs, part))

    on_threads(
        value, range(0, len(values), critic.batch_size), threads if critic.thread_safe else 1
    )
    if not np.isfinite(values).all():
        raise NotFinite("the critic's values are not finite")
    return values


class Rests(NamedTuple):
    """The rests that some deals passed through. Each deal's are in order."""

    records: Records
    inputs: CriticInputs[np.ndarray]
    rows: Rows | None = None  # of each in the inputs, if those that are alike share one


def note_values(values: Floats, rests: Rests, critic: Network, threads: int = 1) -> None:
    """Write each rest's into `values[deal, order]`, by absolute seat."""
    found = critic_values(critic, rests.inputs, threads)
    rows = np.arange(len(found)) if rests.rows is None else rests.rows
    spread_values(rests.records, rows, found, values.reshape(len(values), -1))
