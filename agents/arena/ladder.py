"""One rating for each player of a round robin.

A cell of the cross table is taken to be the row's rating less the column's, and the ratings are the
least-squares fit that sums to 0. Every pair plays the same deals, so the cells' errors are related:
each deal's pull on a rating is summed over the cells before its spread is taken.
"""

import io
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from shengji_env.arrays import Floats, Integers, JsonObject

from ..names import shared_names
from .estimate import by_cluster, mean_interval
from .shards import REWARD_UNIT, Games


class Ladder:
    def __init__(self, names: Sequence[str], count: int) -> None:
        self._names = list(names)
        self.cells = np.zeros((len(names), len(names)))
        self._pulls = np.zeros((count, len(names)))  # of each deal or match, on each rating
        self._parts: list[tuple[Integers, Integers]] = []

    def add(self, games: Games) -> None:
        """Games of the pair being played, whose first player has the one seat."""
        seated = games.seating == 0
        self._parts.append(
            (by_cluster(games.number, games.rewards * seated), by_cluster(games.number, seated))
        )

    def finish_pair(self, one: str, five: str) -> None:
        totals, counts = map(np.concatenate, zip(*self._parts, strict=True))
        self._parts = []
        self.set_cell(self._names.index(one), self._names.index(five), totals / REWARD_UNIT, counts)

    def set_cell(self, row: int, column: int, totals: Floats, counts: Integers) -> None:
        """From each deal's or match's total reward, and its number of games."""
        self.cells[row, column] = mean = totals.sum() / counts.sum()
        pull = (totals - mean * counts) / counts.sum() / (2 * len(self._names))
        self._pulls[:, row] += pull
        self._pulls[:, column] -= pull

    def summary(self) -> JsonObject:
        cells, players = self.cells, len(self._names)
        ratings = (cells.sum(1) - cells.sum(0)) / (2 * players)
        misfits = cells - (ratings[:, None] - ratings)
        row, column = np.unravel_index(abs(misfits).argmax(), misfits.shape)
        squares, whole = float((misfits**2).sum()), float((cells**2).sum())
        once = np.ones(len(self._pulls), np.int64)
        return {
            "ratings": [
                {
                    "name": self._names[each],
                    **mean_interval(ratings[each], self._pulls[:, each], once, len(once)),
                }
                for each in np.argsort(-ratings, kind="stable")
            ],
            "explained": 1 - squares / whole if whole else 1.0,
            "typical_misfit": (squares / (players * (players - 1))) ** 0.5,
            "largest_misfit": {
                "one": self._names[row],
                "five": self._names[column],
                "by": float(misfits[row, column]),
            },
        }


def check_can_plot(path: Path) -> None:
    """Before the games are played, and not after."""
    try:
        from matplotlib.backend_bases import FigureCanvasBase
    except ImportError:
        raise ValueError('--plot needs matplotlib: pip install "shengji-env[plot]"') from None
    if path.suffix[1:].lower() not in FigureCanvasBase.get_supported_filetypes():
        raise ValueError(
            f"--plot takes a picture's name, such as ladder.png or ladder.svg, not {path}"
        )


def plot(report: JsonObject, path: Path) -> bytes:
    from matplotlib.figure import Figure

    ladder, labels = report["ladder"], shared_names(report["names"])
    ratings = ladder["ratings"][::-1]
    figure = Figure((7, 1.3 + 0.45 * len(ratings)), dpi=120, layout="constrained")
    axes, places = figure.subplots(), range(len(ratings))
    lows, means, highs = (
        np.array([x[key] for x in ratings], float) for key in ("low", "mean", "high")
    )
    axes.errorbar(means, places, xerr=[means - lows, highs - means], fmt="o", capsize=4)
    axes.set_yticks(places, [labels[each["name"]] for each in ratings], parse_math=False)
    axes.set(
        xlabel="rating, in reward, with its 95% interval",
        ylim=(-0.6, len(ratings) - 0.4),
        title=f"One rating each explains {ladder['explained']:.0%} of the cross table",
    )
    axes.grid(axis="x", alpha=0.3)
    figure.savefig(data := io.BytesIO(), format=path.suffix[1:].lower())
    return data.getvalue()
