"""Draw a run's strength against deals played, and save the points beside the picture as CSV."""

import argparse
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

OPPONENTS, KEYS = ("baseline", "heuristic"), ("mean", "low", "high")
STRENGTHS = [f"{opponent}_{key}" for opponent in OPPONENTS for key in KEYS]
TOTALS = ["deals", "core_hours"]


def points_of(run_dir: str) -> Any:
    """A row for each evaluation: the totals, then the strengths."""
    events = EventAccumulator(run_dir).Reload()

    def series(tag: str) -> Any:
        return np.array([(event.step, event.value) for event in events.Scalars(tag)]).T

    steps = series(f"strength/{STRENGTHS[0]}")[0]
    totals = [np.interp(steps, *series(f"speed/{name}")) for name in TOTALS]
    return np.column_stack([*totals, *(series(f"strength/{name}")[1] for name in STRENGTHS)])


def draw(points: Any, picture: Path) -> None:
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
    parser.add_argument("run_dir")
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
