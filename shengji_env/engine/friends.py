"""The dealer's calls, and who they bring to the dealer's side."""

from ..jit.compiling import inlined, kernel
from ..jit.memory import Bytes, Ints
from .cards import pick_of, slots_of, split_pick
from .constants import CALLS, CARDS, PLAY, TO_MOVE, TRUMPS
from .seats import seats_at
from .state import Own, State, Table
from .turns import give_turn


@kernel
def name_dealer(table: Table, dealer: int) -> None:
    table.dealer = dealer
    for seat in range(seats_at(table)):
        partner = table.rules.teams and (seat - dealer) % 2 == 0
        table.dealer_side[seat] = seat == dealer or partner


@kernel
def start_play(state: State) -> None:
    table = state.table
    table.phase, table.leader = PLAY, table.dealer
    give_turn(state, table.dealer, TO_MOVE)


@kernel
def legal_calls(table: Table, own: Own, picks: Ints) -> int:
    stop = CARDS if table.rules.trump_calls else slots_of(table, TRUMPS)[0]
    count = 0
    for slot in range(stop):
        for copy in range(1, table.rules.decks + 1):
            if slot != own.first_call_slot or copy != own.first_call_copy:
                picks[count] = pick_of(slot, copy)
                count += 1
    return count


@kernel
def apply_call(state: State, pick: int) -> bool:
    """Of two calls, the first stays private until the second is made. Return whether all are."""
    table, own = state.table, state.seats[state.seat]
    slot, copy = split_pick(pick)
    last = table.rules.calls - 1
    if last and own.first_call_copy == 0:
        own.first_call_slot, own.first_call_copy = slot, copy
        return False
    table.call_slot[0], table.call_copy[0] = own.first_call_slot, own.first_call_copy
    table.call_slot[last], table.call_copy[last] = slot, copy
    own.first_call_slot = own.first_call_copy = 0
    start_play(state)
    return True


@inlined
def copies_until_call(table: Table, call: int) -> int:
    """1 if the next copy played is the called one; 0 or less once it has been played."""
    return table.call_copy[call] - table.gone[table.call_slot[call]]


@inlined
def answers_call(table: Table, slot: int, copies: int) -> bool:
    """Whether playing these copies now would play a called one."""
    for call in range(CALLS):
        if table.call_slot[call] == slot and 0 < copies_until_call(table, call) <= copies:
            return True
    return False


@inlined
def has_unplayed_call(table: Table) -> bool:
    for call in range(CALLS):
        if copies_until_call(table, call) > 0:
            return True
    return False


@inlined
def brings_friend(table: Table, play: Bytes) -> bool:
    """Whether this play, not yet counted as gone, holds a called copy."""
    for call in range(CALLS):
        if answers_call(table, table.call_slot[call], play[table.call_slot[call]]):
            return True
    return False
