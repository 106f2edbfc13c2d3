"""When the table moves by itself. A pause depends only on what everyone can see."""

from typing import Literal

from ..play import stages
from ..play.sitting import Sitting

Pace = Literal["slow", "normal", "fast", "instant"]

MOVE_SECONDS: dict[Pace, float] = {"slow": 1.4, "normal": 0.75, "fast": 0.3, "instant": 0.0}
# Among people: the time to bid on a packet of five. Alone, it is two moves.
CHANCE_SECONDS: dict[Pace, float] = {"slow": 5.0, "normal": 3.0, "fast": 2.0, "instant": 1.0}
# No step of the bidding is quicker than this, however few bots it had to ask.
BIDDING_SECONDS = 0.07

_LINGER = 1.8  # after a trick or an announcement, in moves
_LAP = 0.6  # a packet of five that nobody has to answer, in moves
_WHOLE_HAND = 2.0  # the time to bid on all one's cards, in packets of five
_ONE_CARD = 0.4


def chance_seconds(sitting: Sitting, pace: Pace) -> float:
    """Return how long a page shows a timed step before it says so."""
    packet = CHANCE_SECONDS[pace] if len(sitting.setup.people) > 1 else 2 * MOVE_SECONDS[pace]
    if stages.is_running(sitting.game, sitting.stage):
        return packet * max(_ONE_CARD, sitting.game.rules.packet / 5)
    return packet * _WHOLE_HAND


def pause_seconds(sitting: Sitting, pace: Pace, announced: bool) -> float:
    """Before the next step of the bots. `announced`: the last step gave people something to read."""
    game, moves = sitting.game, 1.0
    if sitting.bidders:
        moves = 0.0  # their pages have kept the time
    elif announced:
        moves = _LINGER
    elif sitting.stage <= stages.laps(game):
        moves = _LAP * min(1, game.rules.packet / 5)
    least = BIDDING_SECONDS if sitting.is_bidding or game.phase == "bury" else 0.0
    return max(least, moves * MOVE_SECONDS[pace])
