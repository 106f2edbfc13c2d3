"""Stepping many deals in one call. Each deal touches only its own row of every array."""

from typing import Annotated, Any

import numpy as np

from .cards import action_for, pick_for
from .chance import derive_seed
from .compiling import array_of, entry, inlined, kernel
from .constants import ACTIONS, NOTHING, OVER, SEATS
from .dealing import start_seeded_deal
from .history import Histories, Logs, apply_logged, start_log, write_history
from .layout import Observations
from .memory import ByteRows, FlagRows, Flags, FloatRows, GivenInts, Ints, clear, copy_into
from .moves import apply_pick, legal_picks
from .observing import write_observation
from .state import RULES, State, States, new_picks

# Deals that a batch draws for itself have this bit in their seeds, and the arena's never do.
DRAWN_SEED_BIT = 1 << 62

# What the batch keeps of each deal beside its state: small, so that checking actions is quick.
LANE = np.dtype(
    [
        ("legal", "u1", 32),  # a bit for each action
        ("seed", "i8"),  # of the deal in progress
        ("rules", RULES),
        ("level", "i1"),  # of each new deal, or DRAWN
        ("dealer", "i1"),
        ("autoreset", "?"),
        ("over", "?"),
    ],
    align=True,
)
Lanes = Annotated[Any, array_of(LANE)]
Points = Annotated[Any, array_of(np.int32, 2)]


@entry
def draw_seeds(seed: int, seeds: Ints) -> None:
    for index in range(len(seeds)):
        seeds[index] = derive_seed(seed, index) | DRAWN_SEED_BIT


@kernel
def _start_deal(states: States, lanes: Lanes, logs: Logs, row: int) -> None:
    lane = lanes[row]
    copy_into(states[row].table.rules, lane.rules)
    start_seeded_deal(states[row], lane.seed, lane.level, lane.dealer)
    lane.over = False
    if len(logs):
        start_log(states[row], logs[row])


@entry
def start_deals(states: States, lanes: Lanes, logs: Logs, rows: GivenInts) -> None:
    for row in rows:
        _start_deal(states, lanes, logs, row)


@entry
def first_illegal(lanes: Lanes, rows: GivenInts, actions: GivenInts) -> int:
    for index in range(len(rows)):
        lane, action = lanes[rows[index]], actions[index]
        if not (
            lane.over or (0 <= action < ACTIONS and lane.legal[action >> 3] >> (action & 7) & 1)
        ):
            return index
    return NOTHING


@inlined
def _play_to_choice(state: State, pick: int, logs: Logs, row: int, picks: Ints) -> int:
    """Apply a pick and all forced ones after it. Return the legal picks' number: 0 at the end."""
    while True:
        if pick != NOTHING and len(logs):
            apply_logged(state, pick, logs[row])
        elif pick != NOTHING:
            apply_pick(state, pick)
        count = legal_picks(state.table, state.seats[state.seat], picks)
        if count != 1:
            return count
        pick = picks[0]


@entry
def advance(
    start: int,
    stop: int,
    states: States,
    lanes: Lanes,
    logs: Logs,
    rows: GivenInts,
    actions: GivenInts,
    observations: Observations,
    masks: ByteRows,
    seats: Ints,
    rewards: FloatRows,
    done: Flags,
    points: Points,
    dealer_side: FlagRows,
    histories: Histories,
) -> None:
    """Apply checked actions (NOTHING after a reset) to `rows[start:stop]`, and report on each.

    `logs` and `histories` are empty unless a history is wanted.
    """
    picks = new_picks()
    for index in range(start, stop):
        row, action = rows[index], actions[index]
        state, lane = states[row], lanes[row]
        table = state.table
        pick = NOTHING if lane.over or action == NOTHING else pick_for(table, action)
        count = _play_to_choice(state, pick, logs, row, picks)

        over = table.phase == OVER
        done[index] = over
        for seat in range(SEATS):
            rewards[index, seat] = state.result.rewards[seat] if over and not lane.over else 0.0
            points[index, seat] = state.result.points[seat] if over else table.points[seat]
            dealer_side[index, seat] = table.dealer_side[seat]
        lane.over = over
        if over and lane.autoreset:
            lane.seed = derive_seed(lane.seed, 2) | DRAWN_SEED_BIT
            _start_deal(states, lanes, logs, row)
            count = _play_to_choice(state, NOTHING, logs, row, picks)

        seats[index] = state.seat
        write_observation(table, state.seats[state.seat], observations[index])
        if len(logs):
            write_history(table, logs[row], state.seat, histories[index])
        clear(masks[index])
        clear(lane.legal)
        for choice in range(count):
            action = action_for(table, picks[choice])
            masks[index, action] = 1
            lane.legal[action >> 3] |= 1 << (action & 7)
