"""The compile cache: never stale, and never a reason to fail.

Numba's own cache looks only at a function's file, so it runs old code after a callee changes.
Here a folder is named by a hash of the compiler, the processor, and all the source that its
kernels can reach. A file that cannot be read or written costs only a compilation.
"""

import contextlib
import functools
import hashlib
import os
import pickle
import re
import shutil
import sys
import time
import uuid
from collections.abc import Iterator
from pathlib import Path

import filelock
import llvmlite
import numba
import platformdirs
from numba.core.registry import cpu_target
from numba.core.serialize import dumps

from .linking import Code

KEPT_FOLDERS = 24  # one version of the source fills about six
_RECENT_SECONDS = 24 * 3600  # a folder used since then may belong to a running program
_CHECKSUM_SIZE = hashlib.sha256().digest_size


@functools.cache
def source_of(folder: Path) -> bytes:
    """Read once, as it is imported: an edit made after that is not what this process runs."""
    return b"".join(path.name.encode() + path.read_bytes() for path in sorted(folder.glob("*.py")))


def cache_root() -> Path:
    if numba.config.CACHE_DIR:
        return Path(numba.config.CACHE_DIR) / "shengji-env"
    return platformdirs.user_cache_path("shengji-env")


def _prune(root: Path) -> None:
    used = {
        folder: folder.stat().st_mtime
        for folder in root.iterdir()
        if re.fullmatch("[0-9a-f]{16}", folder.name)
    }
    for folder in sorted(used, key=used.__getitem__, reverse=True)[KEPT_FOLDERS:]:
        if time.time() - used[folder] > _RECENT_SECONDS:
            shutil.rmtree(folder, ignore_errors=True)


@functools.cache
def _folder_for(sources: frozenset[Path]) -> Path:
    machine = cpu_target.target_context.codegen().magic_tuple()
    versions = sys.implementation.cache_tag, numba.__version__, llvmlite.__version__
    compiler = repr((machine, versions, numba.config.BOUNDSCHECK, numba.config.OPT)).encode()
    digest = hashlib.sha256(compiler + b"".join(map(source_of, sorted(sources))))
    folder = cache_root() / digest.hexdigest()[:16]
    with contextlib.suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        os.utime(folder)
        _prune(folder.parent)
    return folder


@functools.cache
def _warn_once(folder: Path, cause: str | None) -> None:
    print(
        f"shengji-env: cannot keep compiled code in {folder} ({cause}), so each run compiles "
        "again: set NUMBA_CACHE_DIR to a folder with room",
        file=sys.stderr,
    )


@contextlib.contextmanager
def locked(path: Path) -> Iterator[bool]:
    """Give whether no other process has the lock. Where none can be made, each goes its own way."""
    lock = filelock.FileLock(path.with_name(f"{path.name}.lock"), thread_local=False)
    try:
        lock.acquire(blocking=False)
        is_free = True
    except (OSError, NotImplementedError) as error:
        is_free = not isinstance(error, filelock.Timeout)
    try:
        yield is_free
    finally:
        lock.release()


class KernelCache:
    """One file, which starts with its checksum: a kernel has one signature."""

    def __init__(self, name: str, sources: frozenset[Path]) -> None:
        self._name, self._sources = name, sources

    @property
    def path(self) -> Path:
        return _folder_for(self._sources) / f"{self._name}.kernel"

    def load(self) -> Code | None:
        try:
            data = self.path.read_bytes()
        except OSError:
            return None
        checksum, code = data[:_CHECKSUM_SIZE], data[_CHECKSUM_SIZE:]
        return pickle.loads(code) if hashlib.sha256(code).digest() == checksum else None

    def save(self, code: Code) -> None:
        data, partial = dumps(code), self.path.with_name(uuid.uuid4().hex)
        try:
            partial.write_bytes(hashlib.sha256(data).digest() + data)
            partial.replace(self.path)
        except OSError as error:
            with contextlib.suppress(OSError):
                partial.unlink()
            _warn_once(cache_root(), error.strerror)
