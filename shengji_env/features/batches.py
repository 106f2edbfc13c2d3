"""Features for whole batches."""

from ..engine.cards import pick_for
from ..engine.constants import ACTIONS
from ..engine.layout import AllSeeingRows, Observations
from ..engine.observing import read_observation
from ..engine.state import new_own, new_table
from ..jit.compiling import entry
from ..jit.memory import GivenByteRows, Ints
from ..knowledge.counting import new_count, size_up
from ..knowledge.threats import estimate_threats, new_threats
from .actions import describe_action
from .critic import describe_for_critic
from .layout import Actions, Deals, SeatRows, Situations
from .situation import describe_situation
from .suits import new_summaries, summarise_suits


@entry
def list_legal(masks: GivenByteRows, rows: Ints, actions: Ints, starts: Ints) -> None:
    total = 0
    for row in range(len(masks)):
        starts[row] = total
        for action in range(ACTIONS):
            if masks[row, action]:
                rows[total], actions[total] = row, action
                total += 1
    starts[len(masks)] = total


@entry
def describe_decisions(
    seen: Observations, starts: Ints, actions: Ints, situations: Situations, out: Actions
) -> None:
    table, own, count, suits = new_table()[0], new_own()[0], new_count()[0], new_summaries()
    threats = new_threats()[0]
    for row in range(len(seen)):
        read_observation(seen[row], table, own)
        size_up(table, own, count, True)
        estimate_threats(table, own, count, threats)
        summarise_suits(table, own, count, suits)
        describe_situation(table, own, count, threats, suits, situations[row])
        for index in range(starts[row], starts[row + 1]):
            pick = pick_for(table, actions[index])
            describe_action(table, own, count, threats, suits, situations[row], pick, out[index])


@entry
def describe_states(states: AllSeeingRows, deals: Deals, seats: SeatRows) -> None:
    table, own = new_table()[0], new_own()[0]
    for row in range(len(states)):
        read_observation(states[row].observation, table, own)
        hands, bottom = states[row].hands, states[row].true_bottom
        describe_for_critic(table, own.seat, hands, bottom, deals[row], seats[row])
