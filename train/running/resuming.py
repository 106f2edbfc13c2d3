"""A resumed run's settings: the checkpoint's, then edits to config.toml, then the user's."""

from pathlib import Path

from agents import plugins
from agents.models.playable import SHIPPED
from shengji_env.files import hash_of

from ..config import WIDTHS, Config, Settings
from ..settings import each_checked, layered, make_config, read_settings
from . import run_folder
from .checkpoint import Checkpoint, Progress
from .console import say
from .stages import files_behind, names_to_come

_FIXED = "seed rules mixed_rules episode reward init network critic optimizer hide"
_OF_THE_LAST_EVALUATIONS = {"eval_against", "eval_deals", "final_deals"}


def _with_its_model(before: Config, settings: Settings) -> Settings:
    """Let the run's first command be given again, though `init` overruled or outgrew some of it."""
    if not before.init:
        return settings
    given, own = each_checked(settings), before.in_effect()
    kept = {x: own[x] for x in WIDTHS if x in own and getattr(given, x) < own[x]}
    kept |= {"hide": sorted({*given.hide, *before.hide})}
    is_frozen_name = before.init.startswith(f"{given.init}-v") and before.init in SHIPPED
    return settings | kept | ({"init": before.init} if is_frozen_name else {})


def _check_still_possible(before: Config, config: Config, progress: Progress) -> None:
    for name in (*_FIXED.split(), *WIDTHS):
        if getattr(before, name) != getattr(config, name):
            raise ValueError(f"{name} cannot change on --resume: start a new run with --init")
    done = progress.update
    if min(before.warm_start, done) != min(config.warm_start, done):
        raise ValueError(
            f"warm_start cannot become {config.warm_start}: {min(before.warm_start, done)} of the "
            f"{done} updates so far were imitation"
        )
    if done and config.warm_start and config.imitated != before.imitated:
        raise ValueError(f"teacher cannot change on --resume: {before.imitated} has taught already")
    if 0 < config.updates < done:
        raise ValueError(f"updates counts the whole run, which has made {done} already")
    changed = (config.minutes, config.updates) != (before.minutes, before.updates)
    if changed and not config.updates and 60 * config.minutes < progress.seconds:
        raise ValueError(
            f"minutes counts the whole run, which has had {progress.seconds / 60:.2f} already"
        )
    was, now = before.in_effect(), config.in_effect()
    idle = {name for name in was | now if was.get(name) != now.get(name)} - _OF_THE_LAST_EVALUATIONS
    if progress.share(before) < 1:  # lowering the budget to what is spent ends a run early
        idle -= {"updates", "minutes", "evaluations"}
    if idle and progress.share(config) >= 1:
        raise ValueError(
            f"the run has spent its budget, so a new {min(idle)} would train nothing: "
            "raise --updates or --minutes too"
        )


def _check_files_unchanged(config: Config, progress: Progress, flags: Settings) -> None:
    for setting, names in names_to_come(config, progress.update).items():
        for key, path in (file for name in names for file in files_behind(name).items()):
            if progress.sha256.get(key) in (None, hash_of(path)):
                continue
            if setting not in flags:
                raise ValueError(
                    f"{path} has changed since this run read it: put the old one back, or give "
                    f"--{setting.replace('_', '-')} again to go on with the new one"
                )
            say(f"note: {path} has changed, so a new stage begins")


def resumed_config(folder: Path, checkpoint: Checkpoint, file: Settings, flags: Settings) -> Config:
    before, path = checkpoint.config, folder / run_folder.CONFIG
    written = read_settings(path, checkpoint.past)[0] if path.exists() else {}
    config = make_config(_with_its_model(before, layered(before.in_effect(), written, file, flags)))
    _check_still_possible(before, config, checkpoint.progress)
    chosen = each_checked(layered(file, flags)).code
    for name in () if run_folder.is_own(folder) else config.code:
        if name not in chosen and not plugins.is_trusted(name):
            raise ValueError(
                f"{folder} was trained with the code {name!r:.80}: if you trust it, "
                "name it again, with the flag that the run began with"
            )
    _check_files_unchanged(config, checkpoint.progress, flags)
    return config
