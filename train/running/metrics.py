"""A run's figures, for TensorBoard and `metrics.csv`, against the deals played."""

import contextlib
import io
import time
from collections.abc import Iterator
from pathlib import Path

from tensorboard.compat.proto.event_pb2 import Event, SessionLog
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.summary.writer.record_writer import RecordWriter

from . import records, run_folder
from .checkpoint import Progress
from .console import say


class Metrics:
    """After a kill, figures past the checkpoint are of a future that will not happen, and are dropped.

    What cannot be written waits in memory. TensorBoard's own writer would end the run instead.
    """

    def __init__(self, folder: Path, progress: Progress) -> None:
        self._folder, self._progress, self._has_warned = folder, progress, False
        earlier = records.read_metrics(folder) if (folder / records.METRICS).exists() else []
        self._rows = {row["update"]: row for row in earlier if row["update"] <= progress.update}
        # TensorBoard reads files in the order of their names.
        self._path = folder / run_folder.EVENTS.replace("*", f"{time.time():.6f}")
        self._unwritten, self._written = io.BytesIO(), 0
        self._note(Event(file_version="brain.Event:2"))
        self._note(Event(step=progress.deals + 1, session_log=SessionLog(status=SessionLog.START)))

    def totals(self) -> records.Row:
        now = self._progress
        clocks = {"seconds": now.seconds, "core_seconds": now.core_seconds}
        return {"update": now.update, "deals": now.deals, **clocks}

    def add(self, figures: records.Row) -> None:
        now = self._progress
        self._rows.setdefault(now.update, self.totals()).update(figures)
        values = [Summary.Value(tag=name, simple_value=value) for name, value in figures.items()]
        self._note(Event(step=now.deals, summary=Summary(value=values)))
        self._write_events()

    def save(self) -> None:
        self._write_events()
        with self._going_on():
            records.write_metrics(self._folder, self._rows.values())

    def _note(self, event: Event) -> None:
        event.wall_time = time.time()
        RecordWriter(self._unwritten).write(event.SerializeToString())

    def _write_events(self) -> None:
        with self._going_on():
            with open(self._path, "r+b" if self._written else "wb") as file:
                file.seek(self._written)  # over whatever a failed write left
                file.write(self._unwritten.getvalue())
            self._unwritten, self._written = io.BytesIO(), self._written + self._unwritten.tell()

    @contextlib.contextmanager
    def _going_on(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            if not self._has_warned:
                say(f"warning: the logs cannot be written for now ({error}); training goes on")
            self._has_warned = True
