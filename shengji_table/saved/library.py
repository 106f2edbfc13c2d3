"""The saved matches: `match.json` is the one at the table, and `earlier/` holds the others.

What cannot be written, as on a full disk, is kept in memory until it can.
"""

import errno
from pathlib import Path

import filelock

from shengji_env import Record, RecordError
from shengji_env.files import write_atomically

from ..base import Refused
from ..play.setup import stamped
from ..play.sitting import Sitting
from . import notes

Revision = tuple[int, int]


def cause_of(error: Exception) -> str:
    """A code that the page translates."""
    number = error.errno if isinstance(error, OSError) else None
    if number in (errno.ENOSPC, errno.EDQUOT):
        return "disk_full"
    return "no_permission" if number in (errno.EACCES, errno.EPERM, errno.EROFS) else "cannot_write"


class Library:
    def __init__(self, folder: Path) -> None:
        self.folder, self._path, self._earlier = folder, folder / "match.json", folder / "earlier"
        self.current: Sitting | None = None
        self.set_aside: Path | None = None
        self.problem: str | None = None  # why the last save failed
        self._unwritten: dict[str, Sitting] = {}  # bound for earlier/
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._lock = filelock.FileLock(folder / ".lock", thread_local=False)
        try:
            self._lock.acquire(timeout=0)
        except filelock.Timeout:
            raise ValueError(
                f"another table is using {folder}: close it, or choose another --data-dir"
            ) from None

    def open(self) -> None:
        """Read the match at the table. This replays it, so it may have to wait for the compiler."""
        if not self._path.exists():
            return
        try:
            written = self._path.stat()
            known = {"id": f"match-{written.st_mtime_ns}", "started": written.st_mtime}
            self.current = notes.from_save(Record.load(self._path), **known)
        except (ValueError, OSError) as error:
            self.set_aside = self._path.rename(self.folder / f"{stamped('unreadable')}.json")
            print(
                f"The saved match could not be read ({' '.join(str(error).split())}). "
                f"It is kept as {self.set_aside}"
            )

    def keep(self, sitting: Sitting) -> None:
        """Make this the match at the table. Another goes to `earlier/`, unless it is a side game."""
        before = self.current
        if before and before.setup.id != sitting.setup.id and before.setup.returns_to is None:
            self._unwritten[before.setup.id] = before
        self._unwritten.pop(sitting.setup.id, None)
        self.current = sitting
        self.flush()

    def flush(self) -> None:
        """In an order that leaves every match in some file, wherever it stops."""
        try:
            for name, sitting in list(self._unwritten.items()):
                self._earlier.mkdir(mode=0o700, exist_ok=True)
                _write(self._file(name), sitting)
                del self._unwritten[name]
            if self.current:
                _write(self._path, self.current)
                self._file(self.current.setup.id).unlink(missing_ok=True)
            self.problem = None
        except (OSError, RecordError) as error:
            self.problem = cause_of(error)

    def ids(self) -> list[str]:
        """Return those of the matches that are kept, which a side game is not."""
        setup = self.current.setup if self.current else None
        current = [setup.id] if setup and setup.returns_to is None else []
        on_disk = [path.stem for path in self._earlier.glob("*.json")]
        return list(dict.fromkeys([*current, *self._unwritten, *on_disk]))

    def revision(self, match: str) -> Revision | None:
        """It changes when the match's file does. A match that is held in memory has none."""
        if self._in_memory(match):
            return None
        written = self._file(match).stat()
        return written.st_mtime_ns, written.st_size

    def load(self, match: str) -> Sitting:
        if sitting := self._in_memory(match):
            return sitting
        path = self._listed_file(match)
        try:
            sitting = notes.from_save(Record.load(path), started=path.stat().st_mtime)
        except (ValueError, OSError) as error:
            raise Refused("damaged", detail=str(error)) from None
        sitting.setup = sitting.setup.but(id=match)
        return sitting

    def delete(self, match: str) -> None:
        self._listed_file(match).unlink(missing_ok=True)
        self._unwritten.pop(match, None)
        if self.current and self.current.setup.id == match:
            self.flush()  # match.json may still be the only file of the match before
            self._path.unlink(missing_ok=True)
            self.current = None

    def close(self) -> None:
        if self.problem:
            self.flush()
        if self.problem:
            print(f"The last moves could not be saved in {self.folder}.")
        self._lock.release()

    def _in_memory(self, match: str) -> Sitting | None:
        current = self.current
        return current if current and current.setup.id == match else self._unwritten.get(match)

    def _listed_file(self, match: str) -> Path:
        """An id from a request only ever picks from the list, and never makes a path."""
        if match not in self.ids():
            raise Refused("no_such_match")
        return self._file(match)

    def _file(self, match: str) -> Path:
        return self._earlier / f"{match}.json"


def _write(path: Path, sitting: Sitting) -> None:
    write_atomically(path, notes.to_save(sitting).to_json().encode())
