"""Reading observations and masks from outside. Kernels have no bounds checks, so these come first.

An observation passes if its parts agree with each other well enough for the rules to play on from
it. What only records the past, such as voids, who fed whom and who is winning, is held to its bounds alone.
"""

import numpy as np

from ..jit.compiling import entry, inlined, kernel
from ..jit.memory import (
    Bytes,
    GivenByteRows,
    GivenBytes,
    Ints,
    bytes_of,
    copy_into,
    stack_allocator,
)
from .bidding import packet_size
from .cards import (
    ACTION_AT,
    cards_in,
    lowest_slot,
    strength_of,
    suit_length,
    suit_of,
)
from .constants import (
    ACTIONS,
    AFTER_PACKET,
    BID,
    BOMB,
    BURY,
    CALL,
    CALLS,
    CARDS,
    DECKS,
    NO_TRUMP,
    NOBODY,
    NOTHING,
    OVER,
    PLAY,
    RANKS,
    SEATS,
    SWAP,
    TRUMPS,
    WAITING,
)
from .following import begin_follow
from .house_rules import RULES, read_rules
from .layout import (
    BOUNDS,
    OBSERVATION_SIZE,
    STATE_SIZE,
    AllSeeing,
    ObservationRecord,
    ObservationRecords,
)
from .moves import legal_picks
from .observing import read_fields, read_trick
from .restoring import cards_held
from .seats import seat_after, seats_at, steps_between
from .state import OWED, Own, Table, new_own, new_picks, new_table
from .units import longest_run, run_starts, strengths_held

PROBLEMS = (
    "",
    "a byte is out of its bounds",
    "a block that marks one seat, card or choice marks none, several, or one that cannot be",
    "its house rules do not exist",
    "it has more copies of a card than there are",
    "its dealer, bidder, burier, leader or calls do not fit its phase",
    "the plays on the table are no trick",
    "its turn does not fit its phase and its trick",
    "its hand, bottom and played cards do not add up",
    "its picks, or what it owes, are no part of a legal move",
    "its hidden hands do not fit the rest",
    "it holds something other than 0 and 1",
    "it allows an action that is not legal",
)
(
    FINE,
    OUT_OF_BOUNDS,
    BAD_MARKS,
    BAD_RULES,
    BAD_COPIES,
    BAD_ROLES,
    BAD_TRICK,
    BAD_TURN,
    BAD_SIZES,
    BAD_PICKS,
    BAD_HANDS,
    BAD_MASK_VALUE,
    BAD_MASK_ACTION,
) = range(len(PROBLEMS))

_new_rules = stack_allocator(RULES, 1)
_HIDDEN_SIZE = STATE_SIZE - OBSERVATION_SIZE
_OWED_SIZE = OWED.itemsize
_new_owed = stack_allocator(np.int8, _OWED_SIZE)

# The loops over bytes below are of fixed length, and stay in 8 bits, so that they become vectors.


@inlined
def _any_above(values: GivenBytes, bounds: GivenBytes, length: int) -> bool:
    """Without sign, so that a negative value is above any bound."""
    excess = np.uint8(0)
    for index in range(length):
        value, bound = np.uint8(values[index]), np.uint8(bounds[index])
        excess = np.uint8(excess | np.uint8(max(value, bound) - bound))
    return excess != 0


@inlined
def _marks(block: Bytes, length: int) -> int:
    marks = np.uint8(0)
    for index in range(length):
        marks = np.uint8(marks + (block[index] != 0))
    return int(marks)


@inlined
def _well_marked(seen: ObservationRecord) -> bool:
    exactly_one = (
        _marks(seen.seat, SEATS) == 1
        and _marks(seen.phase, len(seen.phase)) == 1
        and _marks(seen.level, RANKS) == 1
        and _marks(seen.trump, len(seen.trump)) == 1
        and _marks(seen.first, SEATS) == 1
        and _marks(seen.round_end, SEATS) == 1
    )
    others = _marks(seen.dealer, SEATS) | _marks(seen.bidder, SEATS) | _marks(seen.burier, SEATS)
    others |= _marks(seen.leader, SEATS) | _marks(seen.winner, SEATS)
    others |= _marks(seen.bid, len(seen.bid)) | _marks(seen.flipped, CARDS)
    others |= _marks(seen.calls[0], CARDS) | _marks(seen.calls[1], CARDS)
    fourth_suit = 0  # there is a fourth side suit only in no-trump
    for place in range(SEATS):
        fourth_suit |= seen.void[place, TRUMPS - 1] | seen.no_pair[place, TRUMPS - 1]
    return exactly_one and others <= 1 and fourth_suit <= seen.trump[NO_TRUMP]


@inlined
def _copies_exist(seen: ObservationRecord, table: Table) -> bool:
    excess, decks = False, table.rules.decks
    for slot in range(CARDS):
        mine = np.int8(seen.hand[slot] + seen.picks[slot])
        placed = np.int8(table.gone[slot] + mine + seen.bottom[slot])
        for place in range(1, SEATS):
            placed = np.int8(placed + seen.shown[place, slot])
        excess |= bool((placed > decks) | (seen.shown[0, slot] > mine))
        excess |= bool(np.int8(seen.passed_on[slot] + mine) > decks)
    return not (excess or _any_above(bytes_of(seen.trick), bytes_of(seen.played), SEATS * CARDS))


@inlined
def _calls_fit(seen: ObservationRecord, table: Table, own: Own) -> bool:
    for call in range(CALLS):
        made = table.call_copy[call] > 0
        if made and (table.phase < PLAY or table.rules.teams):
            return False
        if seen.called_gone[call] != made * table.gone[table.call_slot[call]]:
            return False
    if table.phase != CALL:
        return True
    may_be_half_made = own.turn and table.rules.calls > 1
    private = _marks(seen.calls[1], CARDS) == 0 and (may_be_half_made or not own.first_call_copy)
    return bool(private and not table.rules.teams)


@inlined
def _roles_fit(table: Table) -> bool:
    phase, side = table.phase, _marks(table.dealer_side, SEATS)
    if table.dealer == NOBODY:
        dealer_fits = phase == BID and side == 0
    else:
        dealer_fits = table.dealer_side[table.dealer] > 0 and side <= 1 + table.rules.calls
    return (
        dealer_fits
        and (table.bidder == NOBODY) == (table.bid_strain == NOTHING)
        and (table.burier == NOBODY) == (phase == BID)
        and (table.leader == NOBODY) == (phase < PLAY)
        and (table.winner == NOBODY or phase == PLAY)
        and (phase != BID or _marks(table.has_buried, SEATS) == 0)
    )


@inlined
def _trick_is_whole(table: Table) -> bool:
    """Plays of one length follow a lead of one suit, with no seat left out."""
    leader = max(0, table.leader)
    lead, plays = table.trick[leader], 0
    size = cards_in(lead)
    for distance in range(seats_at(table)):
        cards = cards_in(table.trick[seat_after(table, leader, distance)])
        if cards:
            if cards != size or plays != distance:
                return False
            plays += 1
    if plays == 0 or table.winner == NOBODY:
        return plays == 0 and table.winner == NOBODY
    if (
        steps_between(table, leader, table.winner) >= plays
        or plays == seats_at(table)
        or size > table.hand_size
    ):
        return False
    return suit_length(table, lead, suit_of(table, lowest_slot(lead))) == size


@inlined
def _turn_fits(table: Table, own: Own) -> bool:
    if table.phase == BID:
        return True
    if own.turn == AFTER_PACKET:
        return False
    if table.phase == SWAP:
        return own.turn == WAITING or own.seat != table.burier
    if table.phase == PLAY:
        mover = seat_after(table, table.leader, table.plays)
    else:
        mover = table.burier if table.phase == BURY else table.dealer
    return (own.turn != WAITING) == (own.seat == mover and table.phase != OVER)


@inlined
def _sizes_fit(table: Table, own: Own) -> bool:
    phase, held, gone = table.phase, cards_in(own.hand) + own.picked, cards_in(table.gone)
    knows_bottom = phase == OVER or (table.burier == own.seat and phase != BURY)
    if cards_in(own.bottom) != knows_bottom * table.bottom_size:
        return False
    for seat in range(seats_at(table)):
        if seat != own.seat and cards_in(table.shown[seat]) > cards_held(table, own, seat):
            return False
    if phase >= PLAY:
        in_hands = table.rules.seats * table.hand_size - table.plays * table.lead_size
        return (
            held == (0 if phase == OVER else cards_held(table, own, own.seat))
            and (table.hand_size == 0) == (phase == OVER)
            and gone + in_hands + table.bottom_size <= table.rules.decks * CARDS
        )
    whole, bottom = table.rules.hand_size, table.rules.bottom_size
    if gone or table.hand_size != whole or table.bottom_size != bottom:
        return False
    if phase == BID and own.turn == WAITING:
        return held <= whole
    if own.turn == AFTER_PACKET:
        return held == whole or (0 < held < whole and held % packet_size(table) == 0)
    return held == whole + bottom * (phase == BURY and table.burier == own.seat)


@kernel
def _lead_can_finish(table: Table, own: Own) -> bool:
    first = lowest_slot(own.picks)
    suit, width = suit_of(table, first), own.picks[first]
    if suit_length(table, own.picks, suit) != own.picked:
        return False
    if table.rules.throws or own.picked == width:
        return True
    # One tractor: groups of one width at different strengths, and the hand can fill the gaps.
    picked, groups = strengths_held(table, own.picks, suit, width, width), 0
    usable = picked | strengths_held(table, own.hand, suit, width, DECKS)
    strength = strength_of(table, first)
    while usable >> strength & 1:
        groups += picked >> strength & 1
        strength += 1
    return width > 1 and groups * width == own.picked


@kernel
def _owed_can_be_paid(table: Table, own: Own) -> bool:
    owed, lead = own.owed, table.lead
    if not (2 <= owed.width <= BOMB and owed.length >= 1 and owed.unit <= lead.count):
        return False
    cards = owed.width * owed.length
    for unit in range(owed.unit, lead.count):
        cards += lead.width[unit] * (owed.unit_left if unit == owed.unit else lead.length[unit])
    for width in range(1, BOMB + 1):
        cards += width * owed.groups[width - 1]
    wanted = table.lead_size - own.picked
    if cards > wanted or suit_length(table, own.hand, table.lead_suit) <= wanted:
        return False
    if owed.next_strength:
        held = strengths_held(table, own.hand, table.lead_suit, owed.width, DECKS)
        return run_starts(held, owed.length) >> owed.next_strength & 1 == 1
    exact = strengths_held(table, own.hand, table.lead_suit, owed.width, owed.width)
    return longest_run(exact) >= owed.length


@inlined
def _picks_fit(table: Table, own: Own) -> bool:
    given, expected = _new_owed(), bytes_of(own.owed)
    copy_into(given, expected)
    following = own.turn != WAITING and table.plays > 0
    if following and own.picked == 0:
        begin_follow(table, own)
        same = True
        for index in range(_OWED_SIZE):
            same &= given[index] == expected[index]
        return same
    if following:
        in_suit = suit_length(table, own.picks, table.lead_suit)
        shortfall = table.lead_size - in_suit - suit_length(table, own.hand, table.lead_suit)
        if own.picked >= table.lead_size or own.picked - in_suit > max(0, shortfall):
            return False
        return _marks(given, _OWED_SIZE) == 0 or _owed_can_be_paid(table, own)
    if _marks(given, _OWED_SIZE):
        return False
    if own.picked == 0:
        return True
    if own.turn == WAITING:
        return False
    if table.phase == BURY:
        return own.picked < table.bottom_size
    return table.phase == PLAY and _lead_can_finish(table, own)


@kernel
def read_checked(seen: ObservationRecord, table: Table, own: Own) -> int:
    """Read an observation into a view, and return FINE or the first of the PROBLEMS with it."""
    rules = _new_rules()[0]
    rules_exist = read_rules(seen.rules, rules)
    if _any_above(bytes_of(seen), BOUNDS[rules.table_size], OBSERVATION_SIZE):
        return OUT_OF_BOUNDS
    if not _well_marked(seen):
        return BAD_MARKS
    if not rules_exist:
        return BAD_RULES
    read_fields(seen, rules, table, own)
    if not _copies_exist(seen, table):
        return BAD_COPIES
    if not (_roles_fit(table) and _calls_fit(seen, table, own)):
        return BAD_ROLES
    if not _trick_is_whole(table):
        return BAD_TRICK
    if table.winner != NOBODY:
        read_trick(table)
        if table.power == NOTHING:
            return BAD_TRICK
    if not _turn_fits(table, own):
        return BAD_TURN
    if not _sizes_fit(table, own):
        return BAD_SIZES
    return FINE if _picks_fit(table, own) else BAD_PICKS


@kernel
def read_checked_state(seen: AllSeeing, table: Table, own: Own) -> int:
    """The same, for the all-seeing state."""
    problem = read_checked(seen.observation, table, own)
    if problem:
        return problem
    bounds = BOUNDS[table.rules.table_size, OBSERVATION_SIZE:]
    if _any_above(bytes_of(seen)[OBSERVATION_SIZE:], bounds, _HIDDEN_SIZE):
        return OUT_OF_BOUNDS
    bad = False
    for slot in range(CARDS):
        placed = np.int8(table.gone[slot] + own.picks[slot] + seen.true_bottom[slot])
        for place in range(SEATS):
            placed = np.int8(placed + seen.hands[place, slot])
        bad |= bool((placed > table.rules.decks) | (seen.hands[0, slot] != own.hand[slot]))
    for place in range(1, seats_at(table)):
        held = (
            0 if table.phase == OVER else cards_held(table, own, seat_after(table, own.seat, place))
        )
        bad |= cards_in(seen.hands[place]) != held
    out_of_turn = own.turn == WAITING and table.phase != OVER
    on_table = 0 if own.turn == AFTER_PACKET or table.phase == BURY else table.bottom_size
    return BAD_HANDS if bad or out_of_turn or cards_in(seen.true_bottom) != on_table else FINE


@inlined
def count_allowed(mask: GivenBytes) -> int:
    """NOTHING if the mask holds anything but 0 and 1."""
    count = bits = np.uint8(0)
    for action in range(ACTIONS):
        count, bits = np.uint8(count + mask[action]), np.uint8(bits | mask[action])
    return int(count) if bits <= 1 else NOTHING


@kernel
def read_decision(
    seen: ObservationRecord, mask: GivenBytes, table: Table, own: Own, picks: Ints
) -> tuple[int, int]:
    """Read a view, and write the picks that the mask allows. Return their number, and a problem.

    The mask may be narrower than the legal one.
    """
    allowed = count_allowed(mask)
    if allowed == NOTHING:
        return 0, BAD_MASK_VALUE
    problem = read_checked(seen, table, own)
    if problem:
        return 0, problem
    actions, kept = ACTION_AT[table.level, table.trump], 0
    for index in range(legal_picks(table, own, picks)):
        pick = picks[kept] = picks[index]
        kept += mask[actions[np.uint64(pick)]]
    return kept, FINE if kept == allowed else BAD_MASK_ACTION


@entry
def first_bad_decision(seen: ObservationRecords, masks: GivenByteRows) -> tuple[int, int]:
    """A row and its problem. Rows with empty masks are passed over: nothing is asked of them."""
    table, own, picks = new_table()[0], new_own()[0], new_picks()
    for row in range(len(seen)):
        if count_allowed(masks[row]):
            _, problem = read_decision(seen[row], masks[row], table, own, picks)
            if problem:
                return row, problem
    return NOTHING, FINE
