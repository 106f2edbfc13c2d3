"""Filling the networks' inputs from states. An input that is not wanted is an empty array."""

import numpy as np

from shengji_env.engine.chance import derive_seed
from shengji_env.engine.checking import read_checked_state
from shengji_env.engine.constants import ACTIONS, CARDS, NOTHING, SEATS
from shengji_env.engine.history import HistoryRows, Logs, write_history
from shengji_env.engine.layout import AllSeeingRows, ObservationRecords
from shengji_env.engine.moves import legal_picks
from shengji_env.engine.observing import write_all_seeing, write_mask, write_observation
from shengji_env.engine.seats import seat_after, seats_at
from shengji_env.engine.state import States, new_own, new_picks, new_table
from shengji_env.features.batches import describe_decision, list_actions
from shengji_env.features.critic import describe_for_critic
from shengji_env.features.layout import ActionRecords, Deals, MatchRecords, SeatRows, Situations
from shengji_env.features.matches import describe_match
from shengji_env.jit.compiling import entry
from shengji_env.jit.memory import ByteRows, Ints, clear, copy_into, stack_allocator

from .advancing import is_at_rest
from .records import Decisions, Lanes, Players

_new_mask = stack_allocator(np.int8, ACTIONS)
_new_hands = stack_allocator(np.dtype([("rows", "i1", (SEATS, CARDS))]), 1)


@entry
def describe_waiting(
    states: States,
    logs: Logs,
    lanes: Lanes,
    players: Players,
    player: int,
    decisions: Decisions,
    rows: Ints,
    actions: Ints,
    described: ActionRecords,
    situations: Situations,
    matches: MatchRecords,
    observations: ObservationRecords,
    masks: ByteRows,
    histories: HistoryRows,
) -> tuple[int, int]:
    """Describe the first deals that wait for a player, as many as fit, from the mover's view alone.

    Return the numbers of decisions and of actions. So a new deal begins where one has ended.
    """
    picks, mask, row, first = new_picks(), _new_mask(), 0, 0
    for index in range(len(lanes)):
        lane = lanes[index]
        if lane.waits_for != player:
            continue
        if row == len(decisions) or first + ACTIONS > len(actions):
            break
        table, own = states[index].table, states[index].seats[states[index].seat]
        write_mask(table, picks, legal_picks(table, own, picks), mask)
        stop = first + list_actions(mask, actions[first:])
        rows[first:stop], decision = row, decisions[row]
        decision.seed = lane.stream[0] = derive_seed(lane.stream[0], 0)
        decision.lane, decision.deal, decision.seat = index, lane.deal, own.seat
        decision.order, decision.rests = lane.choices, lane.rests
        decision.first, decision.count = first, stop - first
        if len(situations):
            describe_decision(table, own, actions[first:stop], situations[row], described[first:])
        if len(matches):
            describe_match(table, own.seat, matches[row])
        if len(observations):
            write_observation(table, own, observations[row])
            copy_into(masks[row], mask)
        if len(histories):
            write_history(table, logs[index], own.seat, histories[row])
        lane.choices += 1
        row, first = row + 1, stop
    players[player].waiting -= row
    return row, first


@entry
def describe_resting(
    states: States, deals: Deals, seats: SeatRows, matches: MatchRecords, all_seeing: AllSeeingRows
) -> None:
    """Describe deals for a critic."""
    hands = _new_hands()[0].rows
    for row in range(len(states)):
        state = states[row]
        clear(hands)
        for place in range(seats_at(state.table)):
            copy_into(hands[place], state.seats[seat_after(state.table, state.seat, place)].hand)
        describe_for_critic(state.table, state.seat, hands, state.bottom, deals[row], seats[row])
        if len(matches):
            describe_match(state.table, state.seat, matches[row])
        if len(all_seeing):
            write_all_seeing(state, all_seeing[row])


@entry
def first_not_at_rest(states: AllSeeingRows) -> int:
    """Return such a row of these checked states, or NOTHING."""
    table, own = new_table()[0], new_own()[0]
    for row in range(len(states)):
        read_checked_state(states[row], table, own)
        if not is_at_rest(table, own):
            return row
    return NOTHING
