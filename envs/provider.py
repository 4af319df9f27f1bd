"""Provides one hunt with its environments."""

import platform
import time
import uuid
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace

from bisect_core.candidates.recipes import Python
from bisect_core.model.environments import Build, Package, Recipe
from bisect_core.model.errors import Problem
from bisect_core.model.request import Request, Setup, Workload
from bisect_core.model.secrets import HIDDEN, redact, without_logins
from envs import projects
from envs.cache.environment_cache import Cache, Seal, size_limit
from envs.cache.resolutions import Resolutions
from envs.git.commit_wheels import CommitWheels
from envs.git.repository import Repository
from envs.indexes.pip_config import PipConfig, as_url, local_path
from envs.install import bytecode, integrity
from envs.install.environment import Environment
from envs.install.installer import Installer, Refused
from envs.install.pylock import Lock
from envs.install.resolver import Resolver, name_of_wheel
from envs.system.file_locks import Claims
from envs.system.home import cache_folder
from envs.system.processes import Processes
from envs.system.stopping import Stop

OnOutput = Callable[[str], None]


class Provider:
    """Safe to use from several threads. What it has provided stays in the cache until it is closed."""

    def __init__(self, request: Request, pythons: Mapping[str, Python], config: PipConfig) -> None:
        self.request = request
        self.pythons = pythons
        self.processes = Processes()
        self.moved: dict[str, str] = {}  # the URLs of files that were sent here from another machine
        self.machine = Claims(cache_folder() / "busy")  # a timed run waits until it has no claim
        self._installer = Installer(request.indexes, config, self.processes)
        self._cache = Cache()
        self._resolutions = Resolutions(request, pythons)
        self._salt = uuid.uuid4().hex[:8]
        self._claims = ExitStack()
        self._claimed: set[str] = set()
        self._has_grown = False
        self._donors: dict[Environment, Build] = {}
        self._repository = Repository(request.commits.repo) if request.commits.repo else None

    def cached(self) -> set[Recipe]:
        """The recipes that earlier hunts have left ready."""
        return {
            recipe for recipe, lock in self._resolutions.known.items() if self._cache.has(self._key(lock))
        }

    def build(self, recipe: Recipe, stop: Stop, on_output: OnOutput) -> Build:
        installer = self._installer_for(recipe, stop, on_output)
        with self.machine.claim("install", stop):
            began = time.monotonic()
            try:
                wheel, incremental = self._wheel(recipe, installer)
                lock = self._resolutions.known.get(recipe) or self._resolve(recipe, installer, wheel)
                reused = self._cache.has(self._key(lock))
                downloaded = 0 if reused else lock.download_size(self._cache.packages())
                with self._open(recipe, lock, installer) as (_, seal):
                    size = sum(seal.sizes.values())
            except Refused as refused:
                error = f"it does not {refused.verb} ({refused.reason})"
                return Build(recipe, time.monotonic() - began, error, refused.log)
        return Build(
            recipe,
            time.monotonic() - began,
            python=self._python(lock).version,
            packages=tuple(replace(package, url=redact(package.url)) for package in lock.packages),
            lock="" if wheel else redact(lock.text),  # a built wheel may have to be built again
            size=size,
            platform=" ".join(filter(None, [platform.system(), platform.release(), platform.machine()])),
            reused=reused,
            notes=lock.notes,
            subject=name_of_wheel(wheel) if wheel else recipe.package or self.request.name,
            metadata=seal.metadata,
            downloaded=downloaded,
            incremental=incremental,
        )

    @contextmanager
    def open(self, build: Build, stop: Stop, on_output: OnOutput) -> Iterator[tuple[Environment, Seal]]:
        """The environment exactly as it was built. It is made again if it was evicted or changed."""
        installer = self._installer_for(build.recipe, stop, on_output)
        try:
            with self._open(build.recipe, self._lock_of(build, installer), installer) as opened:
                self._lend_bytecode(opened[0], build)
                yield opened
                self._donors[opened[0]] = build
        except Refused as refused:
            raise Problem(
                f"{self.request.project} {build.recipe.label} no longer installs: {refused.reason}"
            ) from None

    def copy(self, build: Build, target: Environment, stop: Stop) -> list[str]:
        """Make a private environment with the same packages. Returns the searched package's modules."""
        installer = self._installer_for(build.recipe, stop, lambda _: None)
        lock = self._lock_of(build, installer)
        target.create(self._python(lock), lock, installer, build.recipe.cutoff, private=True)
        own = (rows for name, _, rows in integrity.records(target.site) if name == build.subject)
        return integrity.modules_of(build.subject, next(own, []))

    def try_resolving(self, requirements: list[str], python: str) -> dict[str, str] | None:
        """The versions that these would get today, or None if they cannot be installed together."""
        alone = Request(
            workload=Workload(folder=self.request.workload.folder),
            setup=Setup(requirements=tuple(requirements)),
        )
        try:
            return _versions(
                Resolver(alone, Recipe("", (python,)), self._installer)
                .wheels_only(self._python(Lock(python, "")))
                .packages
            )
        except Refused:
            return None

    def close(self) -> None:
        self._claims.close()
        try:
            if self._has_grown:
                for key in self._claimed:
                    self._cache.weigh(key)
            self._cache.prune(size_limit(), self._installer)
        finally:
            self.processes.close()

    def _installer_for(self, recipe: Recipe, stop: Stop, on_output: OnOutput) -> Installer:
        index = recipe.index and as_url(
            projects.known(self.request.name).index_of(self._revealed(recipe.index))
        )
        installer, folder = replace(self._installer, stop=stop, on_output=on_output), local_path(index)
        if folder and any(folder.glob("*.whl")):
            return replace(
                installer,
                indexes=replace(installer.indexes, find_links=(index, *installer.indexes.find_links)),
            )
        return replace(installer, first_index=index)

    def _revealed(self, url: str) -> str:
        """A recipe is saved without credentials, which the request has."""
        request = self.request
        given = [
            request.commits.nightly_index or "",
            *request.target.versions,
            *request.followups.grid.get("index", ()),
        ]
        return self.moved.get(url) or {redact(one): one for one in given}.get(url) or without_logins(url)

    def _wheel(self, recipe: Recipe, installer: Installer) -> tuple[str, bool]:
        """The URL of the recipe's wheel, if that is on no index, and whether its build was incremental."""
        if not (recipe.commit and self._repository):
            return self._revealed(recipe.wheel), False
        if not recipe.from_source:
            pattern = self.request.commits.wheel_url or ""
            return as_url(
                pattern.replace("{commit}", recipe.commit).replace("{short}", recipe.commit[:7])
            ), False
        self._claim(self._repository.key, installer.stop)
        python = self._python(Lock(recipe.pythons[0], ""))
        wheel = CommitWheels(self.request, self._repository).get(recipe, python, installer)
        return wheel.path.as_uri(), wheel.incremental

    def _lend_bytecode(self, environment: Environment, build: Build) -> None:
        """From the two environments that have run and are most like it."""
        if not (has_run := environment.folder / "has-run").exists():
            alike = {
                donor: other for donor, other in self._donors.copy().items() if other.python == build.python
            }

            def likeness(donor: Environment) -> tuple[int, int]:
                other = alike[donor]
                is_same_series = other.recipe.version.split(".")[:2] == build.recipe.version.split(".")[:2]
                return is_same_series, len({*other.packages} & {*build.packages})

            for donor in sorted(alike, key=likeness, reverse=True)[:2]:
                with suppress(StopIteration):  # it is being made again
                    bytecode.borrow(environment.site, donor.site, int(build.python_series[2:]))
            has_run.touch()

    def _claim(self, key: str, stop: Stop) -> None:
        if key not in self._claimed:
            self._claims.enter_context(self._cache.claim(key, stop))
            self._claimed.add(key)

    def _resolve(self, recipe: Recipe, installer: Installer, wheel: str) -> Lock:
        lock = Resolver(self.request, recipe, installer, wheel).resolve(self.pythons)
        self._resolutions.remember(recipe, lock)
        return lock

    def _lock_of(self, build: Build, installer: Installer) -> Lock:
        recipe, lock = build.recipe, self._resolutions.known.get(build.recipe)
        if (
            lock
            and _versions(lock.packages) == _versions(build.packages)
            and lock.series == build.python_series
        ):
            return lock
        lock = Lock(build.python_series, build.lock)
        if not build.lock or HIDDEN in build.lock:
            # It was made on another machine, or its URLs were saved without their tokens.
            held = tuple(package for package in build.others if not package.url)
            alike = replace(recipe, pythons=(build.python_series,), held=held)
            lock = Resolver(self.request, alike, installer, self._wheel(recipe, installer)[0]).resolve(
                self.pythons
            )
        self._resolutions.known[recipe] = lock
        return lock

    @contextmanager
    def _open(self, recipe: Recipe, lock: Lock, installer: Installer) -> Iterator[tuple[Environment, Seal]]:
        key, python = self._key(lock), self._python(lock)
        self._claim(key, installer.stop)

        def create(environment: Environment) -> None:
            self._has_grown = True
            environment.create(python, lock, installer, recipe.cutoff)

        title = f"{self.request.project} {recipe.label} on Python {python.series}"
        with self._cache.use(key, title, python, create, installer.stop) as opened:
            yield opened

    def _key(self, lock: Lock) -> str:
        return lock.key(self._python(lock)) + (self._salt if lock.has_folders else "")

    def _python(self, lock: Lock) -> Python:
        if lock.series not in self.pythons:
            raise Problem(f"this hunt ran on Python {lock.series}, which is no longer installed")
        return self.pythons[lock.series]


def _versions(packages: tuple[Package, ...]) -> dict[str, str]:
    return {package.name: package.version for package in packages}
