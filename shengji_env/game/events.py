"""What has happened in a deal, read from the engine's log."""

import itertools
from collections.abc import Iterable
from typing import NamedTuple

from ..engine import history
from ..engine.constants import NOTHING, POINT_UNIT
from .notation import CARD_NAMES
from .raw_deal import RawDeal

_KINDS = {
    history.BID_MADE: "bid",
    history.DEALER_NAMED: "dealer",
    history.FLIP: "flip",
    history.TAKE: "take",
    history.RECEIVE: "take",
    history.BURIED: "bury",
    history.CALLED: "call",
    history.FAILED: "fail",
    history.PLAYED: "play",
    history.JOINED: "join",
    history.WON: "win",
    history.BOTTOM_WON: "bottom",
    history.BURIER_JOINED: "reveal",
}
_BEGIN_A_MOVE = ("bid", "swap", "bury", "call", "fail", "play")
_LINES = ("match", "bomb", "ruff", "trump_bomb")


class Event(NamedTuple):
    """Something that a seat did, or that befell it. docs/environment.md lists the kinds."""

    kind: str
    seat: int
    cards: tuple[str, ...]
    move: int  # how many moves had been made, the one that caused it included
    trick: int  # how many tricks had been finished before it
    points: int = 0
    ahead: str | None = (
        None  # of a play that became the best: "match", "bomb", "ruff", "trump_bomb"
    )


class Trick(NamedTuple):
    leader: int
    plays: list[list[str]]  # the leader's first
    winner: int
    points: int


class _Row(NamedTuple):
    kind: int
    seat: int
    card: int
    copies: int
    trick: int
    detail: int
    move: int


def read_events(deal: RawDeal) -> list[Event]:
    log = deal.logs[0]
    columns = (log[name][: log["count"]].tolist() for name in ("events", "details", "move_of"))
    rows = (
        _Row._make([*event, detail, move]) for event, detail, move in zip(*columns, strict=True)
    )
    events: list[Event] = []
    swaps_open = False
    for (kind, move), group in itertools.groupby(rows, lambda row: (_KINDS[row.kind], row.move)):
        same = list(group)
        last, cards = same[-1], _cards(kind, same)
        event = Event(
            "swap" if kind == "bid" and swaps_open else kind, last.seat, cards, move, last.trick
        )
        if kind == "play" and last.detail != NOTHING:
            event = event._replace(ahead=_LINES[last.detail])
        elif kind == "win":
            event = event._replace(points=POINT_UNIT * last.detail)
        elif kind == "bottom":
            points = deal.state["result"]["points"][last.seat] - deal.table["points"][last.seat]
            event = event._replace(
                cards=tuple(deal.names(deal.state["bottom"])), points=int(points)
            )
        elif kind == "join" and not last.detail:
            continue  # the last seat to play was the burier, and its reveal follows
        swaps_open |= kind == "take"
        events.append(event)
    return events


def _cards(kind: str, rows: list[_Row]) -> tuple[str, ...]:
    if kind == "call":
        return tuple(f"{CARD_NAMES[row.card]}#{row.copies}" for row in rows)
    return tuple(CARD_NAMES[row.card] for row in rows for _ in range(row.copies))


def plays_before_log(deal: RawDeal) -> list[Event]:
    """A deal that was rebuilt within a trick has plays on the table that its log never saw."""
    table, unlogged = deal.table, deal.logs["count"][0] == 0
    seats = [
        (int(table["leader"]) + turn) % deal.seats for turn in range(table["plays"] * unlogged)
    ]
    return [Event("play", seat, tuple(deal.names(table["trick"][seat])), 0, 0) for seat in seats]


def is_hidden(event: Event, seat: int) -> bool:
    """Whether its cards are those that another seat picked up or buried."""
    return event.kind in ("take", "bury") and event.seat != seat


def seen_by(events: Iterable[Event], seat: int) -> list[Event]:
    """Hide the other seats' bottoms, and count no pass as a move: passes tell who could bid."""
    seen, moves, last_kind = [], 0, ""
    for event in events:
        moves += event.kind in _BEGIN_A_MOVE and last_kind != "fail"
        seen.append(event._replace(move=moves, cards=() if is_hidden(event, seat) else event.cards))
        last_kind = event.kind
    return seen


def tricks_in(events: Iterable[Event]) -> list[Trick]:
    tricks: list[Trick] = []
    plays: list[Event] = []
    for event in events:
        if event.kind == "play":
            plays.append(event)
        elif event.kind == "win":
            cards = [list(play.cards) for play in plays]
            tricks.append(Trick(plays[0].seat, cards, event.seat, event.points))
            plays = []
    return tricks
