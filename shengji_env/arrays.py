"""Names for the arrays that cross the project's interfaces, and reading numbers from outside.

N is the number of rows in a batch. An alias says what an array means; NumPy does not check it.
"""

from typing import Any, NotRequired, TypedDict, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

__all__ = ["ArrayLike"]

Observation = NDArray[np.int8]  # [1612]
Observations = NDArray[np.int8]  # [N, 1612]
Mask = NDArray[np.int8]  # [217]
Masks = NDArray[np.int8]  # [N, 217]
History = NDArray[np.int8]  # [1024, 5]
Histories = NDArray[np.int8]  # [N, 1024, 5]
AllSeeingStates = NDArray[np.int8]  # [N, 1990], or one row: what `state()` returns
CardCounts = NDArray[np.int8]  # [54]: copies of each card, or in each slot
Actions = NDArray[np.int64]  # [N]
Seats = NDArray[np.int64]  # [N]
Seeds = NDArray[np.int64]  # [N]
Rows = NDArray[np.int64]  # indices into a batch
Seating = NDArray[np.int64]  # [N, 6]: which player has each seat
Rewards = NDArray[np.float32]  # [N, 6]
Points = NDArray[np.int32]  # [N, 6]
Scores = NDArray[np.float32]  # [N, 217]: higher is better, and -inf is not allowed
Records = NDArray[np.void]  # the engine's structured rows

Flags = NDArray[np.bool_]
Integers = NDArray[np.int64]
Floats = NDArray[np.floating]
Array = NDArray[np.generic]

JsonObject = dict[str, Any]  # read from, or bound for, a file or a page


class Seen(TypedDict):
    """What one seat is shown: the value of `observe`, and the argument of `act`."""

    observation: Observation
    action_mask: Mask
    history: NotRequired[History]
    state: NotRequired[AllSeeingStates]  # only for a player that asks to see every hand


Columns = TypeVar("Columns", bound=tuple[object, ...])


class BadRow(ValueError):
    """A row of a batch that no real deal gives."""

    def __init__(self, row: int, cause: str) -> None:
        super().__init__(row, cause)
        self.row, self.cause = row, cause

    def __str__(self) -> str:
        return f"row {self.row} {self.cause}"


def as_array(given: Any, what: str) -> Array:
    """A list, a NumPy array, or a PyTorch tensor on any device, as an array of real numbers."""
    if type(given) is not np.ndarray:
        if hasattr(given, "detach"):  # a tensor, told without importing PyTorch
            tensor = given.detach().cpu()
            given = (tensor.double() if tensor.is_floating_point() else tensor).numpy()
        try:
            given = np.asarray(given)
        except (ValueError, TypeError, RuntimeError) as error:
            raise ValueError(f"{what} must be an array of numbers: {error}") from None
    if given.dtype.kind not in "biuf":
        raise ValueError(f"{what} must be an array of numbers, not of {given.dtype}")
    return given


def byte_rows(given: object, width: int, what: str) -> NDArray[np.int8]:
    """`int8[N, width]` as kernels need it, from any type that holds the same whole numbers."""
    array = as_array(given, f"{what}s")
    if array.ndim != 2 or array.shape[1] != width:
        raise ValueError(f"{what}s must have the shape (N, {width}), not {array.shape}")
    if array.dtype == np.int8:
        return array if array.flags.carray else array.copy()  # type: ignore[return-value]
    with np.errstate(invalid="ignore"):
        rows = array.astype(np.int8, order="C")
    if array.dtype != np.bool_ and (changed := rows != array).any():
        row, column = np.argwhere(changed)[0]
        raise BadRow(
            int(row),
            f"is no {what}: byte {column} is {array[row, column]:.4g}, not a small whole number. "
            "Pass it as the environment gave it, without scaling",
        )
    return rows


def records_in(array: Array, kind: np.dtype[np.void]) -> Records:
    """A contiguous array's own memory, as records. `view` would check them in Python, slowly."""
    return np.ndarray(array.shape[:-1], kind, array)


def integers(given: object, count: int, what: str) -> Integers:
    array = as_array(given, what)
    if array.shape != (count,) or (count and array.dtype.kind not in "iu"):
        raise ValueError(
            f"{what} must be {count} integers, not {array.dtype} of shape {array.shape}"
        )
    return np.ascontiguousarray(array, np.int64)


def as_scalar(value: object) -> object:
    """What an array or a tensor with no axes holds; anything else as it is."""
    return value.item() if getattr(value, "shape", None) == () else value  # type: ignore[attr-defined]


def whole_number(value: object, what: str, low: int, high: int) -> int:
    """`value` as an int from `low` to `high`, or a ValueError that names `what`."""
    number = as_scalar(value)
    if isinstance(number, int) and not isinstance(number, bool) and low <= number <= high:
        return number
    raise ValueError(f"{what} must be a whole number from {low} to {high}, not {value!r:.40}")


def select(table: Columns, chosen: Rows | Flags | slice) -> Columns:
    """Some rows of a `Step`, or of any named tuple of arrays."""
    columns: list[Any] = [each[chosen] if isinstance(each, np.ndarray) else None for each in table]
    return type(table)(*columns)


def store(target: Columns, rows: Rows, source: Columns) -> None:
    """Write one named tuple of arrays into some rows of another."""
    for column, values in zip(target, source, strict=True):
        if isinstance(column, np.ndarray):
            column[rows] = values
