"""Python's way in to one deal. A state is passed as an array of one: that is 20 times faster."""

from ..jit.compiling import entry, inlined
from ..jit.memory import ByteRows, Bytes, GivenInts, Ints
from .bidding import deal_on, fewest_copies
from .cards import pick_for
from .checking import read_checked
from .constants import AFTER_PACKET, NOTHING, PASS
from .dealing import lay_table
from .history import HistoryRows, Logs, apply_in_row, apply_logged, forget_unfinished, write_history
from .layout import AllSeeingRows, ObservationRecords
from .moves import legal_picks, restart_move
from .observing import write_all_seeing, write_mask, write_observation
from .restoring import cards_held, restore
from .state import Owns, State, States, Tables, new_picks


@entry
def lay(states: States, level: int, dealer: int, first: int) -> None:
    lay_table(states[0], level, dealer, first)


@entry
def deal(states: States) -> None:
    deal_on(states[0])


@entry
def legal_mask(states: States, seat: int, mask: Bytes) -> None:
    state, picks = states[0], new_picks()
    write_mask(state.table, picks, legal_picks(state.table, state.seats[seat], picks), mask)


@inlined
def _legal_pick(state: State, action: int) -> int:
    picks = new_picks()
    pick, is_legal = pick_for(state.table, action) if 0 <= action <= PASS else NOTHING, False
    for each in picks[: legal_picks(state.table, state.seats[state.seat], picks)]:
        is_legal |= each == pick
    return pick if is_legal else NOTHING


@entry
def step(states: States, logs: Logs, action: int) -> int:
    """Return whether the action completed a move; or NOTHING, if it is not legal."""
    pick = _legal_pick(states[0], action)
    return NOTHING if pick == NOTHING else apply_logged(states[0], pick, logs[0])


@entry
def step_each(states: States, logs: Logs, actions: GivenInts) -> int:
    """Apply an action to each state. At one that is not legal, stop and return its index."""
    for index in range(len(states)):
        pick = _legal_pick(states[index], actions[index])
        if pick == NOTHING:
            return index
        apply_in_row(states, logs, index, pick)
    return NOTHING


@entry
def drop_picks(states: States, logs: Logs) -> None:
    restart_move(states[0].table, states[0].seats[states[0].seat])
    forget_unfinished(logs[0])


@entry
def smallest_bid(states: States, strain: int) -> int:
    state = states[0]
    after_packet = state.seats[state.seat].turn == AFTER_PACKET
    return fewest_copies(state.table, state.seat, strain, after_packet)


@entry
def observe(states: States, seat: int, out: ObservationRecords, mask: Bytes) -> None:
    write_observation(states[0].table, states[0].seats[seat], out[0])
    legal_mask(states, seat, mask)


@entry
def observe_all(states: States, rows: GivenInts, out: AllSeeingRows) -> None:
    for index in range(len(rows)):
        write_all_seeing(states[rows[index]], out[index])


@entry
def observe_each(
    states: States, logs: Logs, out: ObservationRecords, masks: ByteRows, histories: HistoryRows
) -> None:
    """For the seat to move in each. `histories` is empty unless they are wanted."""
    picks = new_picks()
    for row in range(len(states)):
        table, own = states[row].table, states[row].seats[states[row].seat]
        write_observation(table, own, out[row])
        write_mask(table, picks, legal_picks(table, own, picks), masks[row])
        if len(histories):
            write_history(table, logs[row], own.seat, histories[row])


@entry
def read_view(seen: ObservationRecords, tables: Tables, owns: Owns) -> int:
    """Return the problem with the observation, if any."""
    return read_checked(seen[0], tables[0], owns[0])


@entry
def rebuild(
    tables: Tables, owns: Owns, hands: ByteRows, bottom: Bytes, states: States, sizes: Ints
) -> None:
    """Also report how many cards each other seat ought to hold."""
    restore(states[0], tables[0], owns[0], hands, bottom)
    for seat in range(len(sizes)):
        sizes[seat] = cards_held(tables[0], owns[0], seat)


@entry
def view_mask(tables: Tables, owns: Owns, mask: Bytes) -> None:
    picks = new_picks()
    write_mask(tables[0], picks, legal_picks(tables[0], owns[0], picks), mask)
