"""The saved match. Nothing that was saved is ever overwritten by another match."""

import time
import uuid
from pathlib import Path

import filelock

from shengji_env import Match, Record
from shengji_env.files import write_atomically

from ..play.bots import Bots
from ..play.sitting import Settings, Sitting


def _stamped(name: str) -> str:
    return f"{name}-{time.strftime('%Y%m%d-%H%M%S')}-{uuid.uuid4().hex[:6]}.json"


class Storage:
    def __init__(self, folder: Path) -> None:
        self.folder, self._path = folder, folder / "match.json"
        self.set_aside: Path | None = None
        folder.mkdir(parents=True, exist_ok=True)
        self._lock = filelock.FileLock(folder / ".lock", thread_local=False)
        try:
            self._lock.acquire(timeout=0)
        except filelock.Timeout:
            raise ValueError(
                f"another table is using {folder}: close it, or choose another --data-dir"
            ) from None

    def load(self, players: Bots) -> Sitting | None:
        if not self._path.exists():
            return None
        try:
            record = Record.load(self._path)
            match, settings = (
                Match.from_record(record),
                Settings.model_validate(record.notes.get("table", {})),
            )
        except (ValueError, OSError) as error:
            self.set_aside = self._path.rename(self.folder / _stamped("unreadable"))
            print(
                f"The saved match could not be read ({' '.join(str(error).split())}). "
                f"It is kept as {self.set_aside}"
            )
            return None
        if settings.opponents not in players.bots:
            print(f"The saved match was against a --model; {players.default} takes its place.")
            settings = settings.model_copy(update={"opponents": players.default})
        return resumed(match, settings, players)

    def save(self, sitting: Sitting) -> None:
        sitting.to_record().save(self._path)

    def archive(self) -> None:
        """Before another match takes its place."""
        if self._path.exists():
            (self.folder / "earlier").mkdir(exist_ok=True)
            write_atomically(self.folder / "earlier" / _stamped("match"), self._path.read_bytes())

    def close(self) -> None:
        self._lock.release()


def resumed(match: Match, settings: Settings, players: Bots) -> Sitting:
    """A record may stop in the middle of a move, or where a bot would pass."""
    match.games[-1] = match.game.rewound(len(match.game.moves))
    sitting = Sitting(match, settings, players)
    sitting.skip_passes()
    return sitting
