"""A run's folder: who may write to it, and what it holds."""

import contextlib
import json
import os
import secrets
import time
from collections.abc import Iterator
from pathlib import Path

import safetensors

from shengji_env.files import claimed

RUNS, KEPT = Path("runs"), "models"
MODEL, BEST, CHECKPOINT, CONFIG = (
    "model.safetensors",
    "best.safetensors",
    "checkpoint.safetensors",
    "config.toml",
)
EVENTS = "events.out.tfevents.*"
_LOCK, _STAMP, _SEAL = ".lock", ".stamp", ".seal"


def run_to_resume(folder: Path | None) -> Path:
    """By default, the run under runs/ that was saved last."""
    if folder is None:
        saved = sorted(RUNS.glob(f"*/{CHECKPOINT}"), key=lambda path: path.stat().st_mtime)
        if not saved:
            raise ValueError(f"there is no run to resume under {RUNS}: name one with --run-dir")
        return saved[-1].parent
    if not (folder / CHECKPOINT).exists():
        raise ValueError(f"there is no checkpoint in {folder} to resume from")
    return folder


def _files_of_a_failed_start(folder: Path) -> set[Path]:
    """A run that saved no update has nothing to lose, so it does not block its folder."""
    try:
        with safetensors.safe_open(folder / CHECKPOINT, "numpy") as file:
            updates = json.loads(file.metadata()["shengji"])["progress"]["update"]
    except (OSError, safetensors.SafetensorError, LookupError, TypeError, ValueError):
        return set()
    return set() if updates else {folder / CHECKPOINT, folder / CONFIG, *folder.glob(EVENTS)}


def check_unused(folder: Path | None) -> None:
    if folder and folder.exists():
        visible = {path for path in folder.iterdir() if not path.name.startswith(".")}
        if visible - _files_of_a_failed_start(folder):
            raise ValueError(
                f"{folder} is not empty: go on with --resume, or choose another --run-dir"
            )


def _seal(folder: Path) -> str:
    """The system chose these numbers, so a copy or an archive of the folder cannot have them."""
    stamp = (folder / _STAMP).lstat()
    return f"{stamp.st_ino} {stamp.st_ctime_ns}"


def take_over(folder: Path) -> None:
    """For a new run, which has claimed the folder."""
    check_unused(folder)
    for path in _files_of_a_failed_start(folder) - {folder / CHECKPOINT}:
        path.unlink(missing_ok=True)
    (folder / _STAMP).touch()
    (folder / _SEAL).write_text(_seal(folder), encoding="ascii")


def is_own(folder: Path) -> bool:
    """Whether this user began the run here, and so chose the code that its files name."""
    try:
        same_user = os.name == "nt" or (folder / _STAMP).lstat().st_uid == os.getuid()
        return same_user and (folder / _SEAL).read_bytes() == _seal(folder).encode()
    except OSError:
        return False


def new_run(folder: Path | None) -> Path:
    if folder:
        folder.mkdir(parents=True, exist_ok=True)
        return folder
    folder = RUNS / f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(2)}"
    folder.mkdir(parents=True)
    return folder


@contextlib.contextmanager
def claim(folder: Path) -> Iterator[None]:
    with claimed(folder / _LOCK, folder):
        for leftover in folder.glob(".*.partial"):
            leftover.unlink()
        yield
