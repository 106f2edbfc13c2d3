"""Following: what a hand owes the lead, a pick at a time, and what a follow proves."""

from ..jit.compiling import inlined, kernel
from ..jit.memory import Bytes, Ints, clear
from .cards import offer_cards, pick_of, slots_of, strength_of, suit_length
from .constants import BOMB, CARDS, DECKS, TRUMPS
from .state import Own, Table
from .turns import add_pick
from .units import longest_run, run_starts, strengths_held


@kernel
def _owe_tractor(table: Table, own: Own) -> bool:
    """Step 1. Groups that no tractor answers are left to step 2."""
    lead, owed = table.lead, own.owed
    while owed.unit < lead.count:
        width = lead.width[owed.unit]
        if owed.unit_left >= 2:
            held = longest_run(strengths_held(table, own.hand, table.lead_suit, width, width))
            if held >= 2:
                owed.width, owed.length = width, min(held, owed.unit_left)
                owed.unit_left -= owed.length
                return True
        owed.groups[width - 1] += owed.unit_left
        owed.unit += 1
        owed.unit_left = lead.length[owed.unit] if owed.unit < lead.count else 0
    return False


@kernel
def _owe_group(table: Table, own: Own) -> bool:
    """Step 2."""
    owed = own.owed
    led = BOMB
    while led > 1 and owed.groups[led - 1] == 0:
        led -= 1
    for width in range(led, 1, -1):
        if strengths_held(table, own.hand, table.lead_suit, width, width):
            owed.width, owed.length = width, 1
            owed.groups[led - 1] -= 1
            if led - width == 2:
                owed.groups[1] += 1
            return True
    return False


@kernel
def _owe_next(table: Table, own: Own) -> None:
    own.owed.next_strength = 0
    if not (_owe_tractor(table, own) or _owe_group(table, own)):
        clear(own.owed)


@kernel
def begin_follow(table: Table, own: Own) -> None:
    clear(own.owed)
    if table.lead.width[0] > 1 and suit_length(table, own.hand, table.lead_suit) > table.lead_size:
        own.owed.unit_left = table.lead.length[0]
        _owe_next(table, own)


@kernel
def add_follow_pick(table: Table, own: Own, slot: int, copies: int) -> None:
    add_pick(own, slot, copies)
    owed = own.owed
    if own.picked == table.lead_size:
        clear(owed)
    elif owed.length > 1:
        owed.length -= 1
        owed.next_strength = strength_of(table, slot) + 1
    elif owed.width:
        _owe_next(table, own)


@kernel
def _offer_bombs(table: Table, own: Own, suit: int, picks: Ints, count: int) -> int:
    start, stop = slots_of(table, suit)
    for slot in range(start, stop):
        if own.hand[slot] == BOMB:
            picks[count] = pick_of(slot, BOMB)
            count += 1
    return count


@kernel
def _offer_owed(table: Table, own: Own, picks: Ints) -> int:
    owed = own.owed
    if owed.next_strength:
        strengths = 1 << owed.next_strength
    else:
        held = strengths_held(table, own.hand, table.lead_suit, owed.width, DECKS)
        strengths = run_starts(held, owed.length)
    start, stop = slots_of(table, table.lead_suit)
    count = 0
    for slot in range(start, stop):
        if own.hand[slot] >= owed.width and strengths >> strength_of(table, slot) & 1:
            picks[count] = pick_of(slot, owed.width)
            count += 1
    return count


@kernel
def legal_follows(table: Table, own: Own, picks: Ints) -> int:
    suit, wanted = table.lead_suit, table.lead_size - own.picked
    start, stop = slots_of(table, suit)
    may_bomb = table.lead_size == BOMB and own.picked == 0
    held = suit_length(table, own.hand, suit)
    if own.owed.width:
        count = _offer_owed(table, own, picks)
        if may_bomb and own.owed.width != BOMB:
            count = _offer_bombs(table, own, suit, picks, count)
    else:
        count = offer_cards(own.hand, start, stop, wanted, picks, 0)
        if held < wanted:
            count = offer_cards(own.hand, 0, start, wanted - held, picks, count)
            count = offer_cards(own.hand, stop, CARDS, wanted - held, picks, count)
    if may_bomb and table.rules.free_trump_bombs and suit != TRUMPS and held:
        count = _offer_bombs(table, own, TRUMPS, picks, count)
    return count


@inlined
def is_bomb_of(table: Table, play: Bytes, suit: int) -> bool:
    """Whether the play has a bomb's power: four of one card, on a lead of four cards."""
    return table.lead_size == BOMB and strengths_held(table, play, suit, BOMB, BOMB) != 0


@kernel
def note_what_follow_proves(table: Table, seat: int, play: Bytes) -> None:
    """Mark a void, or `no_pair`.

    `no_pair` says that the seat holds exactly two copies of no card of the suit that it has
    never played. That stays true: a triple need not be split, and may become a pair later.
    """
    suit = table.lead_suit
    if table.rules.free_trump_bombs and is_bomb_of(table, play, TRUMPS):
        return
    if suit_length(table, play, suit) < table.lead_size:
        table.void[seat, suit] = 1
    elif table.lead.width[0] > 1:
        unanswered = 0
        for unit in range(table.lead.count):
            if table.lead.width[unit] > 1:
                unanswered += table.lead.length[unit]
        start, stop = slots_of(table, suit)
        for slot in range(start, stop):
            unanswered -= play[slot] // 2
        if unanswered > 0:
            table.no_pair[seat, suit] = 1
