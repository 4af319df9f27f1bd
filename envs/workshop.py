"""Provides one hunt with its environments."""

import platform
import time
import uuid
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import replace

from bisect_core.errors import Problem
from bisect_core.model import Build, Recipe
from bisect_core.recipes import Python
from bisect_core.request import Request
from bisect_core.secrets import HIDDEN
from envs import integrity
from envs.cache import Cache, Seal, size_limit
from envs.environment import Environment
from envs.home import cache_folder
from envs.installer import Installer, Refused
from envs.locks import Claims
from envs.pip_config import PipConfig
from envs.processes import Processes
from envs.resolutions import Resolutions
from envs.resolver import Lock, Resolver
from envs.stopping import Stop

OnOutput = Callable[[str], None]


class Workshop:
    """Safe to use from several threads. What it has provided stays in the cache until it is closed."""

    def __init__(self, request: Request, pythons: Mapping[str, Python], config: PipConfig) -> None:
        self.request = request
        self.pythons = pythons
        self.processes = Processes()
        self.machine = Claims(cache_folder() / "busy")  # a timed run waits until it has no claim
        self._installer = Installer(request.indexes, config, self.processes)
        self._cache = Cache()
        self._resolutions = Resolutions(request, pythons)
        self._salt = uuid.uuid4().hex[:8]
        self._claims = ExitStack()
        self._claimed: set[str] = set()
        self._has_grown = False

    def cached(self) -> set[Recipe]:
        """The recipes that earlier hunts have left ready."""
        return {
            recipe for recipe, lock in self._resolutions.known.items() if self._cache.has(self._key(lock))
        }

    def build(self, recipe: Recipe, stop: Stop, on_output: OnOutput) -> Build:
        installer = replace(self._installer, stop=stop, on_output=on_output)
        with self.machine.claim("install", stop):
            began = time.monotonic()
            try:
                lock = self._resolutions.known.get(recipe) or self._resolve(recipe, installer)
                reused = self._cache.has(self._key(lock))
                with self._open(recipe, lock, installer) as (_, seal):
                    size = sum(seal.sizes.values())
            except Refused as refused:
                error = f"it does not install ({refused.reason})"
                return Build(recipe, time.monotonic() - began, error, refused.log)
        return Build(
            recipe,
            time.monotonic() - began,
            python=self._python(lock).version,
            packages=lock.packages,
            lock=lock.text,
            size=size,
            platform=" ".join(filter(None, [platform.system(), platform.release(), platform.machine()])),
            reused=reused,
            notes=lock.notes,
        )

    @contextmanager
    def open(self, build: Build, stop: Stop, on_output: OnOutput) -> Iterator[tuple[Environment, Seal]]:
        """The environment exactly as it was built. It is made again if it was evicted or changed."""
        installer = replace(self._installer, stop=stop, on_output=on_output)
        try:
            with self._open(build.recipe, self._lock_of(build, installer), installer) as opened:
                yield opened
        except Refused as refused:
            raise Problem(
                f"{self.request.name} {build.recipe.version} no longer installs: {refused.reason}"
            ) from None

    def copy(self, build: Build, target: Environment, stop: Stop) -> list[str]:
        """Make a private environment with the same packages. Returns the searched package's modules."""
        installer = replace(self._installer, stop=stop)
        lock = self._lock_of(build, installer)
        target.create(self._python(lock), lock, installer, build.recipe.cutoff, private=True)
        own = (rows for name, _, rows in integrity.records(target.site) if name == self.request.name)
        return integrity.modules_of(self.request.name, next(own, []))

    def close(self) -> None:
        self._claims.close()
        try:
            if self._has_grown:
                for key in self._claimed:
                    self._cache.weigh(key)
            self._cache.prune(size_limit(), self._installer)
        finally:
            self.processes.close()

    def _resolve(self, recipe: Recipe, installer: Installer) -> Lock:
        lock = Resolver(self.request, self.pythons, installer).resolve(recipe)
        self._resolutions.remember(recipe, lock)
        return lock

    def _lock_of(self, build: Build, installer: Installer) -> Lock:
        if lock := self._resolutions.known.get(build.recipe):
            if lock.packages == build.packages:
                return lock
        elif HIDDEN in build.lock:
            return self._resolve(build.recipe, installer)  # its URLs were saved without their tokens
        lock = self._resolutions.known[build.recipe] = Lock(build.python_series, build.lock)
        return lock

    @contextmanager
    def _open(self, recipe: Recipe, lock: Lock, installer: Installer) -> Iterator[tuple[Environment, Seal]]:
        key, python = self._key(lock), self._python(lock)
        if key not in self._claimed:
            self._claims.enter_context(self._cache.claim(key, installer.stop))
            self._claimed.add(key)

        def create(environment: Environment) -> None:
            self._has_grown = True
            environment.create(python, lock, installer, recipe.cutoff)

        title = f"{self.request.name} {recipe.version} on Python {python.series}"
        with self._cache.use(key, title, create, installer.stop) as opened:
            yield opened

    def _key(self, lock: Lock) -> str:
        return lock.key(self._python(lock)) + (self._salt if lock.has_folders else "")

    def _python(self, lock: Lock) -> Python:
        if lock.series not in self.pythons:
            raise Problem(f"this hunt ran on Python {lock.series}, which is no longer installed")
        return self.pythons[lock.series]
