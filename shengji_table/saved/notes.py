"""A sitting as a record, and back: saved by the table, exported, or written by something else."""

import collections
import json
import re
from typing import NamedTuple

from shengji_env import SEATS, Game, Match, Record, RecordError, Rules
from shengji_env.arrays import JsonObject
from shengji_env.game import credits
from shengji_env.game.credits import UNNAMED_PERSON, PackedCredits
from shengji_env.game.records import FORMAT, VERSION

from ..base import Refused
from ..play import stages
from ..play.bots import Bots, label_of
from ..play.setup import LABELS, Setup
from ..play.setup import VERSION as TABLE_VERSION
from ..play.sitting import Sitting

_EXPORTED = {"version", "opponents", "single_deal", "watch", "seat", "bots"}


class Opened(NamedTuple):
    """A record from a file, seated as nearly as can be as it was played."""

    sitting: Sitting
    replaced: list[str]  # its players that the table does not have


def to_save(sitting: Sitting) -> Record:
    setup = sitting.setup.but(version=TABLE_VERSION, stage=sitting.stage)
    return sitting.match.to_record(_notes(sitting, len(sitting.credits), setup.model_dump()))


def to_export(sitting: Sitting, games: list[Game]) -> Record:
    """Only its first deals, which may be seen, without the seed that would deal another."""
    if not games:
        raise Refused("no_finished_deal")
    return Record(
        kind="deal" if sitting.setup.single_deal and len(games) == 1 else "match",
        rules=sitting.match.rules.to_dict(),
        notes=_notes(sitting, len(games), sitting.setup.model_dump(include=_EXPORTED)),
        deals=[game.deal_record() for game in games],
    )


def from_save(record: Record, **known: object) -> Sitting:
    """`known` has what the file itself tells, for a save of version 1: its id and its date."""
    table = record.notes.get("table", {})
    if not isinstance(table, dict):
        raise ValueError("its table settings are damaged")
    setup = Setup.model_validate(known | table)
    return _resumed(record, setup, _seat_names(setup, _seats_of(record)))


def from_file(data: bytes, loaded: Bots) -> Opened:
    record = _read(data)
    names, seats = credits.players_in(record), _seats_of(record)
    try:
        setup = Setup.model_validate(
            {key: record.notes["table"][key] for key in record.notes["table"] if key in _EXPORTED}
        )
        seated = _seat_names(setup, seats)
        names = names or seated
    except (KeyError, TypeError, ValueError):
        setup = _guessed_setup(record, names or [])
    wanted = [setup.bot_at(seat) for seat in range(seats)]
    known = {*LABELS, *loaded.labels}
    bots = [label if label in known else loaded.advisor.label for label in wanted]
    setup = setup.but(
        opponents=collections.Counter(bots).most_common(1)[0][0],
        bots=bots if len(set(bots)) > 1 else None,
        watch=False,
    )
    try:
        sitting = _resumed(record, setup, names)
    except RecordError as error:
        place = re.match(r"deal (\d+), (?:unfinished )?move (\d+)", str(error))
        if place:
            raise Refused("bad_move", deal=place[1], move=place[2], detail=str(error)) from None
        raise Refused("damaged", detail=str(error)) from None
    return Opened(sitting, sorted({label for label in wanted if label} - known))


def _notes(sitting: Sitting, deals: int, table: JsonObject) -> JsonObject:
    moved = credits.by_seat(sitting.match.games[:deals], sitting.credits[:deals])
    seated = _seat_names(sitting.setup, len(moved))
    return {
        "players": [
            credits.seat_name(each) or name for each, name in zip(moved, seated, strict=True)
        ],
        "movers": PackedCredits.of(sitting.credits[:deals]).model_dump(exclude_none=True),
        "table": table,
    }


def _seats_of(record: Record) -> int:
    """Rules that cannot be read are refused later, as the record is replayed."""
    try:
        return Rules.from_dict(record.rules).seats
    except ValueError:
        return SEATS


def _seat_names(setup: Setup, seats: int) -> list[str]:
    setup.check_seats(seats)
    people = setup.people
    return [
        people[seat].name or UNNAMED_PERSON if seat in people else setup.bot_at(seat)
        for seat in range(seats)
    ]


def _guessed_setup(record: Record, names: list[str]) -> Setup:
    """From a name for each seat, as the arena writes them and as the table once exported them."""
    bots = [label_of(name) for name in names if name != UNNAMED_PERSON]
    usual = collections.Counter(bots or [""]).most_common(1)[0][0]
    return Setup(
        opponents=usual,
        bots=[usual if name == UNNAMED_PERSON else label_of(name) for name in names] or None,
        single_deal=record.kind == "deal",
        seat=names.index(UNNAMED_PERSON) if UNNAMED_PERSON in names else 0,
    )


def _resumed(record: Record, setup: Setup, names: list[str] | None) -> Sitting:
    match = Match.from_record(record)
    match.games[-1] = match.game.rewound(match.game.moves_made)  # without an unfinished move
    movers = credits.credits_in(record, match.games, names)
    reached = stages.reached(match.game)
    in_play = match.game.tricks or match.game.view(0).trick
    stage = reached if setup.stage is None or in_play else min(setup.stage, reached)
    return Sitting(match, setup, movers, stage)


def _read(data: bytes) -> Record:
    """A refusal's code names the cause, so that the page can say it in either language."""
    try:
        text = data.decode("utf-8-sig")
        return Record.from_json(text)
    except UnicodeDecodeError:
        raise Refused("not_a_record") from None
    except RecordError as error:
        detail = str(error)
    try:
        fields = json.loads(text)
    except (ValueError, RecursionError):
        raise Refused("damaged" if FORMAT in text else "not_a_record", detail=detail) from None
    if not isinstance(fields, dict) or fields.get("format") != FORMAT:
        raise Refused("not_a_record")
    is_newer = isinstance(version := fields.get("version"), int) and version > VERSION
    raise Refused("newer_record" if is_newer else "damaged", detail=detail)
