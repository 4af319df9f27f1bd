"""The cache of environments, shared by all hunts.

An environment is made in place, under its lock, and counts only once its seal is written. The seal holds
a fingerprint that is checked before every use.
"""

import os
import re
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec
from packaging.utils import canonicalize_name

from bisect_core.candidates.recipes import Python
from bisect_core.model.environments import Metadata
from bisect_core.model.errors import Problem
from envs.install import integrity
from envs.install.environment import Environment
from envs.install.installer import Installer, Refused
from envs.system import files
from envs.system.file_locks import Claims, locked, try_lock
from envs.system.home import cache_folder, data_folder
from envs.system.stopping import Stop

DEFAULT_LIMIT = 30 * 10**9


@dataclass(frozen=True)
class Seal:
    title: str
    fingerprint: str
    sizes: dict[str, int]  # by `name-version…`; environments share these files by links
    modules: dict[str, list[str]]  # by package
    metadata: dict[str, Metadata]
    own_size: int = 0  # bytecode and JIT caches


@dataclass(frozen=True)
class Cached:
    key: str
    seal: Seal
    used: float

    @property
    def size(self) -> int:
        return sum(self.seal.sizes.values()) + self.seal.own_size


class Cache:
    def __init__(self) -> None:
        self.folder = cache_folder()
        self._claims = Claims(self.folder / "claims")

    def claim(self, key: str, stop: Stop) -> AbstractContextManager[None]:
        """Keeps an environment from being evicted."""
        return self._claims.claim(key, stop)

    def has(self, key: str) -> bool:
        return self._seal_path(key).exists()

    @contextmanager
    def use(
        self, key: str, title: str, python: Python, create: Callable[[Environment], None], stop: Stop
    ) -> Iterator[tuple[Environment, Seal]]:
        """Have the environment to oneself, made anew if it is missing, unfinished or changed."""
        environment = Environment(self.folder / "envs" / key)
        with locked(self._lock_path(key), stop):
            seal = self._seal(key)
            if seal is None or seal.fingerprint != _fingerprint(environment):
                self._seal_path(key).unlink(missing_ok=True)
                try:
                    create(environment)
                    seal = _make_seal(environment, title, python)
                    files.write_atomically(self._seal_path(key), msgspec.json.encode(seal))
                except BaseException:
                    shutil.rmtree(environment.folder, ignore_errors=True)
                    raise
            self._seal_path(key).touch()
            yield environment, seal

    def weigh(self, key: str) -> None:
        """Record what an environment's runs have added to it."""
        if lock := try_lock(self._lock_path(key)):
            with suppress(OSError):
                if seal := self._seal(key):
                    total = sum(status.st_size for _, status in integrity.walk(self.folder / "envs" / key))
                    own_size = max(total - sum(seal.sizes.values()), 0)
                    files.write_atomically(
                        self._seal_path(key), msgspec.json.encode(replace(seal, own_size=own_size))
                    )
            lock.release()

    def packages(self) -> set[str]:
        """The `name-version` of each package that need not be downloaded again."""
        parts = (name.rpartition("-")[0].partition("-") for name in _packages(self.entries()))
        return {f"{canonicalize_name(name)}-{version}" for name, _, version in parts}

    def entries(self) -> list[Cached]:
        """The least recently used first."""
        found = []
        for folder in self.folder.glob("envs/*"):
            with suppress(OSError):
                if seal := self._seal(folder.name):
                    found.append(Cached(folder.name, seal, self._seal_path(folder.name).stat().st_mtime))
        return sorted(found, key=lambda entry: entry.used)

    def prune(self, limit: int, installer: Installer) -> list[Cached]:
        """Evict down to the limit, sparing what is in use. Unfinished environments always go."""
        kept, evicted = self.entries(), []
        with self._claims.gate(installer.stop):
            in_use = self._claims.held()
            for folder in self.folder.glob("envs/*"):
                if folder.name not in in_use and not self.has(folder.name):
                    self._remove(folder.name)
            for entry in list(kept):
                if total_size(kept) > limit and entry.key not in in_use and self._remove(entry.key):
                    kept.remove(entry)
                    evicted.append(entry)
            for folder in self.folder.glob("repos/*") if evicted or not limit else ():
                self._prune_builds(folder, kept[0].used if kept else time.time())
        # The space comes back only once uv's own links are gone too.
        gone = _packages(evicted) - _packages(kept)
        with suppress(Refused):
            if not (limit or kept or in_use):
                shutil.rmtree(self.folder / "resolutions", ignore_errors=True)
                installer.run("cache", "clean")
            elif gone:
                installer.run("cache", "clean", *{name.partition("-")[0] for name in gone})
        return evicted

    def _prune_builds(self, repository: Path, before: float) -> None:
        """A clone, with its trees and wheels, goes once it is older than every environment."""
        with suppress(OSError):
            if (repository / "used").stat().st_mtime < before and repository.name not in self._claims.held():
                shutil.rmtree(repository, ignore_errors=True)

    def _remove(self, key: str) -> bool:
        if lock := try_lock(self._lock_path(key)):
            self._seal_path(key).unlink(missing_ok=True)
            shutil.rmtree(self.folder / "envs" / key, ignore_errors=True)
            lock.release()
        return lock is not None

    def _seal(self, key: str) -> Seal | None:
        try:
            return msgspec.json.decode(self._seal_path(key).read_bytes(), type=Seal)
        except (OSError, msgspec.DecodeError):
            return None

    def _seal_path(self, key: str) -> Path:
        return self.folder / "envs" / key / "seal.json"

    def _lock_path(self, key: str) -> Path:
        return self.folder / "locks" / key


def total_size(entries: list[Cached]) -> int:
    shared = {name: size for entry in entries for name, size in entry.seal.sizes.items()}
    return sum(shared.values()) + sum(entry.seal.own_size for entry in entries)


def size_limit() -> int:
    saved = data_folder() / "cache-limit"
    text = os.environ.get("FIRSTBAD_CACHE_LIMIT") or (saved.read_text() if saved.is_file() else None)
    return parse_size(text) if text else DEFAULT_LIMIT


def set_size_limit(limit: int) -> None:
    files.write_atomically(data_folder() / "cache-limit", f"{limit}B".encode())


def parse_size(text: str) -> int:
    match = re.fullmatch(r"(\d+(?:\.\d+)?) *(?:([KMGT])B?|(B))?", text.strip().upper())
    if not match:
        raise Problem(f"{text!r} is not a size such as 30GB or 500MB", "limit")
    return int(float(match[1]) * 1000 ** "BKMGT".index(match[2] or match[3] or "G"))


def _packages(entries: list[Cached]) -> set[str]:
    return {name for entry in entries for name in entry.seal.sizes}


def _fingerprint(environment: Environment) -> str | None:
    try:
        return integrity.fingerprint(environment.prefix)
    except OSError:
        return None


def _make_seal(environment: Environment, title: str, python: Python) -> Seal:
    sizes, modules, metadata = {}, {}, {}
    for name, folder, rows in integrity.records(environment.site):
        # Scripts and uv's own records hold the environment's path, which is no part of the package's size.
        size = sum(int(size) for path, _, size in rows if size.isdigit() and not path.startswith(".."))
        sizes[f"{folder.stem}-{size}"] = size
        modules[name] = integrity.modules_of(name, rows)
        metadata[name] = integrity.metadata_of(folder, python.version)
    return Seal(title, integrity.fingerprint(environment.prefix), sizes, modules, metadata)
