"""Training from Python, for notebooks and sweeps."""

from pathlib import Path

from shengji_env.arrays import JsonObject
from shengji_env.files import PathLike

from .running.console import showing_progress
from .running.launch import launch
from .running.records import OnUpdate
from .settings import as_settings


def run(
    config: PathLike | None = None,
    *,
    run_dir: PathLike | None = None,
    resume: bool = False,
    on_update: OnUpdate | None = None,
    progress: bool = True,
    **settings: object,
) -> JsonObject:
    """Train as `python -m train.selfplay` does, with its settings as keywords.

    Returns what `result.json` holds, with the paths `run_dir` and `model`; on a rank other than 0,
    an empty dict. A class or function may stand for its `module:name`. A mistake raises
    `ValueError`. A signal saves the run and then raises `KeyboardInterrupt`, so a sweep stops too.
    `on_update` is called after each update with its figures, as `metrics.csv` names them.
    With `progress=False` it shows no bar, and prints only notes and warnings.
    """
    folder = None if run_dir is None else Path(run_dir)
    with showing_progress(progress):
        result = launch(as_settings(settings), folder, resume, config, on_update=on_update)
    if result and not result["finished"]:
        raise KeyboardInterrupt
    return result or {}
