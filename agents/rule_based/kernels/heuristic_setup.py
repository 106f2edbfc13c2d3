"""`heuristic` before the first lead: bids, swaps, buries and calls."""

from shengji_env.engine.bidding import strain_of
from shengji_env.engine.cards import card_at, points_of, slots_of, strength_of, suit_of
from shengji_env.engine.constants import (
    DECKS,
    HAND_SIZE,
    NO_TRUMP,
    NOBODY,
    NOTHING,
    PLAIN_RANKS,
    PRINTED_SUITS,
    SWAP,
    TRUMPS,
)
from shengji_env.engine.state import Own, Table
from shengji_env.jit.compiling import kernel
from shengji_env.knowledge.counting import Count, hand_for_strain, top_trumps

ACE = PLAIN_RANKS - 1
_FAIR_SUIT_SHARE = 48 / 216
_FAIR_TOP_SHARE = 24 / 216


@kernel
def _trump_worth(table: Table, own: Own, count: Count, strain: int) -> float:
    """In cards above an average hand's, were this strain trump."""
    if strain >= PRINTED_SUITS:
        return 1.5 * (top_trumps(own) - _FAIR_TOP_SHARE * count.hand_size) - 2.5
    cards, pairs = hand_for_strain(table, own, strain)
    return cards + 0.3 * pairs - 1.08 * _FAIR_SUIT_SHARE * count.hand_size


@kernel
def score_bid(table: Table, own: Own, count: Count, slot: int, copies: int) -> float:
    """A pass scores 0."""
    strain = strain_of(card_at(table, slot))
    worth = _trump_worth(table, own, count, strain)
    decided = table.bidder != NOBODY or table.flipped != NOTHING
    now = _trump_worth(table, own, count, min(table.trump, NO_TRUMP)) if decided else 0.0
    if table.phase == SWAP:
        # Fresh cards and the chance to make a void are worth a slightly worse trump.
        return worth - now + 2.5 + 0.1 * copies * (worth > 0)
    if table.bidder == own.seat:  # reinforce only a suit worth defending, or change to a better one
        return worth - (2.0 if strain == table.bid_strain else max(2.0, now))
    # An early bid rests on few cards, and cards kept back can still swap later.
    patience = 1.5 + 1.5 * (1.0 - count.hand_size / table.rules.hand_size)
    if not table.rules.swaps:  # and with fewer decks the first bid is seldom beaten
        patience -= 0.75 * (DECKS - table.rules.decks)
    return worth - 0.5 * now - patience - 0.3 * copies


@kernel
def score_bury(table: Table, own: Own, count: Count, slot: int, copies: int) -> float:
    """Empty the short suits, and keep trumps, aces and groups."""
    suit, strength, held = suit_of(table, slot), strength_of(table, slot), own.hand[slot]
    if suit == TRUMPS:
        return -60.0 - strength - copies
    ace = slots_of(table, suit)[1] - 1
    losers = count.length[suit] - own.hand[ace]
    makes_void = losers <= table.bottom_size - own.picked
    scale = table.rules.hand_size / HAND_SIZE
    holds_last_trick = count.length[TRUMPS] >= 15 * scale and top_trumps(own) >= 6 * scale
    score = 8.0 * makes_void - 1.3 * losers - 0.3 * strength - 20.0 * (strength == ACE)
    score -= (held - 1) * (3.0 + 0.4 * strength)
    return score - points_of(table, slot) * (0.0 if holds_last_trick else 0.3) - 0.1 * copies


@kernel
def score_call(table: Table, own: Own, count: Count, slot: int, copy: int) -> float:
    """Call the first side ace after one's own, in a suit that one can lead."""
    suit, held = suit_of(table, slot), own.hand[slot]
    if suit == TRUMPS:
        return -100.0
    score = 10.0 * strength_of(table, slot) - (40.0 if copy <= held else 4.0 * (copy - held))
    score -= 60.0 * (copy > held + count.unseen[slot]) + 5.0 * own.bottom[slot]
    score -= 12.0 * (own.first_call_copy > 0 and own.first_call_slot == slot)
    return score + 3.0 * (held == 1) + 2.0 * (count.length[suit] > held) - 0.1 * count.length[suit]
