"""Checked ways to set up a deal: from a deck, from set hands, or from a view and a guess."""

from collections.abc import Mapping, Sequence

import numpy as np

from ..arrays import ArrayLike
from ..engine import history, single
from ..engine.cards import CARD_AT, CARD_POINTS, SLOT_OF, SUIT_AT
from ..engine.constants import (
    NO_TRUMP,
    NOBODY,
    PLAY,
    POINT_UNIT,
    TO_MOVE,
    TRUMPS,
)
from ..engine.dealing import DRAWN
from ..observation import read_view
from .notation import (
    CARD_NAMES,
    RANK_NAMES,
    Cards,
    copies_by_card,
    no_such_copy,
    seat_number,
    to_row,
)
from .raw_deal import RawDeal
from .reading import parse_calls, parse_cards, parse_rank, parse_trump
from .records import DeckStart, HandsStart
from .rules import Rules

RANDOM = "random"


def check_levels(levels: Sequence[str], dealer: int | None, rules: Rules) -> None:
    """Refuse levels that no match could reach."""
    ranks = [parse_rank(level) for level in levels]
    if max(ranks) > parse_rank(rules.last_level):
        raise ValueError(
            f"no match reaches level {RANK_NAMES[max(ranks)]}, since last_level is {rules.last_level}"
        )
    if dealer is None and len(set(ranks)) > 1:
        raise ValueError("seats at different levels need a dealer: only an opening deal has none")


def drawn_or_fixed(level: str, dealer: int | str | None, rules: Rules) -> tuple[int, int]:
    """The engine's codes for a level and a dealer, either of which may be "random"."""
    if level != RANDOM:
        check_levels([level], None, rules)
    level_code = DRAWN if level == RANDOM else parse_rank(level)
    if dealer is None or dealer == RANDOM:
        return level_code, NOBODY if dealer is None else DRAWN
    return level_code, seat_number(dealer, rules.seats, "dealer")


def _laid(rules: Rules, level: str, dealer: int | None, first: int) -> RawDeal:
    deal = RawDeal()
    deal.table["rules"] = rules.record
    dealer = NOBODY if dealer is None else seat_number(dealer, rules.seats, "dealer")
    single.lay(deal.states, parse_rank(level), dealer, seat_number(first, rules.seats, "first"))
    return deal


def before_dealing(start: DeckStart, rules: Rules) -> RawDeal:
    """Its deck is still to be filled in."""
    deal = _laid(rules, start.level, start.dealer, start.first)
    levels = [parse_rank(level) for level in start.levels.replace(",", " ").split()]
    if len(levels) != rules.seats:
        raise ValueError(f"levels has one for each of the {rules.seats} seats, not {len(levels)}")
    if start.dealer is not None and levels[start.dealer] != parse_rank(start.level):
        raise ValueError(
            "a deal is played at its dealer's level, but levels gives the dealer another"
        )
    deal.table["levels"][: len(levels)] = levels
    return deal


def from_deck(start: DeckStart, rules: Rules) -> RawDeal:
    deck = parse_cards(start.deck)
    if len(deck) != rules.deck_size:
        raise ValueError(f"a deck has {rules.deck_size} cards under these rules, not {len(deck)}")
    copies_by_card(deck, rules.decks)
    deal = before_dealing(start, rules)
    deal.state["deck"][: len(deck)] = deck
    single.deal(deal.states)
    history.open_log(deal.states, deal.logs)
    return deal


def lists_by_seat(cards: Sequence[Cards], what: str, seats: int) -> list[list[int]]:
    if isinstance(cards, str) or len(cards) != seats:
        kind = "hands" if what == "hands" else "texts, by seat"
        raise ValueError(f"{what} must be a list of {seats} {kind}")
    return [parse_cards(each) for each in cards]


def from_hands(start: HandsStart, rules: Rules) -> RawDeal:
    seats = rules.seats
    hands, bottom = lists_by_seat(start.hands, "hands", seats), parse_cards(start.bottom)
    played = lists_by_seat(start.played or [""] * seats, "played", seats)
    sizes = [len(hand) for hand in hands]
    if len(set(sizes)) > 1 or not sizes[0]:
        raise ValueError(f"the hands must be equal and not empty, but they hold {sizes} cards")
    if len(bottom) > rules.bottom_size:
        raise ValueError(f"the bottom holds at most {rules.bottom_size} cards, not {len(bottom)}")
    copies_by_card([card for cards in (*hands, *played, bottom) for card in cards], rules.decks)

    deal = _laid(rules, start.level, start.dealer, 0)
    state, table = deal.state, deal.table
    table["trump"] = parse_trump(start.trump)
    table["phase"], table["hand_size"], table["bottom_size"] = PLAY, sizes[0], len(bottom)
    table["burier"] = seat_number(start.burier, rules.seats, "burier")
    table["has_buried"][[start.dealer, start.burier]] = 1
    table["leader"] = state["seat"] = seat_number(start.leader, rules.seats, "leader")
    table["played"][:seats] = [to_row(cards, *deal.order) for cards in played]
    table["gone"] = table["played"].sum(0)
    state["seats"]["hand"][:seats] = [to_row(hand, *deal.order) for hand in hands]
    state["bottom"] = state["seats"]["bottom"][start.burier] = to_row(bottom, *deal.order)
    state["seats"]["turn"][start.leader] = TO_MOVE
    _set_calls(deal, parse_calls(start.calls), rules)
    _set_friends(deal, start.friends, rules)
    _set_points(
        deal, start.points or [0] * seats, [card for cards in (*hands, bottom) for card in cards]
    )
    return deal


def _set_calls(deal: RawDeal, calls: list[tuple[int, int]], rules: Rules) -> None:
    table = deal.table
    if calls and rules.teams == "fixed":
        raise ValueError("with fixed teams there are no calls")
    if len(calls) > rules.calls or len(set(calls)) < len(calls):
        most = (
            "are at most two calls, and they differ" if rules.calls > 1 else "is at most one call"
        )
        raise ValueError(f"at this table there {most}")
    for index, (card, copy) in enumerate(calls):
        if copy > rules.decks:
            raise ValueError(f"{CARD_NAMES[card]}#{copy}: {no_such_copy(copy, rules.decks)}")
        slot = SLOT_OF[deal.order][card]
        if not rules.trump_calls and SUIT_AT[int(table["trump"] == NO_TRUMP), slot] == TRUMPS:
            raise ValueError("under these rules only side-suit cards may be called")
        table["call_slot"][index], table["call_copy"][index] = slot, copy


def _set_friends(deal: RawDeal, friends: Sequence[int], rules: Rules) -> None:
    table = deal.table
    side, seats = (
        table["dealer_side"],
        [seat_number(each, rules.seats, "a friend") for each in friends],
    )
    if rules.teams == "fixed":
        if not side[seats].all():
            raise ValueError(
                "with fixed teams the friends sit in every second seat from the dealer"
            )
        return
    side[seats] = 1
    waiting = table["call_copy"] > table["gone"][table["call_slot"]]
    if side.sum() - 1 + waiting.sum() > rules.calls:
        raise ValueError(
            "each friend has answered a call: leave that call out, or put its copy in played"
        )
    for slot, copy in zip(table["call_slot"][~waiting], table["call_copy"][~waiting], strict=True):
        if copy and not table["played"][side != 0, slot].any():
            name = CARD_NAMES[CARD_AT[deal.order][slot]]
            raise ValueError(
                f"{name}#{copy} has been played: name the seat that played it in friends"
            )


def _set_points(deal: RawDeal, points: Sequence[int], cards_left: list[int]) -> None:
    if len(points) != deal.seats or any(each < 0 or each % POINT_UNIT for each in points):
        raise ValueError(
            f"points has a multiple of {POINT_UNIT} for each of the {deal.seats} seats"
        )
    if sum(points) > (most := deal.rules.all_points - int(CARD_POINTS[cards_left].sum())):
        raise ValueError(f"at most {most} points can have been taken here, not {sum(points)}")
    deal.table["points"][: deal.seats] = points


def from_view(
    observation: Mapping[str, object] | ArrayLike,
    hands: Sequence[Cards],
    bottom: Cards,
    undealt: Cards,
) -> RawDeal:
    (tables, owns), deal = read_view(observation), RawDeal()
    if not owns["turn"][0]:
        raise ValueError("only the view of the seat to move can be played on from")
    order = int(tables["level"][0]), int(tables["trump"][0])
    rules = Rules.decode(tables["rules"]["code"][0])
    rows = np.array([to_row(hand, *order) for hand in lists_by_seat(hands, "hands", rules.seats)])
    hidden_bottom, to_deal = parse_cards(bottom), parse_cards(undealt)
    sizes = np.empty(rules.seats, np.int64)
    single.rebuild(tables, owns, rows, to_row(hidden_bottom, *order), deal.states, sizes)

    state, table = deal.state, deal.table
    for seat, size in enumerate(sizes):
        if seat != deal.seat and rows[seat].sum() != size:
            raise ValueError(f"seat {seat} holds {size} cards here, not {rows[seat].sum()}")
    if table["burier"] != deal.seat and len(hidden_bottom) != table["bottom_size"]:
        raise ValueError(f"the bottom holds {table['bottom_size']} cards, not {len(hidden_bottom)}")
    if len(to_deal) != (left := rules.deck_size - rules.bottom_size - state["dealt"]):
        raise ValueError(f"{left} cards are still to be dealt, not {len(to_deal)}")
    held = state["seats"]["hand"] + state["seats"]["picks"]
    placed = held.sum(0) + table["gone"]
    if deal.phase == "bid":
        state["deck"][state["dealt"] : rules.deck_size] = to_deal + hidden_bottom
        copies_by_card([*CARD_AT[order].repeat(placed), *to_deal, *hidden_bottom], rules.decks)
    else:
        copies_by_card([*CARD_AT[order].repeat(placed + state["bottom"])], rules.decks)
    # A guess may move a card that was shown. It then stands, and nobody is told otherwise.
    table["shown"] = np.minimum(table["shown"], held)
    return deal
