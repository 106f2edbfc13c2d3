"""Stepping many deals in one call. Each deal touches only its own row of every array."""

from typing import Annotated, Any

import numpy as np

from ..jit.compiling import array_of, entry, inlined, kernel
from ..jit.memory import (
    BoolRows,
    Bools,
    ByteRows,
    GivenInts,
    IntRows,
    Ints,
    RealRows,
    copy_into,
    fetch_add,
    prefetch,
)
from .cards import pick_for, slots_with
from .chance import derive_seed
from .constants import CARDS, DRAWN_SEED_BIT, NOTHING, OVER, PASS
from .dealing import start_seeded_deal
from .history import HistoryRows, Logs, apply_in_row, start_log, write_history
from .house_rules import RULES
from .layout import ObservationRecords
from .matches import seed_of_deal, start_next_deal
from .moves import legal_picks
from .observing import write_mask, write_observation
from .seats import seat_after, seats_at
from .state import States, new_picks

_CARD_WORDS = PASS // CARDS
_DEALS_PER_CLAIM = 32
_SPINS = 20_000  # about 100 µs

# A thread's share is its next row and its end, in a cache line of their own. The first share also
# counts the rows written.
SHARE_WORDS, _WRITTEN = 16, 8

# What the batch keeps of each deal beside its state: small, so that checking actions is quick.
LANE = np.dtype(
    [
        ("legal", "i8", _CARD_WORDS + 1),  # a bit for each action, CARDS to a word
        ("seed", "i8"),  # of the episode in progress
        ("deal_seed", "i8"),  # of its deal in progress, or NOTHING for one that was given
        ("deal", "i4"),  # that deal's number within a match
        ("rules", RULES),
        ("level", "i1"),  # of each episode's first deal, or DRAWN
        ("dealer", "i1"),
        ("plays_matches", "?"),
        ("autoreset", "?"),
        ("over", "?"),
    ],
    align=True,
)
Lanes = Annotated[Any, array_of(LANE)]
PointRows = Annotated[Any, array_of(np.int32, 2)]


@entry
def draw_seeds(seed: int, seeds: Ints) -> None:
    for index in range(len(seeds)):
        seeds[index] = derive_seed(seed, index) | DRAWN_SEED_BIT


@kernel
def _start_episode(states: States, lanes: Lanes, logs: Logs, row: int) -> None:
    lane = lanes[row]
    copy_into(states[row].table.rules, lane.rules)
    lane.deal_seed = seed_of_deal(lane.seed, 0) if lane.plays_matches else lane.seed
    start_seeded_deal(states[row], lane.deal_seed, lane.level, lane.dealer)
    lane.deal, lane.over = 0, False
    if len(logs):
        start_log(states[row], logs[row])


@entry
def start_episodes(states: States, lanes: Lanes, logs: Logs, rows: GivenInts) -> None:
    for row in rows:
        _start_episode(states, lanes, logs, row)


@kernel
def _go_on(states: States, lanes: Lanes, logs: Logs, row: int) -> None:
    """After a finished deal: to the next episode, or to the next deal of this match."""
    lane = lanes[row]
    if lane.over:
        lane.seed = derive_seed(lane.seed, 2) | DRAWN_SEED_BIT
        _start_episode(states, lanes, logs, row)
        return
    lane.deal += 1
    lane.deal_seed = seed_of_deal(lane.seed, lane.deal)
    start_next_deal(states[row], lane.deal_seed)
    if len(logs):
        start_log(states[row], logs[row])


@entry
def first_illegal(lanes: Lanes, rows: GivenInts, actions: GivenInts) -> int:
    for index in range(len(rows)):
        lane, action = lanes[rows[index]], actions[index]
        legal = 0 <= action <= PASS and lane.legal[action // CARDS] >> (action % CARDS) & 1
        if not (legal or lane.over):
            return index
    return NOTHING


@inlined
def play_to_choice(states: States, logs: Logs, row: int, pick: int, picks: Ints) -> int:
    """Apply a pick and all forced ones after it. Return the legal picks' number: 0 at the end."""
    state = states[row]
    while True:
        if pick != NOTHING:
            apply_in_row(states, logs, row, pick)
        count = legal_picks(state.table, state.seats[state.seat], picks)
        if count != 1:
            return count
        pick = picks[0]


@inlined
def _claim(shares: IntRows, thread: int) -> tuple[int, int]:
    """The next few deals of this thread's share, or else of a slower thread's."""
    for other in range(len(shares)):
        share = shares[(thread + other) % len(shares)]
        start = fetch_add(share, _DEALS_PER_CLAIM)
        if start < share[1]:
            return start, min(start + _DEALS_PER_CLAIM, share[1])
    return 0, 0


@entry
def share_out(deals: int, shares: IntRows) -> None:
    for thread in range(len(shares)):
        shares[thread, 0] = deals * thread // len(shares)
        shares[thread, 1] = deals * (thread + 1) // len(shares)
    shares[0, _WRITTEN] = 0


@entry
def advance(
    thread: int,
    shares: IntRows,
    states: States,
    lanes: Lanes,
    logs: Logs,
    rows: GivenInts,
    actions: GivenInts,
    observations: ObservationRecords,
    masks: ByteRows,
    seats: Ints,
    rewards: RealRows,
    done: Bools,
    points: PointRows,
    dealer_side: BoolRows,
    deal_done: Bools,
    match_winners: BoolRows,
    histories: HistoryRows,
) -> bool:
    """Apply checked actions (NOTHING after a reset) to these rows, and report on each.

    The arrays by seat have a column for each seat at these deals' tables.
    `logs` and `histories` are empty unless a history is wanted. Return whether every thread's
    rows are known to be written.
    """
    picks = new_picks()
    index, stop = _claim(shares, thread)
    written = 0
    while index < stop:
        if index + 2 < len(rows):  # a batch outgrows the cache, and a step is shorter than a miss
            prefetch(states[rows[index + 2]].table)
            coming = states[rows[index + 1]]
            prefetch(coming.seats[coming.seat])
            prefetch(coming.seats[seat_after(coming.table, coming.seat, 1)])
        row, action = rows[index], actions[index]
        state, lane = states[row], lanes[row]
        table = state.table
        pick = NOTHING if lane.over or action == NOTHING else pick_for(table, action)
        count = play_to_choice(states, logs, row, pick, picks)

        over, match_won = table.phase == OVER, False
        for seat in range(seats_at(table)):
            rewards[index, seat] = state.result.rewards[seat] if over and not lane.over else 0.0
            points[index, seat] = state.result.points[seat] if over else table.points[seat]
            dealer_side[index, seat] = table.dealer_side[seat]
            won = over and lane.plays_matches and state.result.won_match[seat] > 0
            match_winners[index, seat] = won
            match_won |= won
        deal_done[index] = over
        done[index] = lane.over = match_won if lane.plays_matches else over
        if over and (lane.autoreset or not lane.over):
            _go_on(states, lanes, logs, row)
            count = play_to_choice(states, logs, row, NOTHING, picks)

        seats[index] = state.seat
        write_observation(table, state.seats[state.seat], observations[index])
        if len(logs):
            write_history(table, logs[row], state.seat, histories[index])
        write_mask(table, picks, count, masks[index])
        for word in range(_CARD_WORDS):
            lane.legal[word] = slots_with(masks[index, word * CARDS :], 1)
        lane.legal[_CARD_WORDS] = masks[index, PASS]

        index, written = index + 1, written + 1
        if index == stop:
            index, stop = _claim(shares, thread)

    # The others are a few deals from done, and to sleep and be woken would take longer than that.
    counter = shares[0, _WRITTEN:]
    fetch_add(counter, written)
    for _ in range(_SPINS if thread == 0 else 0):
        if fetch_add(counter, 0) == len(rows):
            return True
    return False
