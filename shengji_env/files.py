"""Reading and writing users' files."""

import contextlib
import os
import time
import uuid
from pathlib import Path

import pydantic

PathLike = str | os.PathLike[str]

_PAUSES = [0.01 * 2**attempt for attempt in range(8)]  # 2.5 seconds in all


def read_text(path: PathLike, largest: int) -> str:
    """UTF-8, with or without a byte-order mark. A file of over `largest` bytes is not read."""
    with open(path, "rb") as file:
        data = file.read(largest + 1)
    if len(data) > largest:
        raise ValueError(f"it is larger than the limit of {largest:,} bytes")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise ValueError("it is not UTF-8 text: save it as UTF-8") from None


def replace(source: PathLike, target: PathLike) -> None:
    """`os.replace`, with patience: Windows refuses while a scanner or a reader holds either file."""
    for pause in _PAUSES:
        with contextlib.suppress(PermissionError):
            return os.replace(source, target)
        time.sleep(pause)
    return os.replace(source, target)


def write_atomically(path: PathLike, data: bytes) -> None:
    """Whenever the process is killed, the file holds either its old bytes or all the new ones."""
    path = Path(path)
    partial = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.partial")
    try:
        with open(partial, "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        replace(partial, path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        with contextlib.suppress(OSError):
            partial.unlink()


def refuse_existing(path: Path | None) -> None:
    """Of a file to be written later, so that a mistake costs neither the work nor the old file."""
    if path and path.exists():
        raise ValueError(f"{path} exists: choose a new file")
    if path and not path.parent.is_dir():
        raise ValueError(f"there is no folder {path.parent}")


def first_problem(error: pydantic.ValidationError) -> str:
    """One line from a validation error: where, and what."""
    problem = error.errors()[0]
    place = ".".join(str(part) for part in problem["loc"])[:80]
    message = problem["msg"].removeprefix("Value error, ")
    return f"{place}: {message}" if place else message
