"""The cache of environments, shared by all hunts.

An environment is made in place, under its lock, and counts only once its manifest is written. The manifest
holds a fingerprint that is checked before every use.
"""

import logging
import os
import re
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from packaging.utils import canonicalize_name

from bisect_core.candidates.recipes import Python
from bisect_core.telling.problems import install_problems
from envs.cache.manifest import Manifest
from envs.install import hooks, integrity
from envs.install.environment import Environment
from envs.install.installer import Installer
from envs.system import files
from envs.system.file_locks import Claims, locked, try_lock
from envs.system.home import cache_folder, data_folder
from envs.system.inside.janitor import remove_folder
from envs.system.stopping import Stop

logger = logging.getLogger(__name__)

DEFAULT_LIMIT = 30 * 10**9
_SIZE_SETTING = re.compile(r"(?P<number>\d+(?:\.\d+)?) *(?P<unit>[KMGT]B?|B)?")
_BYTES_PER_UNIT = {"B": 1, "K": 10**3, "M": 10**6, "G": 10**9, "T": 10**12}


@dataclass(frozen=True)
class Cached:
    """One environment in the cache."""

    key: str
    manifest: Manifest
    used: float  # when it was last used

    @property
    def size(self) -> int:
        return self.manifest.packages_size + self.manifest.own_size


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
        self, key: str, title: str, python: Python, create: Callable[[Environment], None], stop: Stop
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
                    create(environment)
                    manifest = Manifest.of(environment, title, python)
                    manifest.write(manifest_path)
                except BaseException:
                    remove_folder(str(environment.folder))
                    raise
            if manifest.hooks_version != hooks.version():
                manifest = manifest.with_current_hooks(environment)
                manifest.write(manifest_path)
            manifest_path.touch()  # its time is that of the last use
            yield environment, manifest

    def weigh(self, key: str) -> None:
        """Record what an environment's runs have added to it, unless it is in use."""
        lock = try_lock(self._lock_path(key))
        if lock is None:
            return
        try:
            manifest = Manifest.read(self._manifest_path(key))
            if manifest:
                total = sum(status.st_size for _, status in integrity.walk(self._folder_of(key)))
                own_size = max(total - manifest.packages_size, 0)
                replace(manifest, own_size=own_size).write(self._manifest_path(key))
        except OSError as error:
            logger.debug("Cannot weigh %s: %s", key, error)
        finally:
            lock.release()

    def packages(self) -> set[str]:
        """Return the `name-version` of each package that need not be downloaded again."""
        found = set()
        for build in _builds_in(self.entries()):
            name, _, version = build.rpartition("-")[0].partition("-")
            found.add(f"{canonicalize_name(name)}-{version}")
        return found

    def entries(self) -> list[Cached]:
        """Return the finished environments, the least recently used first."""
        found = []
        for key in self._keys():
            path = self._manifest_path(key)
            manifest = Manifest.read(path)
            if manifest:
                with suppress(OSError):  # another hunt has just evicted it
                    found.append(Cached(key, manifest, path.stat().st_mtime))
        return sorted(found, key=lambda entry: entry.used)

    def prune(self, limit: int, installer: Installer) -> list[Cached]:
        """Evict down to the limit, sparing what is in use, and return what went. A limit of 0 clears it."""
        entries = self.entries()
        is_clearing = limit == 0
        with self._claims.gate(installer.stop):
            in_use = self._claims.held()
            self._remove_unfinished(in_use)
            evicted = self._evict(entries, limit, in_use)
            kept = [entry for entry in entries if entry not in evicted]
            if evicted or is_clearing:
                oldest_use = kept[0].used if kept else time.time()
                self._remove_clones(oldest_use, in_use)

        # The space comes back only once uv's own links to the files are gone too.
        unused = _builds_in(evicted) - _builds_in(kept)
        if is_clearing and not kept and not in_use:
            remove_folder(str(self.folder / "resolutions"))
            installer.clean_cache()
        elif unused:
            installer.clean_cache({build.partition("-")[0] for build in unused})
        return evicted

    def _remove_unfinished(self, in_use: set[str]) -> None:
        for key in self._keys():
            if key not in in_use and not self.has(key):
                self._remove(key)

    def _evict(self, entries: list[Cached], limit: int, in_use: set[str]) -> list[Cached]:
        kept = list(entries)
        evicted = []
        for entry in entries:
            if total_size(kept) <= limit:
                break
            if entry.key not in in_use and self._remove(entry.key):
                logger.info("Evicted %s", entry.manifest.title)
                kept.remove(entry)
                evicted.append(entry)
        return evicted

    def _remove_clones(self, used_before: float, in_use: set[str]) -> None:
        """Remove the clones, with their trees and wheels, that were last used before this time."""
        for mark in self.folder.glob("repos/*/used"):
            repository = mark.parent
            if repository.name not in in_use and mark.stat().st_mtime < used_before:
                logger.info("Evicting %s", repository)
                remove_folder(str(repository))

    def _remove(self, key: str) -> bool:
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

    def _keys(self) -> list[str]:
        return [folder.name for folder in self.folder.glob("envs/*")]

    def _folder_of(self, key: str) -> Path:
        return self.folder / "envs" / key

    def _manifest_path(self, key: str) -> Path:
        return self._folder_of(key) / "seal.json"  # the name that existing caches have

    def _lock_path(self, key: str) -> Path:
        return self.folder / "locks" / key


def total_size(entries: list[Cached]) -> int:
    """Return the bytes that these environments take together, counting a shared package once."""
    shared: dict[str, int] = {}
    for entry in entries:
        shared.update(entry.manifest.sizes)
    return sum(shared.values()) + sum(entry.manifest.own_size for entry in entries)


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


def _builds_in(entries: list[Cached]) -> set[str]:
    """Return the `name-version-size` of every package in these environments."""
    builds: set[str] = set()
    for entry in entries:
        builds.update(entry.manifest.sizes)
    return builds
