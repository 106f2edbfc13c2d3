"""Bids: during the deal, in rounds, and as swaps; and the trump from the bottom."""

from ..jit.compiling import inlined, kernel
from ..jit.memory import Bytes, Ints, copy_into
from .bottom import take_bottom
from .cards import CARD_AT, SLOT_OF, card_at, pick_of, slot_of, split_pick
from .constants import (
    AFTER_PACKET,
    CALL,
    CARDS,
    DECKS,
    FEWEST_JOKERS,
    LITTLE_JOKER,
    NO_TRUMP,
    NOBODY,
    NOTHING,
    PASS,
    PRINTED_SUITS,
    RANKS,
    STRAINS,
    SWAP,
    TO_MOVE,
    WHOLE_HAND,
)
from .friends import name_dealer, start_play
from .seats import seat_after, seats_at
from .state import Own, State, Table, new_row
from .turns import give_turn


@inlined
def cards_to_deal(table: Table) -> int:
    return table.rules.seats * table.rules.hand_size


@inlined
def packet_size(table: Table) -> int:
    """A hand's last packet may be shorter."""
    return table.rules.hand_size if table.rules.packet == WHOLE_HAND else table.rules.packet


@inlined
def strain_of(card: int) -> int:
    return card // RANKS if card < LITTLE_JOKER else PRINTED_SUITS + card - LITTLE_JOKER


@inlined
def strain_slot(table: Table, strain: int) -> int:
    """The slot of the card that bids this strain."""
    if strain < PRINTED_SUITS:
        return slot_of(table, RANKS * strain + table.level)
    return LITTLE_JOKER + strain - PRINTED_SUITS


@inlined
def fewest_copies(table: Table, seat: int, strain: int, after_packet: bool) -> int:
    """The smallest legal bid in a strain; more than DECKS if there is none."""
    may_outbid_itself = after_packet and (strain == table.bid_strain or table.rules.overturn_own)
    if seat == table.bidder and not may_outbid_itself:
        return DECKS + 1
    # More cards always win; strain order breaks a tie only once there is a dealer.
    is_ranked = table.rules.suit_order or strain >= PRINTED_SUITS
    wins_tie = table.dealer != NOBODY and strain > table.bid_strain and is_ranked
    floor = 1 if strain < PRINTED_SUITS else min(FEWEST_JOKERS, table.rules.decks)
    return max(floor, table.bid_copies + (0 if wins_tie else 1))


@kernel
def can_bid(table: Table, own: Own, after_packet: bool) -> bool:
    for strain in range(STRAINS):
        fewest = fewest_copies(table, own.seat, strain, after_packet)
        if own.hand[strain_slot(table, strain)] >= fewest:
            return True
    return False


@kernel
def legal_bids(table: Table, own: Own, picks: Ints) -> int:
    count = 0
    for strain in range(STRAINS):
        slot = strain_slot(table, strain)
        fewest = fewest_copies(table, own.seat, strain, own.turn == AFTER_PACKET)
        for copies in range(fewest, own.hand[slot] + 1):
            picks[count] = pick_of(slot, copies)
            count += 1
    picks[count] = PASS
    return count + 1


@kernel
def _reorder(row: Bytes, origins: Bytes) -> None:
    before = new_row()
    copy_into(before, row)
    for slot in range(CARDS):
        row[slot] = before[origins[slot]]


@kernel
def _set_trump(state: State, trump: int) -> None:
    """Slots depend on the trump, so every row that can hold cards by now is sorted again."""
    table = state.table
    if trump == table.trump:
        return
    origins = new_row()
    for slot in range(CARDS):
        origins[slot] = SLOT_OF[table.level, table.trump, CARD_AT[table.level, trump, slot]]
    table.trump = trump
    _reorder(state.bottom, origins)
    for seat in range(seats_at(table)):
        _reorder(state.seats[seat].hand, origins)
        _reorder(table.shown[seat], origins)
        if table.has_buried[seat]:
            _reorder(state.seats[seat].bottom, origins)
            _reorder(state.seats[seat].passed_on, origins)


@kernel
def _flip_bottom(state: State) -> None:
    table = state.table
    best = NOTHING
    for card in state.deck[cards_to_deal(table) : table.rules.decks * CARDS]:
        if card < LITTLE_JOKER:
            rank = RANKS if card % RANKS == table.level else card % RANKS
            size = rank * PRINTED_SUITS + card // RANKS
            if size > best:
                best = size
                table.flipped = card
    if table.flipped != NOTHING:
        _set_trump(state, table.flipped // RANKS)


@kernel
def _ask(state: State, start: int) -> bool:
    """Give the turn to the first seat from `start` to the round's end that can bid, if any."""
    seat = start
    while not can_bid(state.table, state.seats[seat], False):
        if seat == state.table.round_end:
            return False
        seat = seat_after(state.table, seat, 1)
    give_turn(state, seat, TO_MOVE)
    return True


@kernel
def _end_round(state: State) -> None:
    table = state.table
    if table.phase == SWAP and table.rules.teams:
        start_play(state)
        return
    if table.phase == SWAP:
        table.phase = CALL
        give_turn(state, table.dealer, TO_MOVE)
        return
    if table.dealer == NOBODY:
        name_dealer(table, table.first if table.bidder == NOBODY else table.bidder)
        table.round_end = seat_after(table, table.dealer, seats_at(table) - 1)
        if _ask(state, table.dealer):
            return
    if table.bidder == NOBODY:
        _flip_bottom(state)
    take_bottom(state, table.dealer)


@kernel
def deal_on(state: State) -> None:
    """Deal packets until a receiver can bid; after the last one, start the first round."""
    table = state.table
    packet, seats = packet_size(table), table.rules.seats
    in_whole_packets = table.rules.hand_size // packet * packet * seats
    while state.dealt < cards_to_deal(table):
        is_whole = state.dealt < in_whole_packets
        size = packet if is_whole else table.rules.hand_size % packet
        seat = (table.first + (state.dealt - (0 if is_whole else in_whole_packets)) // size) % seats
        own = state.seats[seat]
        for index in range(state.dealt, state.dealt + size):
            own.hand[slot_of(table, state.deck[index])] += 1
        state.dealt += size
        if can_bid(table, own, True):
            give_turn(state, seat, AFTER_PACKET)
            return
    for card in state.deck[cards_to_deal(table) : table.rules.decks * CARDS]:
        state.bottom[slot_of(table, card)] += 1
    if not _ask(state, table.first):
        _end_round(state)


@kernel
def start_swaps(state: State) -> None:
    table = state.table
    table.phase = SWAP
    table.round_end = seat_after(table, table.burier, seats_at(table) - 1)
    if not (table.rules.swaps and _ask(state, seat_after(table, table.burier, 1))):
        _end_round(state)


@kernel
def _show_bid(state: State, pick: int) -> None:
    table = state.table
    slot, copies = split_pick(pick)
    strain = strain_of(card_at(table, slot))
    table.bidder, table.bid_strain, table.bid_copies = state.seat, strain, copies
    table.bids[state.seat, strain] = copies
    table.shown[state.seat, slot] = copies
    _set_trump(state, min(strain, NO_TRUMP))


@kernel
def apply_bid(state: State, pick: int) -> None:
    table, seat = state.table, state.seat
    if pick != PASS:
        _show_bid(state, pick)
    if state.seats[seat].turn == AFTER_PACKET:
        deal_on(state)
    elif pick != PASS and table.phase == SWAP:
        take_bottom(state, seat)
    else:
        if pick != PASS:
            table.round_end = seat_after(table, seat, seats_at(table) - 1)
        if seat == table.round_end or not _ask(state, seat_after(table, seat, 1)):
            _end_round(state)
