"""A resumed run's settings: the checkpoint's, then edits to config.toml, then the user's."""

from pathlib import Path

from agents import plugins

from ..config import Config, Settings, each_checked, make_config, overlay
from ..config_files import read_settings
from . import run_folder
from .checkpoint import Checkpoint, Progress

_FIXED: tuple[str, ...] = (
    "seed",
    "rules",
    "mixed_rules",
    "episode",
    "reward",
    "init",
    "network",
    "critic",
)
_FIXED += ("width", "action_width", "critic_width", "optimizer", "hide")
_OF_THE_LAST_EVALUATIONS = {"eval_against", "eval_deals", "final_deals"}


def _edits(written: Settings, checkpoint: Checkpoint) -> Settings:
    current = checkpoint.config.in_effect()
    edits = {
        name: value
        for name, value in written.items()
        if value not in (checkpoint.stored_settings.get(name), current.get(name))
    }
    for name, why in each_checked(written).unused.items():
        if name in edits:
            raise ValueError(f"{name} has no effect {why}: remove one of them")
    if "minutes" in written and not written.get("updates"):
        edits |= {"minutes": written["minutes"], "updates": 0}
    defaults, needed = Config(), each_checked(overlay(current, edits)).in_effect().keys()
    for name in (checkpoint.stored_settings.keys() & current.keys() & needed) - {*written, *edits}:
        if name not in _FIXED and current[name] != getattr(defaults, name):
            raise ValueError(f"{name} is gone, and was {current[name]}: write the value to use")
    return edits


def _changed(settings: Settings, changes: Settings, checkpoint: Checkpoint) -> Settings:
    """A fixed setting may be given again, but only as it was."""
    fixed = {*changes} & {*_FIXED} - {"rules"}
    for name in fixed:
        was = getattr(checkpoint.config, name), checkpoint.stored_settings.get(name)
        if changes[name] not in was:
            raise ValueError(f"{name} cannot change on --resume: start a new run with --init")
    return overlay(settings, {name: changes[name] for name in changes.keys() - fixed})


def _check_still_possible(before: Config, config: Config, progress: Progress) -> None:
    if before.rules != config.rules:
        raise ValueError("rules cannot change on --resume: start a new run with --init")
    done = progress.update
    if min(before.warm_start, done) != min(config.warm_start, done):
        raise ValueError(
            f"warm_start cannot become {config.warm_start}: {min(before.warm_start, done)} of the "
            f"{done} updates so far were imitation"
        )
    if done and config.warm_start and config.teacher != before.teacher:
        raise ValueError(f"teacher cannot change on --resume: {before.teacher} has taught already")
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


def resumed_config(folder: Path, checkpoint: Checkpoint, given: Settings) -> Config:
    before, path = checkpoint.config, folder / run_folder.CONFIG
    settings = before.in_effect()
    if path.exists():
        written = read_settings(path, as_written=True)
        try:
            settings = _changed(settings, _edits(written, checkpoint), checkpoint)
        except ValueError as error:
            raise ValueError(f"{path}: {error}") from None
    config = make_config(_changed(settings, given, checkpoint))
    _check_still_possible(before, config, checkpoint.progress)
    if not run_folder.is_own(folder):
        for name in config.code:
            if name not in each_checked(given).code and not plugins.is_trusted(name):
                raise ValueError(
                    f"{folder} was trained with the code {name!r:.80}: if you trust it, "
                    "name it again, with the flag that the run began with"
                )
    return config
