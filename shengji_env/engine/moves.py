"""The two verbs of the game, for every phase: list the legal picks, and apply one."""

from ..jit.compiling import kernel
from ..jit.memory import Ints
from .bidding import apply_bid, legal_bids, start_swaps
from .bottom import bury_picks, legal_buries
from .cards import split_pick
from .constants import BID, BURY, CALL, FINISH, PLAY, SWAP, WAITING
from .following import add_follow_pick, begin_follow, legal_follows
from .friends import apply_call, legal_calls
from .leading import legal_leads, settle_lead
from .state import Own, State, Table
from .tricks import play_picks
from .turns import add_pick, return_picks


@kernel
def legal_picks(table: Table, own: Own, picks: Ints) -> int:
    """Write the legal picks, each once, and return their number: 0 out of turn."""
    if own.turn == WAITING:
        return 0
    if table.phase == PLAY:
        return legal_follows(table, own, picks) if table.plays else legal_leads(table, own, picks)
    if table.phase == BURY:
        return legal_buries(table, own, picks)
    if table.phase == CALL:
        return legal_calls(table, own, picks)
    return legal_bids(table, own, picks)


@kernel
def apply_pick(state: State, pick: int) -> bool:
    """Apply a legal pick, and return whether it completed a move."""
    table, own = state.table, state.seats[state.seat]
    if table.phase == BID or table.phase == SWAP:
        apply_bid(state, pick)
        return True
    if table.phase == CALL:
        return apply_call(state, pick)
    slot, copies = split_pick(pick)
    if table.phase == BURY:
        add_pick(own, slot, copies)
        if own.picked < table.bottom_size:
            return False
        bury_picks(state)
        start_swaps(state)
        return True
    if table.plays:
        add_follow_pick(table, own, slot, copies)
        if own.picked < table.lead_size:
            return False
    elif pick == FINISH:
        settle_lead(state)
    else:
        add_pick(own, slot, copies)
        return False
    play_picks(state)
    return True


@kernel
def restart_move(table: Table, own: Own) -> None:
    """Take back the unfinished picks."""
    return_picks(own)
    own.first_call_slot = own.first_call_copy = 0
    if table.phase == PLAY and table.plays:
        begin_follow(table, own)
