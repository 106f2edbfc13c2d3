"""What both the text and the pictures say of a deal. It is ASCII, so that any console can print it."""

from collections.abc import Sequence
from typing import NamedTuple

from ..events import Event, tricks_in
from ..notation import ORDINALS
from ..result import Result
from ..seat_facts import Call, SeatFacts

SUIT_WORDS = {"D": "diamonds", "C": "clubs", "H": "hearts", "S": "spades"}


class Scene(NamedTuple):
    """All that is shown. Without `hands`, it is what one seat knows."""

    view: SeatFacts
    events: Sequence[Event] = ()
    result: Result | None = None
    hands: Sequence[list[str]] | None = None
    bottom: list[str] | None = None


class Shown(NamedTuple):
    """The trick in progress; or between tricks, the last one."""

    plays: dict[int, list[str]]
    leader: int | None
    winner: int | None
    finished: bool


def heading(view: SeatFacts) -> str:
    if view.trump:
        trump = f"{SUIT_WORDS[view.trump]} are trump"
    else:
        trump = "no bid yet" if view.phase == "bid" and view.bid is None else "no-trump"
    dealer = "no dealer yet" if view.dealer is None else f"seat {view.dealer} deals"
    return f"Level {view.level}, {trump}, {dealer}. Phase: {view.phase}."


def standing_bid(view: SeatFacts) -> str:
    if view.bid:
        return f"Bid: {' '.join(view.bid.cards)} by seat {view.bid.seat}."
    return f"Nobody bid, and the bottom showed {view.flipped}." if view.flipped else ""


def swaps(scene: Scene) -> str:
    view = scene.view
    made = [
        f"seat {each.seat} with {' '.join(each.cards)}"
        for each in scene.events
        if each.kind == "swap"
    ]
    if not made:  # a view alone tells who took the bottom, but not in what order
        others = [seat for seat in view.buriers if seat != view.dealer]
        made = [
            f"seat {seat}"
            for seat in (view.buriers if others and view.burier == view.dealer else others)
        ]
    if view.burier is None:
        return ""
    doing = "is burying" if view.phase == "bury" else "buried last"
    return f"Swaps: {', '.join(made) or 'none'}. Seat {view.burier} {doing}."


def call_state(call: Call, over: bool) -> str:
    if call.gone >= call.copy:
        state = "played"
    elif over:
        state = "never played"
    elif call.copy - call.gone == 1:
        state = f"the next {call.card} played is the one"
    else:
        state = f"{call.gone} played, and {call.copy - call.gone - 1} more must come before it"
    return f"{call.card}#{call.copy}, the {ORDINALS[call.copy - 1]} {call.card}: {state}."


def score(scene: Scene) -> str:
    if result := scene.result:
        winners = "The dealer's side wins" if result.dealer_won else "The opponents win"
        return (
            f"{winners}: the opponents have {result.opponent_points} points against "
            f"{scene.view.rules.winning_points} (bottom x{result.multiplier})."
        )
    view = scene.view
    if view.phase not in ("play", "over"):
        return ""
    taken = list(zip(view.roles, view.points, strict=True))
    sure, unsure = (
        sum(points for role, points in taken if role == wanted)
        for wanted in ("opponent", "unknown")
    )
    text = f"Opponents: {sure} of the {scene.view.rules.winning_points} points that they need"
    if "unknown" in view.roles:
        return f"{text}; seats still unknown hold {unsure} more."
    return f"{text}, before the bottom." if view.phase == "over" else f"{text}."


def trick_to_show(scene: Scene) -> Shown:
    view = scene.view
    if view.trick or not (last := last_trick(scene)):
        return Shown(dict(view.trick), view.leader, view.winner, False)
    return last


def last_trick(scene: Scene) -> Shown | None:
    if not (tricks := tricks_in(scene.events)):
        return None
    leader, plays, winner, _ = tricks[-1]
    by_seat = {(leader + turn) % len(plays): cards for turn, cards in enumerate(plays)}
    return Shown(by_seat, leader, winner, True)


def failed_throw(scene: Scene) -> str:
    """If the trick on show began with one."""
    plays = [each for each in scene.events if each.kind in ("play", "fail")]
    for event in plays:
        if event.kind == "fail" and event.trick == plays[-1].trick:
            return f"Seat {event.seat} tried to throw {' '.join(event.cards)}, and failed."
    return ""
