"""Draw a run's strength against deals played: `python benchmarks/learning_curve.py RUN_DIR PICTURE`."""

import argparse

import numpy as np
from matplotlib.figure import Figure
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run_dir")
    parser.add_argument("picture")
    options = parser.parse_args()
    events = EventAccumulator(options.run_dir).Reload()

    def series(tag: str) -> np.ndarray:
        return np.array([(event.step, event.value) for event in events.Scalars(tag)]).T

    figure = Figure((7, 3.6), dpi=110, layout="constrained")
    axes = figure.subplots()
    for opponent in ("baseline", "heuristic"):
        (steps, mean), (_, low), (_, high) = (
            series(f"strength/{opponent}_{key}") for key in ("mean", "low", "high")
        )
        deals = np.interp(steps, *series("speed/deals")) / 1000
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
    figure.savefig(options.picture)


if __name__ == "__main__":
    main()
