"""A stored data set, for PyTorch."""

import bisect
import itertools
import operator
import os
import shutil
import tempfile
import weakref
import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import numpy as np
import pydantic
import torch
from torch import Tensor

from shengji_env import Rules
from shengji_env.arrays import Array, JsonObject, Records
from shengji_env.files import PathLike, first_problem, read_text, write_atomically

_LARGEST_INDEX = 2**22
_OFFSET = np.dtype("<i8")
_ROWS_AT_ONCE = 1024


class _Index(pydantic.BaseModel):
    format: Literal["shengji-dataset"]
    version: Literal[1]
    rules: JsonObject
    shards: list[str]


def _read_index(path: Path) -> _Index:
    try:
        return _Index.model_validate_json(read_text(path, _LARGEST_INDEX))
    except pydantic.ValidationError as error:
        raise ValueError(
            f"{path} is not a data set's index ({first_problem(error)}): "
            "if it is newer, upgrade shengji-env"
        ) from None


def _read_shard(path: Path, keys: Sequence[str] | None) -> dict[str, Array]:
    try:
        with np.load(path) as shard:
            if missing := [key for key in keys or () if key not in shard]:
                raise KeyError(f"{missing[0]!r} is not among its arrays: {', '.join(shard)}")
            return {key: shard[key] for key in keys or shard}
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError) as error:
        raise ValueError(f"{path} is truncated or damaged ({error})") from None
    except KeyError as error:
        raise ValueError(f"{path}: {error.args[0]}") from None


def _remove(folder: Path, owner: int) -> None:
    if os.getpid() == owner:  # and not one of a DataLoader's forks
        shutil.rmtree(folder, ignore_errors=True)


class DecisionDataset(torch.utils.data.Dataset[dict[str, Tensor]]):
    """What `python -m agents.dataset` wrote. An item is one pick: a tensor for each of `keys`.

    A shard is compressed whole, so shuffling would unpack one for every item. Instead each is
    repacked once, row by row, into a temporary file. Memory never holds more than one shard.
    """

    def __init__(self, folder: PathLike, keys: Sequence[str] | None = None) -> None:
        folder = Path(folder).absolute()
        index = _read_index(folder / "dataset.json")
        self.rules = Rules.from_dict(index.rules)
        self._shards = [folder / Path(name).name for name in index.shards]
        if not self._shards:
            raise ValueError(f"{folder} has no shards")
        first = _read_shard(self._shards[0], keys)
        self._row = np.dtype([(key, each.dtype, each.shape[1:]) for key, each in first.items()])
        self.keys = tuple(first)
        sizes = (len(_read_shard(path, ["seat"])["seat"]) for path in self._shards)
        self._starts = [0, *itertools.accumulate(sizes)]
        self._scratch = Path(tempfile.mkdtemp(prefix="shengji-rows-"))
        weakref.finalize(self, _remove, self._scratch, os.getpid())

    def __len__(self) -> int:
        return self._starts[-1]

    def __getitem__(self, index: int) -> dict[str, Tensor]:
        if not -len(self) <= (index := operator.index(index)) < len(self):
            raise IndexError(f"the data set has {len(self):,} rows, so no row {index}")
        index %= len(self)
        shard = bisect.bisect(self._starts, index) - 1
        with open(self._repacked(shard), "rb") as file:
            file.seek((index - self._starts[shard]) * _OFFSET.itemsize)
            start, stop = np.frombuffer(file.read(2 * _OFFSET.itemsize), _OFFSET)
            file.seek(start)
            row = np.frombuffer(zlib.decompress(file.read(stop - start)), self._row)[0]
        item = {key: torch.from_numpy(np.array(row[key])) for key in self.keys}
        return item | {key: item[key].long() for key in ("action", "seat", "player") if key in item}

    def _repacked(self, shard: int) -> Path:
        """A file of where each row starts, and then the rows."""
        path = self._scratch / str(shard)
        if not path.exists():
            arrays, rows = _read_shard(self._shards[shard], self.keys), list[bytes]()
            count = self._starts[shard + 1] - self._starts[shard]
            for start in range(0, count, _ROWS_AT_ONCE):
                part: Records = np.empty(min(_ROWS_AT_ONCE, count - start), self._row)
                for key, array in arrays.items():
                    part[key] = array[start : start + len(part)]
                rows += (zlib.compress(row.tobytes(), 1) for row in part)
            offsets = np.cumsum([(count + 1) * _OFFSET.itemsize, *map(len, rows)], dtype=_OFFSET)
            self._scratch.mkdir(mode=0o700, exist_ok=True)  # a copy may outlive the original
            write_atomically(path, b"".join([offsets.tobytes(), *rows]))
        return path
