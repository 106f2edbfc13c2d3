"""A run's folder: who may write to it, and what it holds."""

import secrets
import time
from pathlib import Path

import filelock

RUNS = Path("runs")
MODEL, BEST, CHECKPOINT, CONFIG = (
    "model.safetensors",
    "best.safetensors",
    "checkpoint.safetensors",
    "config.toml",
)
_LOCK = ".lock"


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


def check_unused(folder: Path | None) -> None:
    if (
        folder
        and folder.exists()
        and any(not path.name.startswith(".") for path in folder.iterdir())
    ):
        raise ValueError(f"{folder} is not empty: go on with --resume, or choose another --run-dir")


def new_run(folder: Path | None) -> Path:
    if folder:
        folder.mkdir(parents=True, exist_ok=True)
        return folder
    folder = RUNS / f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(2)}"
    folder.mkdir(parents=True)
    return folder


def claim(folder: Path) -> filelock.BaseFileLock:
    """The system drops the lock when its holder dies, however it dies."""
    lock = filelock.FileLock(folder / _LOCK)
    try:
        lock.acquire(timeout=0)
    except filelock.Timeout:
        raise ValueError(f"another process is training in {folder}") from None
    for leftover in folder.glob(".*.partial"):
        leftover.unlink()
    return lock
