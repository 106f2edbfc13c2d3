"""Training from Python, for notebooks and sweeps."""

from pathlib import Path

from shengji_env.arrays import JsonObject
from shengji_env.files import PathLike

from .config import as_settings
from .config_files import gather_settings
from .running.launch import launch
from .running.records import OnUpdate


def run(
    config: PathLike | None = None,
    *,
    run_dir: PathLike | None = None,
    resume: bool = False,
    on_update: OnUpdate | None = None,
    **settings: object,
) -> JsonObject:
    """Train as `python -m train.selfplay` does, with its settings as keywords.

    Returns what `result.json` holds, with the paths `run_dir` and `model`; on a rank other than 0,
    an empty dict. A class or function may stand for its `module:name`. A mistake raises
    `ValueError`. A signal saves the run and then raises `KeyboardInterrupt`, so a sweep stops too.
    `on_update` is called after each update with its figures, as `metrics.csv` names them.
    """
    folder = None if run_dir is None else Path(run_dir)
    result = launch(
        gather_settings(config, as_settings(settings), resume), folder, resume, on_update=on_update
    )
    if result and not result["finished"]:
        raise KeyboardInterrupt
    return result or {}
