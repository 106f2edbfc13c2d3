"""A sitting as one seat sees it."""

import functools
import hashlib
import json

from shengji_env import SEATS
from shengji_env.arrays import JsonObject

from . import choices, log, outcomes, stages
from .scene import scene
from .sitting import Sitting


@functools.lru_cache(maxsize=2 * SEATS)
def deal_for(sitting: Sitting, seat: int) -> JsonObject:
    """`moment` names what the seat sees, and nothing else: so it survives a restart, and tells nothing."""
    game, setup = sitting.game, sitting.setup
    options = None
    if decision := sitting.decision(seat):
        options = choices.options(decision)
    elif seat in sitting.bidders:
        options = choices.early_bids(seat, game, sitting.stage)
    seen = {
        "match": setup.id,
        "deal": len(sitting.match.games),
        "stage": sitting.stage,
        "scene": scene(game, sitting.stage, seat, setup.watch),
        "log": log.seen_at(game, sitting.stage, seat),
        "options": options,
    }
    moment = hashlib.sha256(json.dumps(seen).encode()).hexdigest()[:16]
    return seen | {"moment": moment, "outcome": outcomes.outcome(game)}


def can_offer(sitting: Sitting, seat: int, bid: str) -> bool:
    """Return whether the seat may ask for this bid now, to be made at its next chance."""
    options = deal_for(sitting, seat)["options"]
    return bool(sitting.is_timed and options and bid in options["bids"])


def log_before(sitting: Sitting, move: int, seat: int) -> int:
    """Return how many entries of the seat's log would be left if that move were taken back."""
    game = sitting.game.rewound(move)
    return len(log.seen_at(game, stages.reached(game), seat))


def has_news(before: Sitting, after: Sitting) -> bool:
    """Return whether everyone has just seen more than a plain play."""
    old, new = (log.seen_at(each.game, each.stage, 0) for each in (before, after))
    return any(entry["kind"] != "play" for entry in new[len(old) :])
