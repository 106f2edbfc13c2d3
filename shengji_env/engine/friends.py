"""The dealer's calls, and who they bring to the dealer's side."""

from ..jit.compiling import inlined, kernel
from ..jit.memory import Ints
from .cards import pick_of, slots_of, split_pick
from .constants import CALLS, CARDS, DECKS, PLAY, TRUMPS
from .state import Own, State, Table


@kernel
def legal_calls(table: Table, own: Own, picks: Ints) -> int:
    stop = CARDS if table.rules.trump_calls else slots_of(table, TRUMPS)[0]
    count = 0
    for slot in range(stop):
        for copy in range(1, DECKS + 1):
            if slot != own.first_call_slot or copy != own.first_call_copy:
                picks[count] = pick_of(slot, copy)
                count += 1
    return count


@kernel
def apply_call(state: State, pick: int) -> bool:
    """The first call stays private until the second is made. Return whether both are."""
    table, own = state.table, state.seats[state.seat]
    slot, copy = split_pick(pick)
    if own.first_call_copy == 0:
        own.first_call_slot, own.first_call_copy = slot, copy
        return False
    table.call_slot[0], table.call_copy[0] = own.first_call_slot, own.first_call_copy
    table.call_slot[1], table.call_copy[1] = slot, copy
    own.first_call_slot = own.first_call_copy = 0
    table.phase = PLAY
    table.leader = table.dealer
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


@kernel
def settle_unplayed_calls(table: Table) -> None:
    for call in range(CALLS):
        if copies_until_call(table, call) > 0:
            table.dealer_side[table.burier] = 1
