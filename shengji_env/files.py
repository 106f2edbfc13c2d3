"""Reading and writing users' files."""

import contextlib
import hashlib
import os
import time
import uuid
from collections.abc import Iterator
from pathlib import Path

import filelock
import pydantic

PathLike = str | os.PathLike[str]

_LOCK = ".lock"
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


def hash_of(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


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


@contextlib.contextmanager
def claimed(lock_path: Path, target: Path) -> Iterator[None]:
    """The system drops the lock when its holder dies, however it dies."""
    lock_path.parent.mkdir(parents=True, exist_ok=True)
    try:
        held = filelock.FileLock(lock_path).acquire(timeout=0)
    except filelock.Timeout:
        raise ValueError(f"another process is writing to {target}") from None
    with held:
        try:
            yield
        finally:
            with contextlib.suppress(OSError):
                lock_path.unlink()


@contextlib.contextmanager
def new_file(path: Path) -> Iterator[None]:
    """Reserve a file to be written later, so that a mistake costs neither the work nor an old file."""
    with claimed(path.with_name(f".{path.name}{_LOCK}"), path):
        if path.exists():
            raise ValueError(f"{path} exists: choose a new file")
        yield


@contextlib.contextmanager
def new_folder(path: Path) -> Iterator[None]:
    """Reserve a new or empty folder, so that two commands never mix their files."""
    with claimed(path / _LOCK, path):
        if any(each.name != _LOCK for each in path.iterdir()):
            raise ValueError(f"{path} is not empty: choose a new folder")
        yield


def check_version(version: object, newest: int, what: str) -> None:
    """Refuse a file whose format this release cannot read. `what` names it in the message."""
    if type(version) is not int:
        raise ValueError(
            f"{what} has version {version!r:.20}: that must be a whole number, without quotes"
        )
    if not 1 <= version <= newest:
        raise ValueError(
            f"{what} has version {version!s:.20}, and this release reads up to version {newest}: "
            "if it is newer, upgrade shengji-env"
        )


def first_problem(error: pydantic.ValidationError) -> str:
    """One line from a validation error: where, and what."""
    problem = error.errors()[0]
    place = ".".join(str(part) for part in problem["loc"])[:80]
    message = problem["msg"].removeprefix("Value error, ")
    return f"{place}: {message}" if place else message
