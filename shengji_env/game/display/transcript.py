"""A whole deal, told in order."""

from ..events import Event
from . import facts
from .facts import Scene

_SENTENCES = {
    "bid": "Seat {seat} bids {cards}.",
    "dealer": "Seat {seat} becomes the dealer.",
    "flip": "Nobody has bid, so the bottom's {cards} sets the trump.",
    "take": "Seat {seat} picks up the bottom{seen}.",
    "bury": "Seat {seat} buries{seen}.",
    "swap": "Seat {seat} swaps, with {cards}.",
    "call": "Seat {seat} calls {cards}.",
    "fail": "  seat {seat} tries to throw {cards}, and fails",
    "play": "  seat {seat}: {cards}{how}",
    "join": "  seat {seat} has played a called copy, and is a friend",
    "win": "  seat {seat} wins, with {points} points",
    "bottom": "Seat {seat} also takes the bottom, {cards}, for {points} points.",
    "reveal": "A called copy was never played, so seat {seat}, which buried last, is on the dealer's side.",
}
_HOW = {"bomb": "  (bomb)", "ruff": "  (ruff)", "trump_bomb": "  (trump bomb)"}


def _sentence(event: Event) -> str:
    cards = " ".join(event.cards)
    return _SENTENCES[event.kind].format(
        seat=event.seat,
        cards=cards,
        seen=f": {cards}" if cards else "",
        points=event.points,
        how=_HOW.get(event.ahead or "", ""),
    )


def transcript(scene: Scene, first_hands: dict[int, list[str]]) -> str:
    """`first_hands` are those to show as they were at the first lead."""
    lines, trick = [facts.heading(scene.view)], -1
    for event in scene.events:
        if event.kind in ("fail", "play") and event.trick > trick:
            if trick < 0:
                lines += [
                    f"Seat {seat} holds {' '.join(hand)}" for seat, hand in first_hands.items()
                ]
            trick = event.trick
            lines.append(f"Trick {trick + 1}")
        lines.append(_sentence(event))
    lines.append(facts.score(scene))
    if result := scene.result:
        lines.append(
            f"The dealer's side: {', '.join(f'seat {seat}' for seat in result.dealer_side)}."
        )
        lines.append(f"Levels gained: {' '.join(map(str, result.level_gains))}")
    return "\n".join(line for line in lines if line)
