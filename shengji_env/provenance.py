"""Which code is running, for the results that it writes."""

import functools
import shutil
import subprocess
from pathlib import Path

__version__ = "0.5.0.dev0"

_PACKAGE = Path(__file__).parent
STAMP = _PACKAGE / "COMMIT"  # a built package has this file, where a checkout has git


@functools.cache
def commit() -> str | None:
    """The source's commit, with "-dirty" if it was edited since. None if nothing tells."""
    if STAMP.exists():
        return STAMP.read_text(encoding="ascii")
    if not ((_PACKAGE.parent / ".git").exists() and shutil.which("git")):
        return None
    command = ["git", "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
    described = subprocess.run(command, cwd=_PACKAGE, capture_output=True, text=True)
    return described.stdout.strip() or None


def provenance() -> dict[str, str | None]:
    return {"package_version": __version__, "commit": commit()}
