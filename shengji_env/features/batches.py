"""Features for whole batches."""

from ..engine.cards import pick_for, slots_with
from ..engine.checking import (
    BAD_MASK_VALUE,
    FINE,
    count_allowed,
    read_checked,
    read_checked_state,
    read_decision,
)
from ..engine.constants import CARDS, NOTHING, PASS
from ..engine.layout import AllSeeingRows, ObservationRecords
from ..engine.state import Own, Table, new_own, new_picks, new_table
from ..jit.bits import lowest_bit
from ..jit.compiling import entry, kernel
from ..jit.memory import GivenByteRows, GivenBytes, Ints
from ..knowledge.counting import new_count
from ..knowledge.threats import new_threats
from .actions import describe_action
from .critic import describe_for_critic
from .layout import ActionRecords, Deals, MatchRecords, SeatRows, Situation, Situations
from .matches import describe_match
from .situation import describe_situation, study
from .suits import new_summaries


@kernel
def list_actions(mask: GivenBytes, actions: Ints) -> int:
    """Write the actions that a mask allows, in ascending order, and return their number."""
    count = 0
    for first in range(0, PASS, CARDS):
        allowed = slots_with(mask[first:], 1)
        while allowed:
            actions[count], allowed = first + lowest_bit(allowed), allowed & (allowed - 1)
            count += 1
    if mask[PASS]:
        actions[count] = PASS
    return count + mask[PASS]


@entry
def list_legal(masks: GivenByteRows, rows: Ints, actions: Ints, starts: Ints) -> tuple[int, int]:
    """Each of these entries returns the first bad row, and its problem."""
    starts[0] = 0
    for row in range(len(masks)):
        if count_allowed(masks[row]) == NOTHING:
            return row, BAD_MASK_VALUE
        starts[row + 1] = starts[row] + list_actions(masks[row], actions[starts[row] :])
        rows[starts[row] : starts[row + 1]] = row
    return NOTHING, FINE


@kernel
def describe_decision(
    table: Table, own: Own, actions: Ints, situation: Situation, out: ActionRecords
) -> None:
    """Describe a view's situation, and each of these legal actions."""
    count, threats, suits, picks = new_count()[0], new_threats()[0], new_summaries(), new_picks()
    for index in range(len(actions)):
        picks[index] = pick_for(table, actions[index])
    study(table, own, picks[: len(actions)], count, threats, suits)
    describe_situation(table, own, count, threats, suits, situation)
    for index in range(len(actions)):
        describe_action(table, own, count, threats, suits, situation, picks[index], out[index])


@entry
def describe_decisions(
    seen: ObservationRecords,
    masks: GivenByteRows,
    starts: Ints,
    actions: Ints,
    situations: Situations,
    out: ActionRecords,
) -> tuple[int, int]:
    table, own, picks = new_table()[0], new_own()[0], new_picks()
    for row in range(len(seen)):
        _, problem = read_decision(seen[row], masks[row], table, own, picks)
        if problem:
            return row, problem
        start, stop = starts[row], starts[row + 1]
        describe_decision(table, own, actions[start:stop], situations[row], out[start:stop])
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
