"""From the view of the seat to move, and a guess at the hidden cards, to a state."""

from ..jit.compiling import inlined, kernel
from ..jit.memory import ByteRows, Bytes, clear, copy_into
from .bidding import cards_to_deal, packet_size
from .cards import cards_in
from .constants import AFTER_PACKET, BID, BURY, PLAY
from .seats import seats_at, steps_between
from .state import Own, State, Table


@kernel
def cards_held(table: Table, own: Own, seat: int) -> int:
    """How many cards another seat holds, as the seat to move can tell."""
    if table.phase == PLAY:
        has_played = steps_between(table, table.leader, seat) < table.plays
        return table.hand_size - (table.lead_size if has_played else 0)
    if own.turn != AFTER_PACKET:
        return table.rules.hand_size
    mine = cards_in(own.hand)
    still_waits = steps_between(table, table.first, seat) > steps_between(
        table, table.first, own.seat
    )
    return (mine - 1) // packet_size(table) * packet_size(table) if still_waits else mine


@inlined
def bottom_is_hidden(table: Table, own: Own) -> bool:
    """Whether a bottom lies on the table that the seat to move has not seen."""
    return own.turn != AFTER_PACKET and table.burier != own.seat


@kernel
def restore(state: State, table: Table, own: Own, hands: ByteRows, bottom: Bytes) -> None:
    """`hands` has a row for each seat; the mover's own is not read, nor a bottom that it knows.

    While bids are open the caller also writes the cards not yet dealt, the bottom's included,
    at the end of `state.deck`. Other seats' memories of earlier buries are left empty.
    """
    copy_into(state.table, table)
    clear(state.seats)
    clear(state.result)
    state.seat, state.dealt = own.seat, 0
    for seat in range(seats_at(table)):
        state.seats[seat].seat = seat
        copy_into(state.seats[seat].hand, hands[seat])
        state.dealt += cards_held(table, own, seat)
    if table.phase != BID:
        state.dealt = cards_to_deal(table)
    copy_into(state.seats[own.seat], own)
    if bottom_is_hidden(table, own):
        copy_into(state.bottom, bottom)
    else:
        copy_into(state.bottom, own.bottom)
    if table.phase != BID and table.phase != BURY:
        copy_into(state.seats[table.burier].bottom, state.bottom)
