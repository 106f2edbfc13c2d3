"""All that a page is told without asking. `static/types.d.ts` describes it for the page."""

import functools

import segno

from shengji_env import Rules
from shengji_env.arrays import JsonObject
from shengji_env.game.rules import CHOICES

from ..play.bots import OWN_MODEL
from ..play.moments import deal_for, log_before
from ..play.scene import described
from ..play.setup import HOST
from ..play.sitting import Sitting
from . import clock
from .room import Room

_PRESETS = {"six": described(Rules()), "classic": described(Rules.classic())}


def state_for(room: Room, person: str | None) -> JsonObject:
    if person is None:
        return {"you": None}
    sitting = room.library.current
    seat = viewpoint(sitting, person) if sitting else None
    return {
        "you": {"id": person, "host": person == HOST},
        "presets": _PRESETS,
        "news": room.news,
        "next_seats": room.next_seats,
        "host": _for_host(room) if person == HOST else None,
        "lobby": _lobby(room) if room.people.sharing else None,
        "table": None if seat is None else _table(room, seat, person),
    }


def viewpoint(sitting: Sitting, person: str) -> int | None:
    """The seat whose view this person gets. A host who only looks on has one too."""
    return sitting.setup.seat if person == HOST else sitting.setup.seat_of(person)


def _table(room: Room, seat: int, person: str) -> JsonObject:
    sitting, setup = room.sitting, room.sitting.setup
    asked = room.take_back
    seen, plays = deal_for(sitting, seat), setup.seat_of(person) is not None
    return seen | {
        "options": seen["options"] if plays else None,
        "seats": [_occupant(room, each) for each in range(sitting.match.rules.seats)],
        "settings": setup.model_dump(
            include={"single_deal", "watch", "shared", "hints", "guided", "paused", "returns_to"}
        ),
        "open_deals": len(sitting.open_games),
        "has_next_deal": sitting.has_next_deal,
        "can_take_back": plays and sitting.move_to_take_back(seat) is not None,
        "warnings": _warnings(room),
        "timed": sitting.is_timed,
        "chance_seconds": clock.chance_seconds(sitting, room.pace) if sitting.bidders else None,
        "awaited": room.awaited(),
        "offer": room.offers.get(seat) if plays else None,
        "lapsed": room.lapsed.get(seat) if plays else None,
        "take_back": asked
        and {
            "seat": asked.seat,
            "waiting": room.yet_to_agree(),
            "kept": log_before(sitting, asked.move, seat),
        },
        "waiting_for": room.not_ready() if seat in room.ready else [],
    }


def _occupant(room: Room, seat: int) -> JsonObject:
    setup = room.sitting.setup
    person = setup.people.get(seat)
    return {
        "bot": room.bots.playing_for(setup.bot_at(seat)).name,
        "person": person and {"id": person.person, "name": person.name},
        "autoplay": seat in setup.autoplay,
        "away": person is not None and room.presence.is_away(person.person),
    }


def _warnings(room: Room) -> list[str]:
    setup, rules = room.sitting.setup, room.sitting.match.rules
    labels = setup.bot_labels(rules.seats)
    models = {
        by.model_sha256 for deal in room.sitting.credits for by in deal if by.name == OWN_MODEL
    }
    has_model = room.bots.own_model and OWN_MODEL in labels
    found = {
        "model_missing": not labels <= set(room.bots.labels),
        "model_changed": has_model and models - {None, room.bots.advisor.recipe.sha256},
        "untrained": any(room.bots.playing_for(label).untrained_for(rules) for label in labels),
        "bots_failed": room.bots_failed,
    }
    return [code for code, applies in found.items() if applies]


def _for_host(room: Room) -> JsonObject:
    link = room.people.invitation_link(room.sharing.guests_url)
    set_aside = room.library.set_aside
    return {
        "opponents": {label: room.bots.playing_for(label).name for label in room.bots.labels},
        "usual_opponents": room.usual_opponents,
        "rule_choices": CHOICES,
        "set_aside": set_aside and str(set_aside),
        "unsaved": room.library.problem,
        "invitation": {"link": link, "code": _qr_rows(link), "addresses": room.sharing.addresses}
        if room.people.sharing
        else None,
    }


def _lobby(room: Room) -> list[JsonObject]:
    return [
        each.model_dump(include={"id", "name", "place"}) | {"away": room.presence.is_away(each.id)}
        for each in room.people.admitted.values()
    ]


@functools.lru_cache(maxsize=1)
def _qr_rows(link: str) -> list[str]:
    return ["".join(map(str, row)) for row in segno.make_qr(link).matrix]
