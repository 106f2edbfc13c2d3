"""Writing a seat's record from what that seat has seen of a game."""

from collections.abc import Callable, Iterator, Sequence

from ..engine.constants import AFTER_PACKET
from .events import Event, is_hidden
from .raw_deal import RawDeal
from .seat_lines import SeenMove

_VERBS = {"bid": "bids", "swap": "bids", "dealer": "deals", "flip": "flips", "take": "takes"}
_VERBS |= {"bury": "buries", "call": "calls", "play": "plays"}
_MOST_PASSES = 2  # on a whole hand and in a row: after the last packet, and in a round


def seen_moves(
    seat: int, events: Sequence[Event], passes: Sequence[int], before: Callable[[int], RawDeal]
) -> Iterator[SeenMove]:
    """`passes` are the numbers of the seat's own, and `before` gives the deal before such a move.

    Only its last passes are written, since any later event implies the earlier ones.
    """
    attempt, last = "", 0
    for event in events:
        cards, last = "" if is_hidden(event, seat) else " ".join(event.cards), event.move
        if event.kind == "fail":
            attempt = cards
        elif attempt:
            yield SeenMove(event.seat, "throws", attempt, led=cards)
            attempt = ""
        elif event.kind == "bid" and (own := before(event.move - 1).own)["turn"] == AFTER_PACKET:
            yield SeenMove(event.seat, "bids", cards, moment=int(own["hand"].sum()))
        elif event.kind == "take" and event.seat != seat and event is not events[-1]:
            continue  # its bury implies it
        elif event.kind in _VERBS:
            yield SeenMove(event.seat, _VERBS[event.kind], cards)
    for number in passes[-_MOST_PASSES:]:
        if number >= last and (deal := before(number)).own["hand"].sum() == deal.rules.hand_size:
            yield SeenMove(seat, "passes")
