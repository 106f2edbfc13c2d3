"""Draw one run's strength against deals played, and save the points beside the picture as CSV."""

import argparse
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from shengji_env.arrays import Floats
from train.running.records import read_metrics

OPPONENTS, KEYS = ("baseline", "heuristic"), ("mean", "low", "high")
STRENGTHS = [f"{opponent}_{key}" for opponent in OPPONENTS for key in KEYS]
TOTALS = ["deals", "core_hours"]


def points_of(run_dir: Path) -> Floats:
    """A row for each evaluation: the totals, then the strengths."""
    rows = [row for row in read_metrics(run_dir) if f"strength/{STRENGTHS[0]}" in row]
    return np.array(
        [
            [row["deals"], row["core_seconds"] / 3600, *(row[f"strength/{x}"] for x in STRENGTHS)]
            for row in rows
        ]
    )


def draw(points: Floats, picture: Path) -> None:
    columns = dict(zip(TOTALS + STRENGTHS, points.T, strict=True))
    figure = Figure((7, 3.6), dpi=110, layout="constrained")
    axes, deals = figure.subplots(), columns["deals"] / 1000
    for opponent in OPPONENTS:
        mean, low, high = (columns[f"{opponent}_{key}"] for key in KEYS)
        axes.plot(deals, mean, marker="o", markersize=3, label=f"against {opponent}")
        axes.fill_between(deals, low, high, alpha=0.2)
    axes.set(
        xlabel="thousands of deals",
        ylabel="mean reward, with 95% interval",
        xlim=(0, None),
        ylim=(0, None),
    )
    axes.grid(alpha=0.3)
    axes.legend(loc="lower right")
    figure.savefig(picture)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run_dir", type=Path)
    parser.add_argument("picture", type=Path)
    parser.add_argument("--after", metavar="CSV", help="the points of the run's --init model")
    options = parser.parse_args()
    points = points_of(options.run_dir)
    if options.after:
        earlier = np.loadtxt(options.after, delimiter=",", skiprows=1, ndmin=2)
        points[:, : len(TOTALS)] += earlier[-1, : len(TOTALS)]
        points = np.vstack([earlier, points])
    formats, header = ["%d"] + ["%.3f"] * (points.shape[1] - 1), ",".join(TOTALS + STRENGTHS)
    np.savetxt(
        options.picture.with_suffix(".csv"), points, formats, ",", header=header, comments=""
    )
    draw(points, options.picture)


if __name__ == "__main__":
    main()
