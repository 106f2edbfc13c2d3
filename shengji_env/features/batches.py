"""Features for whole batches."""

from ..engine.cards import pick_for
from ..engine.checking import (
    BAD_MASK_VALUE,
    FINE,
    count_allowed,
    read_checked,
    read_checked_state,
    read_decision,
)
from ..engine.constants import ACTIONS, NOTHING
from ..engine.layout import AllSeeingRows, ObservationRecords
from ..engine.state import new_own, new_picks, new_table
from ..jit.compiling import entry
from ..jit.memory import GivenByteRows, Ints
from ..knowledge.counting import new_count
from ..knowledge.threats import new_threats
from .actions import describe_action
from .critic import describe_for_critic
from .layout import ActionRecords, Deals, MatchRecords, SeatRows, Situations
from .matches import describe_match
from .situation import describe_situation, study
from .suits import new_summaries


@entry
def list_legal(masks: GivenByteRows, rows: Ints, actions: Ints, starts: Ints) -> tuple[int, int]:
    """Each of these returns the first bad row, and its problem."""
    total = 0
    for row in range(len(masks)):
        starts[row] = total
        if count_allowed(masks[row]) == NOTHING:
            return row, BAD_MASK_VALUE
        for action in range(ACTIONS):
            if masks[row, action]:
                rows[total], actions[total] = row, action
                total += 1
    starts[len(masks)] = total
    return NOTHING, FINE


@entry
def describe_decisions(
    seen: ObservationRecords,
    masks: GivenByteRows,
    starts: Ints,
    actions: Ints,
    situations: Situations,
    out: ActionRecords,
) -> tuple[int, int]:
    table, own, count, suits = new_table()[0], new_own()[0], new_count()[0], new_summaries()
    threats, picks = new_threats()[0], new_picks()
    for row in range(len(seen)):
        allowed, problem = read_decision(seen[row], masks[row], table, own, picks)
        if problem:
            return row, problem
        study(table, own, picks[:allowed], count, threats, suits)
        describe_situation(table, own, count, threats, suits, situations[row])
        for index in range(starts[row], starts[row + 1]):
            pick = pick_for(table, actions[index])
            describe_action(table, own, count, threats, suits, situations[row], pick, out[index])
    return NOTHING, FINE


@entry
def describe_states(states: AllSeeingRows, deals: Deals, seats: SeatRows) -> tuple[int, int]:
    table, own = new_table()[0], new_own()[0]
    for row in range(len(states)):
        problem = read_checked_state(states[row], table, own)
        if problem:
            return row, problem
        hands, bottom = states[row].hands, states[row].true_bottom
        describe_for_critic(table, own.seat, hands, bottom, deals[row], seats[row])
    return NOTHING, FINE


@entry
def describe_matches(seen: ObservationRecords, out: MatchRecords) -> tuple[int, int]:
    table, own = new_table()[0], new_own()[0]
    for row in range(len(seen)):
        problem = read_checked(seen[row], table, own)
        if problem:
            return row, problem
        describe_match(table, own.seat, out[row])
    return NOTHING, FINE
