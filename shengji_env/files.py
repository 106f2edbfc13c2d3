"""Reading and writing users' files."""

import os
import uuid
from pathlib import Path

import pydantic

PathLike = str | os.PathLike[str]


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


def write_atomically(path: PathLike, data: bytes) -> None:
    """Whenever the process is killed, the file holds either its old bytes or all the new ones."""
    path = Path(path)
    partial = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.partial")
    try:
        with open(partial, "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        os.replace(partial, path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        partial.unlink(missing_ok=True)


def first_problem(error: pydantic.ValidationError) -> str:
    """One line from a validation error: where, and what."""
    problem = error.errors()[0]
    place = ".".join(str(part) for part in problem["loc"])[:80]
    message = problem["msg"].removeprefix("Value error, ")
    return f"{place}: {message}" if place else message
