"""A row for each game, for a spreadsheet."""

import os
from pathlib import Path

from .contest import Contest, deal_seed
from .shards import REWARD_UNIT, ROLES, Games


def csv_header(seats: int) -> list[str]:
    by_seat = (f"{name}_{seat}" for name in ("player", "role", "reward") for seat in range(seats))
    return ["number", "seed", "rotation", "opponent_points", *by_seat, "record"]


def _as_text(text: str) -> str:
    """A spreadsheet would run a name that starts like a formula."""
    return "'" + text if text.startswith(("=", "+", "-", "@")) else text


def csv_rows(
    contest: Contest, games: Games, labels: dict[str, str], path: Path
) -> list[list[object]]:
    """Return rows for the file at `path`, which gives the players by their `labels`."""
    names = [_as_text(labels[name]) for name in contest.names]
    rewards, folder = (games.rewards / REWARD_UNIT).round(6), contest.save_games
    if folder and folder.is_absolute():  # it may hold a user's name
        folder = Path(os.path.relpath(folder, path.parent))
    return [
        [
            *(number, deal_seed(contest.seed, number), rotation, games.opponent_points[row]),
            *(names[player] for player in games.seating[row]),
            *(ROLES[role] for role in games.roles[row]),
            *rewards[row],
            _as_text(str(folder / contest.record_name(number, rotation))) if folder else "",
        ]
        for row, (number, rotation) in enumerate(zip(games.number, games.rotation, strict=True))
    ]
