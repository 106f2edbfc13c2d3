"""Rows in temporary files, each compressed by itself, so that any can be read at once."""

import mmap
import os
import shutil
import tempfile
import weakref
from collections.abc import Iterable
from pathlib import Path

import filelock
import lz4.block
import numpy as np

from shengji_env.arrays import Integers, Records, Rows
from shengji_env.game.positions import memory_of

_OFFSET = np.dtype("<i8")


def _remove(folder: Path, owner: int) -> None:
    if os.getpid() == owner:  # and not one of a DataLoader's forks
        shutil.rmtree(folder, ignore_errors=True)


class RowStore:
    """Its copies, in any process, share the files. `spans` has where each row lies in `rows`."""

    def __init__(self, count: int) -> None:
        self._count, self._folder = count, Path(tempfile.mkdtemp(prefix="shengji-rows-"))
        weakref.finalize(self, _remove, self._folder, os.getpid())
        self._maps: tuple[Integers, mmap.mmap] | None = None

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_maps": None}

    def missing(self, rows: Rows) -> list[int]:
        if self._maps:
            stops = self._maps[0][rows, 1].tolist()
            if all(stops) and max(stops) <= len(self._maps[1]):
                return []
        with self._locked():
            return list(rows[self._mapped()[0][rows, 1] == 0].tolist())

    def add(self, first: int, parts: Iterable[Records]) -> None:
        """Store these as the rows from `first` on, unless another process has by now."""
        with self._locked():
            if self._mapped()[0][first, 1]:
                return
            with open(self._folder / "rows", "ab") as file:
                sizes = [file.tell()]
                for part in parts:
                    sizes += (file.write(lz4.block.compress(row)) for row in memory_of(part))
            edges = np.cumsum(sizes, dtype=_OFFSET)
            with open(self._folder / "spans", "r+b") as file:
                file.seek(2 * _OFFSET.itemsize * first)
                file.write(np.stack([edges[:-1], edges[1:]], 1).tobytes())
            self._mapped()

    def read(self, rows: Rows, kind: np.dtype[np.void]) -> Records:
        """Of rows that are not missing."""
        assert self._maps
        spans, data = self._maps
        unpacked = [lz4.block.decompress(data[start:stop]) for start, stop in spans[rows].tolist()]
        return np.frombuffer(b"".join(unpacked), kind)

    def _locked(self) -> filelock.BaseFileLock:
        self._folder.mkdir(mode=0o700, exist_ok=True)
        return filelock.FileLock(self._folder / "lock")

    def _mapped(self) -> tuple[Integers, mmap.mmap]:
        """Map the files as they are now. A copy that outlives the original has to make them again."""
        spans, rows = self._folder / "spans", self._folder / "rows"
        if not spans.exists():
            rows.write_bytes(b"\0")  # an empty file cannot be mapped
            spans.write_bytes(bytes(2 * _OFFSET.itemsize * max(1, self._count)))
        with open(rows, "rb") as file:
            data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        self._maps = np.asarray(np.memmap(spans, _OFFSET, "r")).reshape(-1, 2), data
        return self._maps
