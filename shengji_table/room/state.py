"""All that a page is told without asking. `static/room.d.ts` describes it for the page."""

import functools

import segno

from shengji_env import Rules
from shengji_env.arrays import JsonObject
from shengji_env.game.rules import CHOICES

from ..play.moments import deal_for, log_before
from ..play.scene import described
from ..play.setup import HOST, Setup
from . import clock
from .room import Room

_PRESETS = {"six": described(Rules()), "classic": described(Rules.classic())}


def state_for(room: Room, person: str | None) -> JsonObject:
    if person is None:
        return {"you": None}
    setup = room.library.current.setup if room.library.current else None
    seat = setup.viewpoint(person) if setup else None
    return {
        "you": {"id": person, "host": person == HOST},
        "presets": _PRESETS,
        "news": room.news,
        "host": _for_host(room) if person == HOST else None,
        "game": described(room.rules),
        "people": _people(room, setup),
        "under_way": setup and ("shared" if setup.shared else "alone"),
        "table": None if seat is None else _table(room, seat),
    }


def _table(room: Room, seat: int) -> JsonObject:
    sitting, setup = room.sitting, room.sitting.setup
    asked = room.take_back
    return deal_for(sitting, seat) | {
        "seats": [_occupant(room, each) for each in range(sitting.match.rules.seats)],
        "settings": setup.model_dump(
            include={"single_deal", "watch", "shared", "hints", "guided", "paused", "returns_to"}
        ),
        "open_deals": len(sitting.open_games),
        "has_next_deal": sitting.has_next_deal,
        "can_take_back": not setup.watch and sitting.move_to_take_back(seat) is not None,
        "warnings": room.bots.warnings(setup, sitting.match.rules, sitting.credits),
        "bots_failed": room.bots_failed,
        "timed": sitting.is_timed,
        "chance_seconds": clock.chance_seconds(sitting, room.pace) if sitting.bidders else None,
        "awaited": room.awaited(),
        "offer": room.offers.get(seat),
        "lapsed": room.lapsed.get(seat),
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
    person, bot = setup.people.get(seat), room.bots.playing_for(setup.bot_at(seat))
    return {
        "bot": bot.name,
        "sees_all": bot.recipe.all_seeing and (person is None or seat in setup.autoplay),
        "person": person and {"id": person.person, "name": person.name},
        "autoplay": seat in setup.autoplay,
        "away": person is not None and room.presence.is_away(person.person),
    }


def _for_host(room: Room) -> JsonObject:
    link = room.people.invitation_link(room.sharing.guests_url)
    set_aside = room.library.set_aside
    return room.bots.on_offer() | {
        "usual_opponents": room.usual_opponents,
        "rule_choices": CHOICES,
        "set_aside": set_aside and str(set_aside),
        "unsaved": room.library.problem,
        "invitation": {"link": link, "code": _qr_rows(link), "addresses": room.sharing.addresses}
        if room.people.sharing
        else None,
    }


def _people(room: Room, setup: Setup | None) -> list[JsonObject]:
    """A table that is not shared lists its guests only while their match is on it."""
    is_live = setup and setup.shared and not any(page.plan for page in room.pages)
    places, hands = room.people.places(room.rules.seats), setup.people if setup else {}
    holds = {each.person: seat for seat, each in hands.items()}
    return [
        {
            "id": person,
            "name": each.name,
            "place": places.get(person),
            "holds": holds.get(person),
            "autoplay": bool(setup and holds.get(person) in setup.autoplay),
            "away": room.presence.is_away(person),
            "returning": room.former_self(person) is not None and person in room.presence.here,
        }
        for person, each in (room.people.everyone if is_live else room.people.admitted).items()
    ]


@functools.lru_cache(maxsize=1)
def _qr_rows(link: str) -> list[str]:
    return ["".join(map(str, row)) for row in segno.make_qr(link).matrix]
