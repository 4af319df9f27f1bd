"""Temporary folders that do not outlive firstbad, however it ends.

A folder is normally removed at the end of its `with` block. If firstbad is killed, a janitor process removes
it. If the janitor dies too, as in a power cut, the next firstbad sweeps it up: beside each folder lies a lock
file, which the system releases only when the folder's owner is dead.
"""

import json
import logging
import secrets
import subprocess
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from filelock import FileLock

from envs.system.file_locks import try_lock
from envs.system.home import cache_folder
from envs.system.inside.janitor import remove_folder, remove_lock
from envs.system.processes import start_standalone

logger = logging.getLogger(__name__)

# A run's TMPDIR must leave room for Unix sockets, whose paths hold about 100 bytes.
_PREFIX = "fb-"
_LOCK_SUFFIX = ".firstbad-lock"


@contextmanager
def scratch_folder(*, in_cache: bool = False) -> Iterator[Path]:
    """Provide a new, empty folder that only this user can read.

    It is in the system's temporary folder. Pass `in_cache` for what is large, is executed, or will be moved
    into the cache.
    """
    temporary = Path(tempfile.gettempdir())
    cached = cache_folder() / "scratch"
    _sweep_once(temporary)
    _sweep_once(cached)

    folder, lock = _reserve_name(cached if in_cache else temporary)
    try:
        _janitor.watch(folder)
        folder.mkdir(mode=0o700)
        yield folder
    finally:
        _remove(folder, lock)
        _janitor.forget(folder)


def _reserve_name(parent: Path) -> tuple[Path, FileLock]:
    """Return a name for a folder, with its lock. The lock comes first, so a sweep never finds it unowned."""
    while True:
        folder = parent / f"{_PREFIX}{secrets.token_hex(4)}"
        if folder.exists():
            continue
        lock = try_lock(_lock_path(folder))
        if lock:
            return folder, lock


@cache
def _sweep_once(parent: Path) -> None:
    """Remove the scratch folders in `parent` whose owners are dead."""
    for path in parent.glob(f"{_PREFIX}*{_LOCK_SUFFIX}"):
        try:
            lock = try_lock(path)
        except OSError as error:
            logger.debug("Leaving %s, which may be another user's: %s", path, error)
            continue
        if lock:
            folder = path.with_suffix("")
            logger.info("Removing %s, whose owner is dead", folder)
            _remove(folder, lock)


def _remove(folder: Path, lock: FileLock) -> None:
    remove_folder(str(folder))
    lock.release()
    remove_lock(str(folder), str(_lock_path(folder)))


def _lock_path(folder: Path) -> Path:
    return folder.with_suffix(_LOCK_SUFFIX)


class _Janitor:
    """Keeps the janitor process, which is started at the first need, told of the folders in use."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._folders: set[Path] = set()
        self._process: subprocess.Popen[bytes] | None = None

    def watch(self, folder: Path) -> None:
        with self._lock:
            if self._process is None or self._process.poll() is not None:
                self._process = start_standalone("janitor.py")
            self._folders.add(folder)
            self._send_folders()

    def forget(self, folder: Path) -> None:
        with self._lock:
            self._folders.discard(folder)
            self._send_folders()

    def _send_folders(self) -> None:
        if self._process is None:
            return
        assert self._process.stdin
        in_use = [(str(folder), str(_lock_path(folder))) for folder in self._folders]
        try:
            self._process.stdin.write(json.dumps(in_use).encode() + b"\n")
            self._process.stdin.flush()
        except OSError as error:
            logger.debug("The janitor is gone: %s", error)


_janitor = _Janitor()
