"""A stored data set, for PyTorch."""

import bisect
import collections
import functools
import itertools
import operator
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Literal

import numpy as np
import pydantic
import torch
from torch import Tensor
from torch.utils.data import default_collate
from torch.utils.data._utils.collate import default_collate_fn_map

from shengji_env import Rules
from shengji_env.arrays import Array, JsonObject, Records, integers
from shengji_env.files import PathLike, first_problem, read_text

from .row_store import RowStore

_LARGEST_INDEX = 2**22
_ROWS_AT_ONCE = 1024
_LONG = ("action", "seat", "player")  # as losses and embeddings want them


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


class _Item(dict[str, Tensor]):
    """A row of a `_Batch`. Its type tells PyTorch's default collation to call `_collate`."""


class _Batch(collections.UserList[_Item]):
    """Items that are stacked already. They are taken apart only if a user's `collate_fn` looks."""

    def __init__(self, items: Iterable[_Item] | dict[str, Tensor]) -> None:
        if isinstance(items, dict):
            self.stacked = items
            self._first = _Item({key: column[0] for key, column in items.items()})
        else:
            self.data = [*items]

    @functools.cached_property
    def data(self) -> list[_Item]:  # type: ignore[override]
        rows = zip(*(column[1:] for column in self.stacked.values()), strict=True)
        return [self._first, *(_Item(zip(self.stacked, row, strict=True)) for row in rows)]

    @property
    def is_whole(self) -> bool:
        return "data" not in vars(self)

    def __getitem__(self, index: int) -> _Item:  # type: ignore[override]
        return self._first if index == 0 and self.is_whole else super().__getitem__(index)


def _collate(items: Sequence[_Item], **options: object) -> dict[str, Tensor]:
    if isinstance(items, _Batch) and items.is_whole:
        return items.stacked
    return dict(default_collate([*map(dict, items)]))


default_collate_fn_map[_Item] = _collate


class DecisionDataset(torch.utils.data.Dataset[dict[str, Tensor]]):
    """What `python -m agents.dataset` wrote. An item is one pick: a tensor for each of `keys`.

    A shard is compressed whole, so shuffling would unpack one for every item. Instead each is
    repacked once, row by row, into a temporary file.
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
        self._store = RowStore(self._starts[-1])

    def __len__(self) -> int:
        return self._starts[-1]

    def __getitem__(self, index: int) -> dict[str, Tensor]:
        return self._tensors(self._read([operator.index(index)])[0])

    def __getitems__(self, indices: Sequence[int]) -> Sequence[dict[str, Tensor]]:
        """A `DataLoader` asks for a whole batch this way."""
        if len(indices) < 2:
            return [self[each] for each in indices]
        return _Batch(self._tensors(self._read(indices)))

    def _tensors(self, found: Records) -> dict[str, Tensor]:
        return {
            key: torch.from_numpy(np.array(found[key], np.int64 if key in _LONG else None))
            for key in self.keys
        }

    def _read(self, indices: Sequence[int]) -> Records:
        rows = integers(indices, len(indices), "indices")
        try:
            missing = self._store.missing(rows)
        except IndexError:
            outside = rows[np.abs(rows + 0.5).argmax()]
            raise IndexError(f"the data set has {len(self):,} rows, so no row {outside}") from None
        for shard in {bisect.bisect(self._starts, row % len(self)) - 1 for row in missing}:
            self._store.add(self._starts[shard], self._rows_of(shard))
        return self._store.read(rows, self._row)

    def _rows_of(self, shard: int) -> Iterator[Records]:
        arrays = _read_shard(self._shards[shard], self.keys)
        if "next_row" in arrays:  # a file counts from its own first row
            own = np.asarray(arrays["next_row"], np.int64)
            arrays["next_row"] = np.where(own < 0, own, own + self._starts[shard])
        count = self._starts[shard + 1] - self._starts[shard]
        for start in range(0, count, _ROWS_AT_ONCE):
            part: Records = np.empty(min(_ROWS_AT_ONCE, count - start), self._row)
            for key, array in arrays.items():
                part[key] = array[start : start + len(part)]
            yield part
