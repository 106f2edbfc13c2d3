"""Filling a player's batch from states. An input that is not wanted is an empty array."""

import numpy as np

from shengji_env.engine.constants import ACTIONS
from shengji_env.engine.history import HistoryRows, Logs, write_history
from shengji_env.engine.layout import AllSeeingRows, ObservationRecords
from shengji_env.engine.moves import legal_picks
from shengji_env.engine.observing import write_all_seeing, write_mask, write_observation
from shengji_env.engine.state import States, new_picks
from shengji_env.features.batches import describe_decision, list_actions
from shengji_env.features.layout import ActionRecords, MatchRecords, Situations
from shengji_env.features.matches import describe_match
from shengji_env.jit.compiling import entry, inlined
from shengji_env.jit.memory import (
    ByteRows,
    Ints,
    clear,
    copy_into,
    fetch_add,
    stack_allocator,
)

from .records import IN_BATCH, Decisions, Lanes, OneStretch, Players

ONE_DECISION = 2**32

_new_views = stack_allocator(np.int64, 2048)
_new_mask = stack_allocator(np.int8, ACTIONS)


@inlined
def _gather(lanes: Lanes, player: int, is_greedy: bool, most: int, room: int) -> tuple[int, int]:
    """Mark the first lanes that wait for a player, as many as fit. Count them, and their options.

    Of lanes with the same view only one is asked, and the others then recall its pick.
    """
    asked, rows, options = _new_views(), 0, 0
    clear(asked)
    for lane in lanes:
        if lane.waits_for != player:
            continue
        if rows == most or options + lane.options > room:
            break
        if lane.view_hash and is_greedy:
            if asked[lane.view_hash % len(asked)] == lane.view_hash:
                continue
            asked[lane.view_hash % len(asked)] = lane.view_hash
        lane.waits_for, rows, options = IN_BATCH, rows + 1, options + lane.options
    return rows, options


@entry
def describe_waiting(
    player: int,
    stretches: OneStretch,
    players: Players,
    lanes: Lanes,
    states: States,
    logs: Logs,
    sharers: int,
    filled: Ints,
    decisions: Decisions,
    rows: Ints,
    actions: Ints,
    described: ActionRecords,
    situations: Situations,
    matches: MatchRecords,
    observations: ObservationRecords,
    masks: ByteRows,
    histories: HistoryRows,
    all_seeing: AllSeeingRows,
) -> tuple[int, int]:
    """Describe the stretch's deals that wait for a player. Return the rows of the batch that it took.

    Each of the `sharers` claims its part of the batch in one step, so the parts leave no gaps:
    `filled[0]` counts the decisions in its high half, and their actions in its low half.
    """
    picks, mask, stretch = new_picks(), _new_mask(), stretches[0]
    count, options = _gather(
        lanes[stretch.first_lane : stretch.stop_lane],
        player,
        not players[player].temperature,
        len(decisions) // sharers,
        len(actions) // sharers,
    )
    row, first = divmod(fetch_add(filled, count * ONE_DECISION + options), ONE_DECISION)
    for index in range(stretch.first_lane, stretch.stop_lane):
        lane, state = lanes[index], states[index]
        if lane.waits_for != IN_BATCH:
            continue
        table, own, stop = state.table, state.seats[state.seat], first + lane.options
        write_mask(table, picks, legal_picks(table, own, picks), mask)
        list_actions(mask, actions[first:])
        rows[first:stop], decision = row, decisions[row]
        decision.lane, decision.deal, decision.seat = index, lane.deal, own.seat
        decision.seed, decision.order, decision.rests = lane.stream[0], lane.choices, lane.rests
        decision.first, decision.count, decision.view_hash = first, lane.options, lane.view_hash
        if len(situations):
            describe_decision(table, own, actions[first:stop], situations[row], described[first:])
        if len(matches):
            describe_match(table, own.seat, matches[row])
        if len(observations):
            write_observation(table, own, observations[row])
            copy_into(masks[row], mask)
        if len(histories):
            write_history(table, logs[index], own.seat, histories[row])
        if len(all_seeing):
            write_all_seeing(state, all_seeing[row])
        lane.choices += 1
        row, first = row + 1, stop
    return row - count, row
