"""Taking the engine past bids that a record does not give. None leaves a bid or a shown card."""

import contextlib
from collections.abc import Iterator

import numpy as np

from ..engine.cards import CARD_AT, SLOT_OF
from ..engine.constants import (
    DECKS,
    FEWEST_JOKERS,
    NO_TRUMP,
    NOBODY,
    NOTHING,
    TO_MOVE,
    WAITING,
)
from .notation import RANK_NAMES, SUIT_NAMES, to_row
from .raw_deal import RawDeal
from .reading import parse_cards
from .spelling import make_move


def set_standing_bid(
    deal: RawDeal, seat: int = NOBODY, strain: int = NOTHING, copies: int = 0
) -> None:
    """By default there is none, so that any later bid is legal."""
    deal.table["bidder"], deal.table["bid_strain"], deal.table["bid_copies"] = seat, strain, copies


def weakest_bid(deal: RawDeal, trump: int) -> list[str]:
    if trump == NO_TRUMP:
        return ["LJ"] * min(FEWEST_JOKERS, deal.rules.decks)
    return [SUIT_NAMES[trump] + RANK_NAMES[deal.order[0]]]


@contextlib.contextmanager
def closed_bids(deal: RawDeal, trump: int) -> Iterator[None]:
    """Deal within this, and nobody is asked to bid and no card is flipped."""
    deal.table["trump"] = trump
    set_standing_bid(deal, int(deal.table["dealer"]), trump, DECKS + 1)
    yield
    set_standing_bid(deal)


def swap_unseen(deal: RawDeal, seat: int, trump: int) -> None:
    """Give a seat the bottom, by a stand-in bid for that trump which is then wiped out."""
    state, table, log = deal.state, deal.table, deal.log
    own, bid = state["seats"][seat], weakest_bid(deal, trump)
    by_card = np.stack([own["hand"] + state["bottom"], table["shown"][seat]])[
        :, SLOT_OF[deal.order]
    ]
    bids, event = table["bids"].copy(), int(log["count"])
    deal.own["turn"] = WAITING
    state["seat"], own["turn"], own["hand"] = seat, TO_MOVE, to_row(parse_cards(bid), *deal.order)
    set_standing_bid(deal)
    make_move(deal, bid)
    set_standing_bid(deal)
    own["hand"], table["shown"][seat] = by_card[:, CARD_AT[deal.order]]
    table["bids"] = bids
    for column in ("events", "details", "move_of"):
        log[column][event:] = np.roll(log[column][event:], -1, 0)
    log["count"] -= 1
