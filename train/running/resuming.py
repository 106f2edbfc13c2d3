"""A resumed run's settings: the checkpoint's, then edits to config.toml, then the user's."""

from pathlib import Path

from agents import plugins

from ..config import Config, Settings, code_in, make_config, overlay, read_settings
from . import run_folder
from .checkpoint import Checkpoint, Progress

_FIXED = ("seed", "rules", "init", "network", "width", "action_width", "critic_width")


def _edits(written: Settings, checkpoint: Checkpoint) -> Settings:
    current = checkpoint.config.in_effect()
    edits = {
        name: value
        for name, value in written.items()
        if value not in (checkpoint.stored_settings.get(name), current.get(name))
    }
    if "minutes" in edits and written.get("updates"):
        raise ValueError("minutes has no effect while updates is set: set updates = 0")
    if "minutes" in written and "updates" not in written:
        edits["updates"] = 0
    defaults = Config()
    for name in checkpoint.stored_settings.keys() & current.keys() - written.keys() - edits.keys():
        if name not in _FIXED and name != "minutes" and current[name] != getattr(defaults, name):
            raise ValueError(f"{name} is gone, and was {current[name]}: write the value to use")
    return edits


def _check_still_possible(before: Config, config: Config, progress: Progress) -> None:
    for name in _FIXED:
        if getattr(before, name) != getattr(config, name):
            raise ValueError(f"{name} cannot change on --resume: start a new run with --init")
    done = progress.update
    if min(before.warm_start, done) != min(config.warm_start, done):
        raise ValueError(
            f"warm_start cannot become {config.warm_start}: {min(before.warm_start, done)} of the "
            f"{done} updates so far were imitation"
        )
    if 0 < config.updates < done:
        raise ValueError(f"updates counts the whole run, which has made {done} already")
    changed = (config.minutes, config.updates) != (before.minutes, before.updates)
    if changed and not config.updates and 60 * config.minutes < progress.seconds:
        raise ValueError(
            f"minutes counts the whole run, which has had {progress.seconds / 60:.2f} already"
        )


def resumed_config(folder: Path, checkpoint: Checkpoint, given: Settings) -> Config:
    before, path = checkpoint.config, folder / run_folder.CONFIG
    settings = before.in_effect()
    if path.exists():
        written = read_settings(path, as_written=True)
        try:
            settings |= _edits(written, checkpoint)
            if settings["updates"]:
                settings.pop("minutes", None)
        except ValueError as error:
            raise ValueError(f"{path}: {error}") from None
    for name in {*given} & {*_FIXED} - {"rules"}:  # before `overlay` lets them replace others
        if given[name] not in (getattr(before, name), checkpoint.stored_settings.get(name)):
            raise ValueError(f"{name} cannot change on --resume: start a new run with --init")
    changes = {
        name: value for name, value in given.items() if name not in _FIXED or name == "rules"
    }
    config = make_config(overlay(settings, changes))
    _check_still_possible(before, config, checkpoint.progress)
    if not run_folder.is_own(folder):
        for name in config.code:
            if name not in code_in(given) and not plugins.is_trusted(name):
                raise ValueError(
                    f"{folder} was trained with the code {name!r:.80}: if you trust it, "
                    "name it again, with the flag that the run began with"
                )
    return config
