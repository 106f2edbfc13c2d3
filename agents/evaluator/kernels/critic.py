"""The critic: from an all-seeing state to the six seats' values."""

import numpy as np

from shengji_env.engine.checking import FINE, read_checked_state
from shengji_env.engine.constants import NOTHING, SEATS
from shengji_env.engine.layout import AllSeeingRows
from shengji_env.engine.state import States, Table, new_own, new_table
from shengji_env.features.critic import describe_for_critic
from shengji_env.features.layout import DEAL, MATCH, SEAT, Deal, Deals, SeatRecords
from shengji_env.features.matches import describe_match
from shengji_env.jit.compiling import entry, kernel
from shengji_env.jit.memory import GivenInts, RealRows, clear, copy_into, stack_allocator

from .layers import ONE, TILE, ZERO, Layers, Tiles, apply_layer, apply_trunk, modulate, rectify
from .resting import describe_state
from .vectors import GivenReals, IndexRows

STAGE, SEAT_LAYER, DEAL_LAYER, COMMON, TRUNK, OUTLOOK, MIX, VALUES = range(8)
WORK_TILES = 8

_DEALS = TILE // SEATS  # valued together, with a row of a tile for each seat
_DEAL_COLUMNS, _SEAT_COLUMNS = DEAL.itemsize // 4, SEAT.itemsize // 4
_new_deals, _new_seats = stack_allocator(DEAL, _DEALS), stack_allocator(SEAT, TILE)
_new_match = stack_allocator(MATCH, 1)


@kernel
def _value(
    weights: GivenReals,
    layers: Layers,
    chosen: IndexRows,
    work: Tiles,
    deals: Deals,
    seats: SeatRecords,
    out: RealRows,
) -> None:
    """The first two tiles of `work` hold the deals' features, and their seats'."""
    summary, of_seats, stage, hands = work[0], work[1], work[2], work[3]
    hidden, common, outlook, mixed = work[4], work[5], work[6], work[7]
    count, width = len(out), layers[SEAT_LAYER].outputs
    apply_layer(weights, layers[STAGE], count, summary, chosen, stage)
    apply_layer(weights, layers[SEAT_LAYER], SEATS * count, of_seats, chosen, hands)
    for row in range(count):
        # After the deal's own columns comes the sum of each side's hands.
        ours, theirs = summary[row, _DEAL_COLUMNS:], summary[row, _DEAL_COLUMNS + width :]
        clear(ours[: 2 * width])
        for seat in range(SEATS * row, SEATS * (row + 1)):
            hand, side = hands[seat], seats[seat].side_chance
            modulate(hand, stage[row], stage[row, width:], width)
            for unit in range(np.uint64(width)):
                ours[unit] += side * hand[unit]
                theirs[unit] += (ONE - side) * hand[unit]
    apply_layer(weights, layers[DEAL_LAYER], count, summary, chosen, hidden)
    for row in range(count):
        rectify(hidden[row], layers[DEAL_LAYER].outputs)
    apply_layer(weights, layers[COMMON], count, hidden, chosen, common)
    apply_trunk(weights, layers[TRUNK], count, hidden, chosen, outlook)
    apply_layer(weights, layers[OUTLOOK], count, hidden, chosen, outlook)
    apply_layer(weights, layers[MIX], SEATS * count, hands, chosen, mixed)
    for seat in range(SEATS * count):
        values, shared = mixed[seat], outlook[seat // SEATS]
        for unit in range(np.uint64(width)):
            values[unit] = max(values[unit] + shared[unit], ZERO)
    apply_layer(weights, layers[VALUES], SEATS * count, mixed, chosen, hands)
    for row in range(count):
        margin, total = outlook[row, width], 0.0
        for place in range(SEATS):
            seat, own = seats[SEATS * row + place], hands[SEATS * row + place]
            undecided = (1 - seat.on_dealer_side) * (deals[row].open_calls > 0)
            out[row, place] = own[0] + 2 * margin * (seat.side_chance + undecided * own[1])
            total += out[row, place]
        for place in range(SEATS):
            out[row, place] += common[row, 0] - total / SEATS


@kernel
def _stage(table: Table, mover: int, deal: Deal, six: SeatRecords, place: int, work: Tiles) -> None:
    """Put one deal's features where `_value` reads them."""
    match = _new_match()[0]
    describe_match(table, mover, match)
    copy_into(work[0, place, :_DEAL_COLUMNS], deal)
    for seat in range(SEATS):
        inputs = work[1, SEATS * place + seat]
        copy_into(inputs[:_SEAT_COLUMNS], six[seat])
        inputs[_SEAT_COLUMNS] = match.levels_to_win[seat]
        inputs[_SEAT_COLUMNS + 1] = match.nearness_of_win[seat]
        inputs[_SEAT_COLUMNS + 2] = match.standing[seat]


@entry
def value_positions(
    weights: GivenReals,
    layers: Layers,
    chosen: IndexRows,
    work: Tiles,
    states: States,
    rows: GivenInts,
    out: RealRows,
) -> None:
    """As `value_states`, for these rows of the engine's own states."""
    deals, seats = _new_deals(), _new_seats()
    for index in range(len(rows)):
        state, place = states[rows[index]], index % _DEALS
        six = seats[SEATS * place : SEATS * (place + 1)]
        describe_state(state, deals[place], six)
        _stage(state.table, state.seat, deals[place], six, place, work)
        if place == _DEALS - 1 or index == len(rows) - 1:
            _value(weights, layers, chosen, work, deals, seats, out[index - place : index + 1])


@entry
def value_states(
    weights: GivenReals,
    layers: Layers,
    chosen: IndexRows,
    work: Tiles,
    states: AllSeeingRows,
    out: RealRows,
) -> tuple[int, int]:
    """With the model in every seat. Return the first bad row, and its problem."""
    table, own = new_table()[0], new_own()[0]
    deals, seats = _new_deals(), _new_seats()
    for row in range(len(states)):
        state, place = states[row], row % _DEALS
        problem = read_checked_state(state, table, own)
        if problem:
            return row, problem
        six = seats[SEATS * place : SEATS * (place + 1)]
        describe_for_critic(table, own.seat, state.hands, state.true_bottom, deals[place], six)
        _stage(table, own.seat, deals[place], six, place, work)
        if place == _DEALS - 1 or row == len(states) - 1:
            _value(weights, layers, chosen, work, deals, seats, out[row - place : row + 1])
    return NOTHING, FINE
