"""Compare runs: those with the same settings form a group, whose seeds give a 95% interval.

  python -m train.compare runs/sweep/* --plot sweep.png

A folder of runs stands for all the runs in it.
"""

import collections
import contextlib
import importlib.util
import io
import itertools
import json
import re
import statistics
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from tabulate import tabulate

from agents.arena import interval_text
from agents.arena.estimate import across_runs
from shengji_env import Rules, cli
from shengji_env.arrays import Floats, JsonObject
from shengji_env.files import new_file, write_atomically

from .config import Config
from .running import records
from .running.records import Stage
from .running.run_folder import CHECKPOINT

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# They do not change what is learned.
_INCIDENTAL = {"seed", "device", "workers", "threads", "checkpoint_seconds"}
_INCIDENTAL |= {"eval_against", "evaluations", "eval_deals", "final_deals", "keep_every"}
_USUAL = Config()
_ADDED = "objective epochs optimizer mixed_rules starts phases hide opponent_weights decay_share"
_MEASURES = {"reward": "mean", "win_rate": "win_rate", "match_win_rate": "match_win_rate"}


def _recipe_of(stage: Stage, processes: int) -> JsonObject:
    """A setting that is newer than the stage had its default. A file is known by its hash."""
    settings = {name: getattr(_USUAL, name) for name in _ADDED.split()} | stage.settings
    kept = {name: settings[name] for name in settings if name not in {*_INCIDENTAL, "rules"}}
    kept |= Rules.from_dict(settings.get("rules", {})).to_dict() | {
        f"tuning.{name}": each for name, each in stage.tuning.items()
    }
    kept |= {
        name: ",".join(map(str, each)) for name, each in kept.items() if isinstance(each, list)
    }
    kept |= {name: digest[:12] for name, digest in stage.sha256.items()}
    kept["config_version"] = min(2, stage.config_version)  # 3 changed the meaning of no setting
    # More processes make more updates in the same minutes, and they once played more deals in each.
    depends = stage.config_version == 1 or not settings.get("updates")
    return kept | ({"processes": stage.processes or processes} if depends else {})


def _changes(recipe: JsonObject, following: JsonObject) -> list[str]:
    return [f"{name}={value}" for name, value in recipe.items() if following.get(name) != value]


def _end_of(stage: Stage) -> str:
    return (
        f"update {stage.updates}"
        if stage.settings.get("updates")
        else f"minute {stage.seconds / 60:.1f}"
    )


class Run(NamedTuple):
    folder: Path
    result: records.RunResult
    rows: list[records.Row]

    @property
    def recipe(self) -> JsonObject:
        """All that decides what the run learned and how it was judged, as words and numbers."""
        result = self.result
        stages = result.stages or [Stage.model_validate(result.model_dump())]
        recipes = [_recipe_of(stage, result.processes) for stage in stages]
        hashes = {name: each.get("judge_sha256") for name, each in result.final.items()}
        recipe = recipes[-1] | {name: digest[:12] for name, digest in hashes.items() if digest}
        earlier = [
            f"{' '.join(changes)} until {_end_of(stage)}"
            for stage, (own, following) in zip(stages, itertools.pairwise(recipes), strict=False)
            if (changes := _changes(own, following))
        ]
        return recipe | {"earlier": f"({'; '.join(earlier)})" if earlier else "none"}

    def curve(self, column: str) -> Floats:
        """[2, points]: deals, and the column's values."""
        points = [(row["deals"], row[column]) for row in self.rows if column in row]
        return np.array(points).reshape(-1, 2).T


def _is_run(folder: Path) -> bool:
    return (folder / records.RESULT).exists() or (folder / CHECKPOINT).exists()


def _run_folders(given: Sequence[Path]) -> list[Path]:
    found: dict[Path, Path] = {}
    for path in given:
        if path.is_file() and len(given) > 1:  # as a shell's * brings along
            continue
        runs = [path] if _is_run(path) else sorted(filter(_is_run, path.glob("*")))
        if not runs:
            raise ValueError(f"there is no run in {path}")
        found |= {run.resolve(): run for run in runs}
    return list(found.values())


def read_groups(folders: Sequence[Path]) -> dict[str, list[Run]]:
    """The finished runs, under a label of the settings that differ between groups."""
    runs = []
    for folder in _run_folders(folders):
        if (folder / records.RESULT).exists() and (result := records.read_result(folder)).finished:
            runs.append(Run(folder, result, records.read_metrics(folder)))
        else:
            print(f"note: {folder} is left out until --resume finishes it", file=sys.stderr)
    if not runs:
        raise ValueError("none of these runs is finished: use --resume")
    recipes = [run.recipe for run in runs]
    values = collections.defaultdict(set)
    for recipe in recipes:
        for name, value in recipe.items():
            values[name].add(value)
    differing = [name for name in values if len(values[name]) > 1]
    groups = collections.defaultdict(list)
    for run, recipe in zip(runs, recipes, strict=True):
        words = (f"{name}={recipe[name]}" for name in differing if name in recipe)
        groups[" ".join(words) or "all runs"].append(run)
    return dict(groups)


def across_seeds(values: Sequence[tuple[Run, float]]) -> JsonObject:
    """Student's t over the seeds. Runs that share a seed are not independent, so they count once."""
    by_seed = collections.defaultdict(list)
    for run, value in values:
        by_seed[run.result.settings["seed"]].append(value)
    means = [statistics.fmean(each) for each in by_seed.values()]
    return across_runs(means) | {"seeds": len(means)}


def _judges(groups: dict[str, list[Run]]) -> list[str]:
    runs = (run for group in groups.values() for run in group)
    columns = (column for run in runs for row in run.rows for column in row)
    found = (re.fullmatch(r"(?:final|strength)/(.+)_mean", x) for x in dict.fromkeys(columns))
    return list(dict.fromkeys(each[1] for each in found if each))


def _last_figure(run: Run, tag: str) -> float | None:
    """From the final evaluation, or else the last one along the way."""
    last = run.rows[-1] if run.rows else {}
    return last.get(f"final/{tag}", last.get(f"strength/{tag}"))


def _arena_interval(run: Run, judge: str, measure: str) -> JsonObject:
    """Return a lone model's interval, which covers the luck of the deals but not that of training."""
    if verdict := run.result.final.get(judge):
        figure = verdict if measure == "reward" else verdict[measure]
        return {"low": figure["low"], "high": figure["high"], "interval": "arena"}
    ends = {end: _last_figure(run, f"{judge}_{end}") for end in ("low", "high")}
    return ends | {"interval": "arena"} if measure == "reward" else {}


def summarise(groups: dict[str, list[Run]], measure: str) -> list[JsonObject]:
    summaries = []
    for label, runs in groups.items():
        against = {}
        for judge in _judges(groups):
            figures = [(run, _last_figure(run, f"{judge}_{_MEASURES[measure]}")) for run in runs]
            judged = [(run, x) for run, x in figures if x is not None]
            against[judge] = across_seeds(judged) | {"interval": "seeds"}
            if len({(run.result.settings["seed"], x) for run, x in judged}) == 1:
                against[judge] |= _arena_interval(judged[0][0], judge, measure)
        summaries.append(
            {
                "group": label,
                "runs": [str(run.folder) for run in runs],
                "seeds": sorted({run.result.settings["seed"] for run in runs}),
                "deals": statistics.fmean(run.result.deals for run in runs),
                "against": against,
            }
        )
    return summaries


def _is_lone(figure: JsonObject) -> bool:
    return figure["interval"] == "arena" and figure["low"] is not None


def table_text(summaries: list[JsonObject], measure: str) -> str:
    style = "+.3f" if measure == "reward" else ".1%"
    headers = ["settings", "seeds", "deals", *(f"against {x}" for x in summaries[0]["against"])]
    rows = [
        [each["group"], len(each["seeds"]), f"{each['deals']:,.0f}"]
        + [interval_text(x, style) + " *" * _is_lone(x) for x in each["against"].values()]
        for each in summaries
    ]
    title = f"Mean {measure.replace('_', ' ')} of one seat against the rest, with 95% intervals across seeds"
    has_lone = any(_is_lone(x) for each in summaries for x in each["against"].values())
    note = "\n\n* One seed, so this is the arena's interval for that model. Other seeds may lie outside it."
    return f"{title}\n\n{tabulate(rows, headers, disable_numparse=True)}{note * has_lone}"


def mean_curve(runs: Sequence[Run], column: str) -> Floats:
    """[4, points]: deals, mean, low and high, over the stretch that all the runs cover."""
    curves = [(run, curve) for run in runs if (curve := run.curve(column)).size]
    if not curves:
        return np.empty((4, 0))
    start, stop = max(each[0, 0] for _, each in curves), min(each[0, -1] for _, each in curves)
    points = []
    for deals in np.unique(np.concatenate([each[0] for _, each in curves]).clip(start, stop)):
        figure = across_seeds([(run, float(np.interp(deals, *each))) for run, each in curves])
        points.append([deals, figure["mean"], figure["low"], figure["high"]])
    return np.array(points, float).T


def plot(groups: dict[str, list[Run]], measure: str) -> "Figure":
    from matplotlib.figure import Figure

    if not (judges := _judges(groups)):
        raise ValueError("there is nothing to plot, since none of these runs was evaluated")
    figure = Figure((max(7, 4.5 * len(judges)), 4.2), dpi=110, layout="constrained")
    panels = figure.subplots(1, len(judges), sharey=True, squeeze=False)[0]
    for axes, judge in zip(panels, judges, strict=True):
        for number, (label, runs) in enumerate(groups.items()):
            deals, mean, low, high = mean_curve(runs, f"strength/{judge}_{_MEASURES[measure]}")
            axes.plot(deals / 1000, mean, f"C{number % 10}o-", markersize=3, label=label)
            axes.fill_between(deals / 1000, low, high, color=f"C{number % 10}", alpha=0.2, lw=0)
        axes.set(title=f"against {judge}", xlabel="thousands of deals", xlim=(0, None))
        axes.grid(alpha=0.3)
    panels[0].set_ylabel(f"{measure.replace('_', ' ')}, with 95% interval across seeds")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center")
    return figure


def main() -> None:
    parser = cli.Parser("train.compare", __doc__)
    parser.add_argument("run_dirs", nargs="+", type=Path, metavar="RUN_DIR")
    parser.add_argument("--plot", type=Path, metavar="FILE", help="draw the curves in a new file")
    parser.add_argument("--measure", choices=_MEASURES, default="reward", help="default: reward")
    parser.add_argument("--json", action="store_true", help="print the table as JSON")
    options = parser.parse_args()
    if options.plot and not importlib.util.find_spec("matplotlib"):
        raise ValueError('--plot needs the extra plot: pip install ".[plot]"')
    with new_file(options.plot) if options.plot else contextlib.nullcontext():
        groups, measure = read_groups(options.run_dirs), options.measure
        summaries = summarise(groups, measure)
        print(json.dumps(summaries, indent=1) if options.json else table_text(summaries, measure))
        if options.plot:
            picture = io.BytesIO()
            plot(groups, measure).savefig(picture, format=options.plot.suffix[1:] or "png")
            write_atomically(options.plot, picture.getvalue())


if __name__ == "__main__":
    cli.run(main)
