"""Training from Python, for notebooks and sweeps."""

import os
from pathlib import Path

import numpy as np

from agents import plugins
from shengji_env import Rules
from shengji_env.arrays import JsonObject
from shengji_env.files import PathLike

from .config_files import gather_settings
from .running.launch import launch


def _as_setting(value: object) -> object:
    """As a config file would hold it."""
    if isinstance(value, Rules):
        return value.to_dict()
    if isinstance(value, list | tuple):
        return [*map(_as_setting, value)]
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, np.generic):
        return value.item()
    return plugins.name_of(value) if callable(value) else value


def run(
    config: PathLike | None = None,
    *,
    run_dir: PathLike | None = None,
    resume: bool = False,
    **settings: object,
) -> JsonObject:
    """Train as `python -m train.selfplay` does, with its settings as keywords.

    Returns what `result.json` holds, with the paths `run_dir` and `model`; on a rank other than 0,
    an empty dict. A class or function may stand for its `module:name`. A mistake raises
    `ValueError`. A signal saves the run and then raises `KeyboardInterrupt`, so a sweep stops too.
    """
    given = {name: _as_setting(value) for name, value in settings.items()}
    folder = None if run_dir is None else Path(run_dir)
    result = launch(gather_settings(config, given, resume), folder, resume)
    if result and not result["finished"]:
        raise KeyboardInterrupt
    return result or {}
