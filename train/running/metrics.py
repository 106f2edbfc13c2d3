"""A run's figures, for TensorBoard and `metrics.csv`, against the deals played."""

import time
from pathlib import Path

from torch.utils.tensorboard import SummaryWriter

from .. import records
from . import run_folder
from .checkpoint import Progress


class Metrics:
    """After a kill, figures past the checkpoint are of a future that will not happen, and are dropped."""

    def __init__(self, folder: Path, progress: Progress) -> None:
        self._folder, self._progress = folder, progress
        earlier = records.read_metrics(folder) if (folder / records.METRICS).exists() else []
        self._rows = {row["update"]: row for row in earlier if row["update"] <= progress.update}
        if any(folder.glob(run_folder.EVENTS)):
            time.sleep(1.01 - time.time() % 1)  # TensorBoard orders files by their first second
        self._board = SummaryWriter(str(folder), purge_step=progress.deals + 1)

    def add(self, figures: records.Row) -> None:
        now = self._progress
        totals = {"update": now.update, "deals": now.deals}
        clocks = {"seconds": now.seconds, "core_seconds": now.core_seconds}
        self._rows.setdefault(now.update, totals | clocks).update(figures)
        for name, value in figures.items():
            self._board.add_scalar(name, value, now.deals)

    def save(self) -> None:
        self._board.flush()
        records.write_metrics(self._folder, self._rows.values())

    def close(self) -> None:
        self._board.close()
