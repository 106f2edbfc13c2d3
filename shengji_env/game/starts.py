"""Checked ways to set up a deal: from a deck, from set hands, or from a view and a guess."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..engine import single
from ..engine.cards import CARD_AT, SLOT_OF, SUIT_AT
from ..engine.constants import (
    BOTTOM_SIZE,
    CALLS,
    DECK_SIZE,
    NO_TRUMP,
    NOBODY,
    PLAY,
    SEATS,
    TO_MOVE,
    TRUMPS,
)
from ..observation import as_records
from .notation import (
    Cards,
    count_cards,
    parse_calls,
    parse_cards,
    parse_rank,
    parse_trump,
    seat_number,
    to_row,
)
from .raw_deal import RawDeal
from .records import DeckStart, HandsStart
from .rules import Rules


def _laid(rules: Rules, level: str, dealer: int | None, first: int) -> RawDeal:
    position = RawDeal()
    position.table["rules"] = rules.encode()
    dealer = NOBODY if dealer is None else seat_number(dealer, "dealer")
    single.lay(position.states, parse_rank(level), dealer, seat_number(first, "first"))
    return position


def from_deck(start: DeckStart, rules: Rules) -> RawDeal:
    deck = parse_cards(start.deck)
    if len(deck) != DECK_SIZE:
        raise ValueError(f"a deck has {DECK_SIZE} cards, not {len(deck)}")
    count_cards(deck)
    position = _laid(rules, start.level, start.dealer, start.first)
    levels = [parse_rank(level) for level in start.levels.split()]
    if len(levels) != SEATS:
        raise ValueError(f"levels has one for each of the {SEATS} seats, not {len(levels)}")
    if start.dealer is not None and levels[start.dealer] != parse_rank(start.level):
        raise ValueError(
            "a deal is played at its dealer's level, but levels gives the dealer another"
        )
    position.table["levels"] = levels
    position.state["deck"] = deck
    single.deal(position.states)
    return position


def _six_hands(hands: Sequence[Cards]) -> list[list[int]]:
    if isinstance(hands, str) or len(hands) != SEATS:
        raise ValueError(f"hands must be a list of {SEATS} hands")
    return [parse_cards(hand) for hand in hands]


def from_hands(start: HandsStart, rules: Rules) -> RawDeal:
    hands, bottom, calls = (
        _six_hands(start.hands),
        parse_cards(start.bottom),
        parse_calls(start.calls),
    )
    sizes = [len(hand) for hand in hands]
    if len(set(sizes)) > 1 or not sizes[0]:
        raise ValueError(f"the hands must be equal and not empty, but they hold {sizes} cards")
    if len(bottom) > BOTTOM_SIZE:
        raise ValueError(f"the bottom holds at most {BOTTOM_SIZE} cards, not {len(bottom)}")
    if len(calls) > CALLS or len(set(calls)) < len(calls):
        raise ValueError("there are at most two calls, and they differ")
    count_cards([card for cards in (*hands, bottom) for card in cards])

    position = _laid(rules, start.level, start.dealer, 0)
    state, table = position.state, position.table
    table["trump"] = parse_trump(start.trump)
    table["phase"], table["hand_size"], table["bottom_size"] = PLAY, sizes[0], len(bottom)
    table["burier"] = seat_number(start.burier, "burier")
    table["has_buried"][[start.dealer, start.burier]] = 1
    table["leader"] = state["seat"] = seat_number(start.leader, "leader")
    for index, (card, copy) in enumerate(calls):
        slot = SLOT_OF[position.order][card]
        if not rules.trump_calls and SUIT_AT[int(table["trump"] == NO_TRUMP), slot] == TRUMPS:
            raise ValueError("under these rules only side-suit cards may be called")
        table["call_slot"][index], table["call_copy"][index] = slot, copy
    state["seats"]["hand"] = [to_row(hand, *position.order) for hand in hands]
    state["bottom"] = state["seats"]["bottom"][start.burier] = to_row(bottom, *position.order)
    state["seats"]["turn"][start.leader] = TO_MOVE
    return position


def from_view(observation: Any, hands: Sequence[Cards], bottom: Cards, undealt: Cards) -> RawDeal:
    seen, position = as_records(np.asarray(observation)[None]), RawDeal()
    if not seen["turn"][0]:
        raise ValueError("only the view of the seat to move can be played on from")
    order = int(seen["level"][0].argmax()), int(seen["trump"][0].argmax())
    rows = np.array([to_row(hand, *order) for hand in _six_hands(hands)])
    hidden_bottom, to_deal = parse_cards(bottom), parse_cards(undealt)
    sizes = np.empty(SEATS, np.int64)
    single.rebuild(seen, rows, to_row(hidden_bottom, *order), position.states, sizes)

    state, table = position.state, position.table
    for seat, size in enumerate(sizes):
        if seat != position.seat and rows[seat].sum() != size:
            raise ValueError(f"seat {seat} holds {size} cards here, not {rows[seat].sum()}")
    if (
        position.phase != "bury"
        and table["burier"] != position.seat
        and len(hidden_bottom) != table["bottom_size"]
    ):
        raise ValueError(f"the bottom holds {table['bottom_size']} cards, not {len(hidden_bottom)}")
    if len(to_deal) != (left := DECK_SIZE - BOTTOM_SIZE - state["dealt"]):
        raise ValueError(f"{left} cards are still to be dealt, not {len(to_deal)}")
    placed = state["seats"]["hand"].sum(0) + position.own["picks"] + table["gone"]
    if position.phase == "bid":
        state["deck"][state["dealt"] :] = to_deal + hidden_bottom
        count_cards([*CARD_AT[order].repeat(placed), *to_deal, *hidden_bottom])
    else:
        count_cards([*CARD_AT[order].repeat(placed + state["bottom"])])
    return position
