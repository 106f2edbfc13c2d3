"""A position as text."""

import itertools

from ...engine.constants import PASS
from ..actions import action_text
from ..notation import CALL_WORDS
from ..seat_facts import SeatFacts
from . import facts
from .facts import Scene


def _suit_lines(view: SeatFacts, cards: list[str]) -> list[str]:
    suits = [(suit, " ".join(run)) for suit, run in itertools.groupby(cards, view.suit_of)]
    return [f"  {suit:<5} {run}" for suit, run in reversed(suits)]


def _seat_lines(view: SeatFacts) -> list[str]:
    """In the order of play, from the leader."""
    plays, roles, lines = dict(view.trick), view.roles, []
    seats = view.rules.seats
    for seat in ((turn + (view.leader or 0)) % seats for turn in range(seats)):
        role, level, points = roles[seat], view.levels[seat], view.points[seat]
        mark = "leads" if seat == view.leader and view.phase == "play" else ""
        play = " ".join(plays.get(seat, ())) + ("  <- winning" if seat == view.winner else "")
        lines.append(
            f"  seat {seat}  {role:<8}  level {level}  {points:>3} points  {mark:<5}  {play}".rstrip()
        )
    return lines


def _by_seat(title: str, lists: list[list[str]]) -> str:
    known = [f"seat {seat}: {' '.join(each)}" for seat, each in enumerate(lists) if each]
    return f"{title}: {' | '.join(known)}" if known else ""


def _last_trick(scene: Scene) -> str:
    if not (last := facts.last_trick(scene)):
        return ""
    plays = " | ".join(
        f"seat {seat}{' led' * (seat == last.leader)}: {' '.join(cards)}"
        for seat, cards in last.plays.items()
    )
    return f"Last trick, won by seat {last.winner}: {plays}"


def _task(view: SeatFacts) -> str:
    if not view.legal_actions:
        return ""
    if view.phase in ("bid", "swap"):
        bids = [action_text(each, view.phase) for each in view.legal_actions if each != PASS]
        task = (
            f"{'bid' if view.phase == 'bid' else 'swap by bidding'} {', or '.join(bids)}, or pass"
        )
    elif view.phase == "bury":
        task = f"bury {view.rules.bottom_size} cards"
    elif view.phase == "call":
        task = f"make {CALL_WORDS[view.rules.calls]}"
    elif view.trick:
        led = view.trick[0].cards
        task = f"follow with {len(led)} card{'s' * (len(led) > 1)}, in {view.suit_of(led[0])} if it can"
    else:
        task = "lead cards of one suit" if view.rules.throws else "lead one group or tractor"
    return f"Seat {view.seat} is to {task}."


def scene_text(scene: Scene) -> str:
    view, bottom = scene.view, scene.bottom or scene.view.bottom
    lines = [facts.heading(view), f"{facts.standing_bid(view)} {facts.swaps(scene)}".strip()]
    lines += [f"Called: {facts.call_state(call, view.phase == 'over')}" for call in view.calls]
    lines += [facts.score(scene), *_seat_lines(view), facts.failed_throw(scene), _last_trick(scene)]
    lines += [_by_seat("Known to have none of", view.voids), _by_seat("Known to hold", view.shown)]
    if not scene.events:  # a view alone is a player's whole memory
        lines.append(_by_seat("Played so far", view.played))
    if bottom:
        lines.append(f"Bottom: {' '.join(bottom)}")
    for seat, hand in enumerate(scene.hands) if scene.hands else [(view.seat, view.hand)]:
        if hand:
            lines += [f"Seat {seat} holds:", *_suit_lines(view, hand)]
    if view.picks:
        lines.append(f"Picked: {' '.join(view.picks)}")
    if scene.result:
        lines.append(f"Levels gained: {' '.join(map(str, scene.result.level_gains))}")
    if view.refusal:
        lines.append(view.refusal)
    return "\n".join(line for line in [*lines, _task(view)] if line)
