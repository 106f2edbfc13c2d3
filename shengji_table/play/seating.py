"""Who holds which hand. It follows from where people sit, as far as that shows nobody two hands."""

import dataclasses

from shengji_env.game.credits import UNNAMED_PERSON

from .setup import Seated
from .sitting import Sitting


def seated(sitting: Sitting, places: list[Seated]) -> Sitting:
    """Give people the hands of their places. Whoever has seen a hand keeps to it for that deal."""
    sitting = _with_hands_noted(sitting)
    seen, wanted = sitting.setup.held[-1], {each.person: each for each in places}
    hands = {
        seat: wanted.pop(each.person).model_copy(update={"seat": seat})
        for seat, each in sitting.setup.people.items()
        if each.person in seen and each.person in wanted
    }
    # By name too, for a guest who was removed and has come back as someone new.
    moves = zip(sitting.credits[-1], sitting.game.movers, strict=True)
    moved = {by.name: seat for by, seat in moves if by.kind in ("person", "hint")}
    for each in wanted.values():
        known = seen.get(each.person, moved.get(each.name or UNNAMED_PERSON, each.seat))
        if sitting.game.result or known == each.seat:
            hands.setdefault(each.seat, each)
    setup = sitting.setup.played_by([*hands.values()])
    return _with_hands_noted(dataclasses.replace(sitting, setup=setup))


def _with_hands_noted(sitting: Sitting) -> Sitting:
    """Deals from before the match was shared, or before seats could change, go to today's people."""
    setup, deals = sitting.setup, len(sitting.match.games)
    now = {each.person: seat for seat, each in setup.people.items()}
    *earlier, last = [*setup.held, *[None] * deals][:deals]
    if sitting.game.result:
        last = last or now
    elif sitting.stage:
        last = now | (last or {})
    held = [*(now if each is None else each for each in earlier), last or {}]
    return dataclasses.replace(sitting, setup=setup.but(held=held))
