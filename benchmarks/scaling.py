"""Strength against compute, for each size of network, and what a fit to those predicts.

It judges each run, adds it to the CSV beside the picture, and draws all the runs in that.
"""

import argparse
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from scipy.optimize import curve_fit
from tabulate import tabulate

from agents.arena import compare, interval_text
from shengji_env import cli
from shengji_env.arrays import Floats, Rows
from train.running.records import read_result

OPPONENT, DEALS, SEED = "pretrained-v2", 5000, 9
KEYS = ("mean", "low", "high")
COLUMNS = ",".join(("width", "core_hours", *KEYS))
SPREAD_OF_RUNS = 0.017  # the standard deviation between seeds, with the arena's own error
PREDICTED_HOURS = 16 * 24  # a day on 16 cores
_REFITS = 500


def judged(run_dir: Path) -> list[float]:
    result = read_result(run_dir)
    strength = compare(run_dir, OPPONENT, DEALS, SEED, workers=cli.usable_cores())
    figures = [strength[key] for key in KEYS]
    return [result.settings["width"], result.core_seconds / 3600, *figures]


def power_law(hours: Floats, sizes: Rows, power: float, *of_sizes: float) -> Floats:
    """Each size closes the gap to a ceiling of its own, and all at the same rate."""
    ceilings, gaps = np.reshape(of_sizes, (2, -1))[:, sizes]
    return ceilings - gaps * hours**-power


def fits(hours: Floats, sizes: Rows, means: Floats) -> list[Floats]:
    """The best fit; then others, to the same runs as other seeds might have made them."""
    count = len(np.unique(sizes))
    start, lowest = [0.5, *[0.0] * count, *[0.1] * count], [0.05, *[-np.inf] * (2 * count)]
    if len(means) < len(start):
        raise ValueError(f"a fit for {count} sizes needs at least {len(start)} runs")
    noise = np.random.default_rng(0).normal(0, SPREAD_OF_RUNS, (_REFITS, len(means)))
    return [
        curve_fit(
            lambda x, *fit: power_law(x, sizes, *fit), hours, y, start, bounds=(lowest, np.inf)
        )[0]
        for y in (means, *(means + noise))
    ]


def predicted(found: list[Floats], size: int, hours: Floats) -> tuple[Floats, Floats, Floats]:
    """The best fit's strengths, and the range of 95% of the others."""
    best, *others = (power_law(hours, np.full(len(hours), size), *fit) for fit in found)
    low, high = np.percentile(others, [2.5, 97.5], axis=0)
    return best, low, high


def report(points: Floats, picture: Path) -> None:
    widths, sizes = np.unique(points[:, 0], return_inverse=True)
    found, rows = fits(points[:, 1], sizes, points[:, 2]), []
    figure = Figure((7, 3.8), dpi=110, layout="constrained")
    axes = figure.subplots()
    for size, width in enumerate(widths.astype(int)):
        _, hours, mean, low, high = points[sizes == size].T
        colour, label = f"C{size}", f"width {width}"
        axes.errorbar(hours, mean, (mean - low, high - mean), fmt="o-", color=colour, label=label)
        beyond = np.geomspace(hours.max(), PREDICTED_HOURS)
        best, lowest, highest = predicted(found, size, beyond)
        axes.plot(beyond, best, "--", color=colour, label=f"{label}, predicted")
        axes.fill_between(beyond, lowest, highest, color=colour, alpha=0.12)
        at_last = dict(zip(KEYS, (best[-1], lowest[-1], highest[-1]), strict=True))
        rows.append([width, interval_text(at_last, "+.2f")])
    axes.set(xscale="log", xlabel="core-hours", ylabel=f"mean reward against {OPPONENT}")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.axhline(0, color="black", linewidth=0.6)
    axes.grid(alpha=0.3)
    axes.legend(loc="lower right")
    figure.savefig(picture)
    print(tabulate(rows, ["width", f"predicted at {PREDICTED_HOURS} core-hours"], "github"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("picture", type=Path)
    parser.add_argument("run_dirs", type=Path, nargs="*", metavar="RUN_DIR")
    options = parser.parse_args()
    table = options.picture.with_suffix(".csv")
    rows = np.loadtxt(table, delimiter=",", skiprows=1, ndmin=2).tolist() if table.exists() else []
    rows += [judged(each) for each in options.run_dirs]
    if not rows:
        raise ValueError(f"there are no runs in {table}: name their folders")
    points = np.unique(np.round(rows, 3), axis=0)
    np.savetxt(table, points, "%g", ",", header=COLUMNS, comments="")
    report(points, options.picture)


if __name__ == "__main__":
    cli.run(main)
