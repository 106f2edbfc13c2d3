"""The decisions in records, as the rows of a data set."""

import hashlib
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from shengji_env import Game, Match, Record, RecordError, block
from shengji_env.arrays import Array
from shengji_env.game.credits import Mover, credits_in, players_in
from shengji_env.game.records import NotARecord


class RecordedDeal(NamedTuple):
    game: Game
    movers: list[Mover]


def record_files(paths: Sequence[Path]) -> list[Path]:
    """These files, and the records at any depth in these folders."""
    files: list[Path] = []
    for path in paths:
        inside = sorted(each for each in path.rglob("*") if each.suffix.lower() == ".json")
        files += filter(_is_record, inside) if path.is_dir() else [path]
    return files


def _is_record(path: Path) -> bool:
    try:
        Record.load(path)
    except NotARecord:
        print(f"note: {path} is not a game record, and is left out", file=sys.stderr)
        return False
    return True


def finished_deals(files: Sequence[Path]) -> Iterator[RecordedDeal]:
    """A deal that is in several files, with the same moves by the same players, is given once."""
    given: set[bytes] = set()
    for path in files:
        record = Record.load(path)
        try:
            games = Match.from_record(record).games
        except RecordError as error:
            raise RecordError(f"{path}: {error}") from None
        for game, movers in zip(games, credits_in(record, games, players_in(record)), strict=True):
            mark = hashlib.sha256(ascii((game.rules, game.deal_record(), movers)).encode()).digest()
            if game.result and mark not in given:
                given.add(mark)
                yield RecordedDeal(game, movers)


def decisions(
    deal: RecordedDeal, number: int, players: dict[Mover, int], history: bool
) -> Iterator[dict[str, Array]]:
    """A row for each unforced pick. New movers are added to `players`."""
    game, result = deal.game.rewound(0), deal.game.result
    assert result
    for move, mover in zip(deal.game.moves, deal.movers, strict=True):
        for action in move.actions:
            if len(game.legal_actions()) > 1:
                state = game.state()
                row = {
                    "deal": np.int64(number),
                    "deal_seed": np.int64(-1),
                    "seat": np.int8(move.seat),
                    "player": np.int32(players.setdefault(mover, len(players))),
                    **game.observe(move.seat, history),
                    "action": np.int16(action),
                    "probability": np.float32(np.nan),
                    "hands": block(state, "hands"),
                    "bottom": block(state, "true_bottom"),
                    "dealer_side": np.isin(np.arange(game.rules.seats), result.dealer_side),
                    "rewards": np.array(result.rewards, np.float32),
                }
                yield {key: np.asarray(value) for key, value in row.items()}
            game.step(action)
