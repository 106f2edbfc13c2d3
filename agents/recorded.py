"""The decisions in records, as the rows of a data set."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from shengji_env import SEATS, Game, Match, Record, RecordError, block
from shengji_env.arrays import Array
from shengji_env.game.credits import Mover, credits_in, players_in


class RecordedDeal(NamedTuple):
    game: Game
    movers: list[Mover]


def finished_deals(paths: Sequence[Path]) -> Iterator[RecordedDeal]:
    """From files, and the .json files in folders. A deal that is in several is given once."""
    given: set[int] = set()
    for path in (file for each in paths for file in _files_in(each)):
        record = Record.load(path)
        try:
            games = Match.from_record(record).games
        except RecordError as error:
            raise RecordError(f"{path}: {error}") from None
        for game, movers in zip(games, credits_in(record, games, players_in(record)), strict=True):
            if game.result and (mark := hash(game.deal_record().model_dump_json())) not in given:
                given.add(mark)
                yield RecordedDeal(game, movers)


def _files_in(path: Path) -> list[Path]:
    return sorted(path.glob("*.json")) if path.is_dir() else [path]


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
                    "hands": block(state, "hands"),
                    "bottom": block(state, "true_bottom"),
                    "dealer_side": np.isin(np.arange(SEATS), result.dealer_side),
                    "rewards": np.array(result.rewards, np.float32),
                }
                yield {key: np.asarray(value) for key, value in row.items()}
            game.step(action)
