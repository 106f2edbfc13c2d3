"""A sitting as one seat sees it."""

import functools
import hashlib
import json

from shengji_env import SEATS
from shengji_env.arrays import JsonObject

from . import choices, log, outcomes
from .scene import scene
from .sitting import Sitting


@functools.lru_cache(maxsize=2 * SEATS)
def deal_for(sitting: Sitting, seat: int) -> JsonObject:
    """`moment` names what the seat sees, and nothing else: so it survives a restart, and tells nothing."""
    game, setup = sitting.game, sitting.setup
    decision = sitting.decision(seat)
    seen = {
        "match": setup.id,
        "deal": len(sitting.match.games),
        "stage": sitting.stage,
        "scene": scene(game, sitting.stage, seat, setup.watch),
        "log": log.seen_at(game, sitting.stage, seat),
        "options": decision and choices.options(decision),
    }
    moment = hashlib.sha256(json.dumps(seen).encode()).hexdigest()[:16]
    return seen | {"moment": moment, "outcome": outcomes.outcome(game)}
