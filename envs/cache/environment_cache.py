"""The cache of environments, shared by all hunts.

An environment is made in place, under its lock, and counts only once its manifest is written. The manifest
holds a fingerprint that is checked before every use.
"""

import logging
import os
import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from bisect_core.candidates.recipes import Python
from bisect_core.telling.problems import install_problems
from envs.cache.manifest import Manifest
from envs.install import hooks
from envs.install.environment import Environment
from envs.system import files
from envs.system.file_locks import Claims, locked, try_lock
from envs.system.home import cache_folder, data_folder
from envs.system.inside.janitor import remove_folder
from envs.system.stopping import Stop

logger = logging.getLogger(__name__)

MANIFEST = "seal.json"  # the name that existing caches have
USING_UV = "using-uv"  # a claim that keeps all of uv's cache from being evicted
DEFAULT_LIMIT = 30 * 10**9
_SIZE_SETTING = re.compile(r"(?P<number>\d+(?:\.\d+)?) *(?P<unit>[KMGT]B?|B)?")
_BYTES_PER_UNIT = {"B": 1, "K": 10**3, "M": 10**6, "G": 10**9, "T": 10**12}


class Cache:
    """Safe to use from several threads and processes."""

    def __init__(self) -> None:
        self.folder = cache_folder()
        self._claims = Claims(self.folder / "claims")

    def claim(self, key: str, stop: Stop) -> AbstractContextManager[None]:
        """Keep an environment or a clone from being evicted during the block."""
        return self._claims.claim(key, stop)

    def has(self, key: str) -> bool:
        return self._manifest_path(key).exists()

    @contextmanager
    def use(
        self, key: str, title: str, python: Python, create: Callable[[Environment], str], stop: Stop
    ) -> Iterator[tuple[Environment, Manifest]]:
        """Have the environment to oneself, made anew if it is missing, unfinished or changed."""
        environment = Environment(self._folder_of(key))
        manifest_path = self._manifest_path(key)
        with locked(self._lock_path(key), stop):
            manifest = Manifest.read(manifest_path)
            if manifest is None or not manifest.matches(environment):
                logger.info("Making the environment %s", title)
                manifest_path.unlink(missing_ok=True)
                try:
                    fingerprint = create(environment)
                    manifest = Manifest.of(environment, title, python, fingerprint)
                    manifest.write(manifest_path)
                except BaseException:
                    remove_folder(str(environment.folder))
                    raise
            if manifest.hooks_version != hooks.version():
                manifest = manifest.with_current_hooks(environment)
                manifest.write(manifest_path)
            manifest_path.touch()  # its time is that of the last use
            yield environment, manifest

    @contextmanager
    def without_new_claims(self) -> Iterator[set[str]]:
        """Provide the names that are claimed, and admit no other during the block."""
        with self._claims.gate(Stop()):
            yield self._claims.held()

    def remove_unfinished(self) -> None:
        with self.without_new_claims() as in_use:
            for folder in self.folder.glob("envs/*"):
                if folder.name not in in_use and not self.has(folder.name):
                    self.remove(folder.name)

    def remove(self, key: str) -> bool:
        """Remove an environment unless it is in use, and return whether it went."""
        lock = try_lock(self._lock_path(key))
        if lock is None:
            return False
        try:
            self._manifest_path(key).unlink(missing_ok=True)
            remove_folder(str(self._folder_of(key)))
        finally:
            lock.release()
        return True

    def _folder_of(self, key: str) -> Path:
        return self.folder / "envs" / key

    def _manifest_path(self, key: str) -> Path:
        return self._folder_of(key) / MANIFEST

    def _lock_path(self, key: str) -> Path:
        return self.folder / "locks" / key


def size_limit() -> int:
    """Return the most bytes that the cache may take."""
    setting = os.environ.get("FIRSTBAD_CACHE_LIMIT")
    if not setting and _limit_path().is_file():
        setting = _limit_path().read_text()
    if not setting:
        return DEFAULT_LIMIT
    return parse_size(setting)


def set_size_limit(limit: int) -> None:
    files.write_atomically(_limit_path(), f"{limit}B".encode())


def parse_size(text: str) -> int:
    """Return the bytes in a size such as 500MB. A bare number is in gigabytes."""
    match = _SIZE_SETTING.fullmatch(text.strip().upper())
    if not match:
        raise install_problems.not_a_size(text)
    unit = match["unit"] or "GB"
    return int(float(match["number"]) * _BYTES_PER_UNIT[unit[0]])


def _limit_path() -> Path:
    return data_folder() / "cache-limit"
