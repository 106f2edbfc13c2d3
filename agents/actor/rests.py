"""Deals at rest, where a critic can value them: between tricks, and between moves before the play."""

from typing import NamedTuple

import numpy as np

from shengji_env import SEATS, STATE_SIZE, Positions
from shengji_env.arrays import Flags, Floats, Integers, Records, Seats, records_in, select
from shengji_env.features import DEAL_FEATURES, MATCH_FEATURES, SEAT_FEATURES
from shengji_env.features.layout import DEAL, MATCH, SEAT
from shengji_env.observation import as_state_records

from ..networks.inputs import CriticInputs, Needs
from ..networks.network import Network, NotFinite
from .kernels.describing import describe_resting


def places_from(movers: Seats, seats: Integers) -> Seats:
    """[N, 6]: the seats in playing order from each mover, at tables of so many. Missing ones are last."""
    places, seats = np.arange(SEATS), seats[:, None]
    return np.where(places < seats, (movers[:, None] + places) % seats, places)


def resting_inputs(states: Records, bot_seats: Flags, needs: Needs) -> CriticInputs[np.ndarray]:
    """Work out a critic's inputs. `bot_seats` has a row for each state, by absolute seat."""
    count = len(states)
    deal = np.empty((count, len(DEAL_FEATURES)), np.float32)
    seats = np.empty((count, SEATS, len(SEAT_FEATURES)), np.float32)
    match = np.empty((count * (Needs.MATCH in needs), len(MATCH_FEATURES)), np.float32)
    all_seeing = np.empty((count * (Needs.OBSERVATIONS in needs), STATE_SIZE), np.int8)
    records = records_in(deal, DEAL), records_in(seats, SEAT), records_in(match, MATCH)
    describe_resting(states, *records, as_state_records(all_seeing))
    positions = Positions(states)
    bots = np.take_along_axis(
        bot_seats & positions.seated, places_from(states["seat"], positions.table_seats), 1
    )
    match_or_none = match if Needs.MATCH in needs else None
    states_or_none = all_seeing if Needs.OBSERVATIONS in needs else None
    return CriticInputs._make((deal, seats, bots, match_or_none, states_or_none))


def critic_values(critic: Network, inputs: CriticInputs[np.ndarray]) -> Floats:
    """Return [N, 6], from the seat to move."""
    values = np.empty((len(inputs.deal), SEATS), np.float32)
    for start in range(0, len(values), critic.batch_size):
        part = slice(start, start + critic.batch_size)
        values[part] = critic(select(inputs, part))
    if not np.isfinite(values).all():
        raise NotFinite("the critic's values are not finite")
    return values


def by_seat(values: Floats, movers: Seats, seats: Integers) -> Floats:
    """Turn [N, 6] values that count from the seats to move into values by absolute seat."""
    return np.take_along_axis(values, places_from(-movers, seats), 1)


class Rests(NamedTuple):
    """The rests that some deals passed through. Each deal's are in order."""

    records: Records
    inputs: CriticInputs[np.ndarray]


def values_ahead(rests: Rests, critic: Network, finals: Floats, steps: int) -> Floats:
    """[deals, steps, 6], by seat: the value of each rest of each deal, and after them its end.

    A deal that has not ended has NaN in `finals`, and keeps the value of its last rest.
    """
    deals, orders = rests.records["deal"], rests.records["order"]
    values = np.repeat(finals[:, None].astype(np.float32), steps, 1)
    found = critic_values(critic, rests.inputs)
    values[deals, orders] = by_seat(found, rests.records["seat"], rests.records["seats"])
    for step in range(1, steps):
        np.copyto(values[:, step], values[:, step - 1], where=np.isnan(values[:, step]))
    return values
