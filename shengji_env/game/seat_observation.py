"""What a seat's record says that its seat knew; or else why it is refused."""

import contextlib
import dataclasses

from ..arrays import Seen
from .illegal import naming_rule
from .records import RecordError
from .rules import Rules
from .seat_record import SeatRecord
from .seat_replay import Replay


def observation_in(record: SeatRecord | str, history: bool = False) -> Seen:
    """Return what `Game.observe` would, for the seat whose record, or record's text, this is."""
    replay = _replayed(record)
    return replay.deal.observe(replay.record.seat, history)


def assumptions_in(record: SeatRecord | str) -> list[str]:
    """Return a sentence for each thing that a record leaves out, and that had to be assumed."""
    return _replayed(record).assumed


def _replayed(record: SeatRecord | str) -> Replay:
    if not isinstance(record, SeatRecord | str):
        raise RecordError(f"a seat's record or its text is needed, not {type(record).__name__}")
    record = SeatRecord.from_text(record) if isinstance(record, str) else record
    replay = Replay(record)
    try:
        replay.run()
    except ValueError as error:
        number, moves = replay.number, record.moves
        place = f"after move {len(moves)}" if number else "the start"
        if 0 < number <= len(moves):
            place = f"move {number} ({str(moves[number - 1])!r:.60})"
        rule = "" if getattr(error, "lifted_by", "") else _rule_that_lifts(record, number)
        raise RecordError(naming_rule(f"{place}: {error}", rule)) from None
    return replay


def _rule_that_lifts(record: SeatRecord, refused: int) -> str:
    """Return the change of rules that gets the record furthest past the refused move, if any does."""
    best, furthest = "", refused or len(record.moves) + 1  # any rule gets past a mere start
    highest_seat = max([record.seat, *(move.seat for move in record.moves)])
    for word, rules in (*record.rules.neighbours(), ("classic", Rules.classic())):
        levels = " ".join((record.start.levels.split() * rules.seats)[: rules.seats])
        start = record.start.model_copy(update={"levels": levels})
        replay = Replay(dataclasses.replace(record, rules=rules, start=start))
        with contextlib.suppress(ValueError):
            if highest_seat < rules.seats:
                replay.run()
                return word
        if replay.number > furthest:
            best, furthest = word, replay.number
    return best
