"""Print a record: a saved deal or match, told in order. With --gif, animate one deal of it."""

from collections.abc import Iterator
from pathlib import Path

from . import cli
from .engine.constants import SEATS
from .files import new_file, write_atomically
from .game.display.facts import Scene
from .game.game import Game
from .game.match import Match
from .game.records import Record

_FRAME_SECONDS = 0.7


def scenes(played: Game, seat: int | None) -> Iterator[Scene]:
    """After each move but a pass, which is private."""
    game = played.rewound(0)
    for move in played.moves:
        if move.text != "pass":
            yield game.scene(seat)
        game.play(move.text)
    yield game.scene(seat)


def main() -> None:
    parser = cli.Parser("shengji_env", __doc__)
    parser.add_argument("record", type=Path, metavar="RECORD")
    parser.add_argument("--deal", type=cli.at_least(1), metavar="N", help="one deal of a match")
    parser.add_argument(
        "--seat", type=int, choices=range(SEATS), help="show only what this seat knew"
    )
    parser.add_argument("--gif", type=Path, metavar="FILE", help="a new file")
    options = parser.parse_args()
    record = Record.load(options.record)
    games = dict(enumerate(Match.from_record(record).games, 1))
    if options.deal and options.deal not in games:
        raise ValueError(f"there is no deal {options.deal}: the record has {len(games)}")
    if options.gif:
        from .game.display.pictures import gif

        with new_file(options.gif):
            if len(games) > 1 and not options.deal:
                raise ValueError(f"the record has {len(games)} deals: choose one with --deal")
            frames = scenes(games[options.deal or 1], options.seat)
            write_atomically(options.gif, gif(frames, _FRAME_SECONDS))
        print(f"Wrote {options.gif}")
        return
    if isinstance(names := record.notes.get("players"), list):
        # As reprs, so that a name cannot send the terminal a command.
        print(
            "Players:",
            ", ".join(f"seat {seat} {name!r:.60}" for seat, name in enumerate(names[:SEATS])),
        )
    for number in [options.deal] if options.deal else games:
        if len(games) > 1:
            print(f"\nDeal {number}")
        print(games[number].transcript(options.seat))


if __name__ == "__main__":
    cli.run(main)
