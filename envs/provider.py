"""Provides one hunt with its environments."""

import logging
import platform
import time
import uuid
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from bisect_core.candidates.recipes import Python
from bisect_core.evidence import metrics
from bisect_core.model.environments import Build, Loan, Package, Recipe
from bisect_core.model.errors import Unavailable
from bisect_core.model.request import HuntKind, Request
from bisect_core.model.secrets import HIDDEN, redact, without_logins
from bisect_core.telling import own_project_words
from bisect_core.telling.notes import install_notes
from bisect_core.telling.problems import install_problems
from envs import projects
from envs.cache import eviction, seen_files
from envs.cache.environment_cache import USING_UV, Cache, size_limit
from envs.cache.manifest import Manifest
from envs.cache.resolutions import Resolutions
from envs.git.borrowing import Borrower, link_copy
from envs.git.commit_wheels import CommitWheels
from envs.git.repository import Repository
from envs.indexes.pip_config import PipConfig, as_url, local_path
from envs.install import bytecode, integrity
from envs.install.environment import Environment
from envs.install.installer import Installer, Refused
from envs.install.pip_compile import Compiler, name_in
from envs.install.pylock import Lock
from envs.install.resolver import Resolver, subject_of
from envs.install.site_packages import installed_in
from envs.own_project import own_requirements
from envs.own_project.overlays import Overlays, OwnProjects
from envs.system import files
from envs.system.file_locks import Claims
from envs.system.home import cache_folder
from envs.system.processes import OnOutput, Processes, ignore
from envs.system.stopping import Stop

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class _OwnWheel:
    """The wheel of a candidate that is on no index. The URL is empty for any other candidate."""

    url: str
    incremental: bool = False


class Provider:
    """Safe to use from several threads. What it has provided stays in the cache until it is closed."""

    def __init__(self, request: Request, pythons: Mapping[str, Python], config: PipConfig) -> None:
        self.request = request
        self.pythons = pythons
        self.processes = Processes()
        self.moved: dict[str, str] = {}  # the URLs of files that were sent here from another machine
        self.machine = Claims(cache_folder() / "busy")  # a timed run waits until it has no claim
        own_names = request.workload.projects
        self._installer = Installer(
            request.indexes, config, self.processes, never_from_an_index=tuple(filter(None, own_names))
        )
        self._projects = OwnProjects(request, pythons)
        self._cache = Cache()
        self._borrower = Borrower(Repository(request.commits.repo or ""))
        self._lenders: dict[Recipe, Build] = {}
        self._resolutions = Resolutions(request, pythons)
        # Timed runs wait until the machine is quiet, so nothing would be gained beside them.
        is_timed = request.kind is HuntKind.BENCHMARK or metrics.is_timed(request.criteria.metric)
        self._donors = bytecode.Donors(None if is_timed else self._compile_ahead)
        self._salt = uuid.uuid4().hex[:8]
        self._claims = ExitStack()
        self._claimed: set[str] = set()
        self._has_grown = False

    def cached(self) -> set[Recipe]:
        """Return the recipes that earlier hunts have left ready."""
        known = self._resolutions.known
        return {recipe for recipe, lock in known.items() if self._cache.has(self._key(lock))}

    def build(self, recipe: Recipe, stop: Stop, on_output: OnOutput) -> Build:
        """Make a recipe's environment, or find it in the cache. The Build says why if there can be none."""
        installer = self._installer_for(recipe, stop, on_output)
        with self.machine.claim("install", stop), self._cache.claim(USING_UV, stop):
            began = time.monotonic()
            try:
                build = self._build(recipe, installer)
            except Refused as refused:
                logger.info("%s has no environment: %s", recipe.label, refused.reason)
                build = Build(recipe=recipe, seconds=0, error=refused.build_error, log=refused.log)
            return replace(build, seconds=time.monotonic() - began)

    @contextmanager
    def open(self, build: Build, stop: Stop, on_output: OnOutput) -> Iterator[tuple[Environment, Manifest]]:
        """Have the environment exactly as it was built. It is made again if it was evicted or changed."""
        recipe = build.recipe
        installer = self._installer_for(recipe, stop, on_output)
        try:
            lock = self._lock_of(build, installer)
            with self._use(recipe, lock, installer) as (environment, manifest):
                if recipe.loan:  # it has its bytecode already
                    yield environment, manifest
                    return
                self._donors.lend_to(environment, build)
                yield environment, manifest
                self._donors.add(environment, build)
        except Refused as refused:
            raise install_problems.installs_no_more(
                self.request.project, recipe.label, refused.reason
            ) from None

    def copy(self, build: Build, target: Environment, stop: Stop) -> list[str]:
        """Make a private environment with the same packages, and return the searched package's modules."""
        installer = self._installer_for(build.recipe, stop, ignore)
        lock = self._lock_of(build, installer)
        target.create(self._python(lock.series), lock, installer, build.recipe.cutoff, private=True)
        if build.recipe.loan:
            self._borrower.lay_over(target, build.recipe.commit, build.recipe.loan)
        for package in installed_in(target.site):
            if package.name == build.subject:
                return package.modules()
        return []

    def overlays(self, build: Build, environment: Environment, stop: Stop) -> Overlays:
        """Put the user's own projects beside an environment that is open, or beside a copy."""
        installer = self._installer_for(build.recipe, stop, ignore)
        return self._projects.beside(
            environment, self._python(build.python_series), build.packages, installer
        )

    def try_resolving(self, requirements: list[str], python: str) -> dict[str, str] | None:
        """Return the versions that these would get today, or None if they cannot be installed together."""
        compiler = Compiler(self._installer, self._python(python), wheels_only=True)
        try:
            return _versions(compiler.lock(requirements).packages)
        except Refused:
            return None

    def close(self) -> None:
        """Let go of the environments, and bring the cache down to its limit."""
        self._donors.close()
        self._claims.close()
        try:
            eviction.keep_within(self._cache, size_limit(), has_grown=self._has_grown)
        finally:
            self.processes.close()

    def _build_on_loan(self, recipe: Recipe, loan: Loan, installer: Installer) -> Build:
        if loan.lender not in self._lenders:
            self._lenders[loan.lender] = self._build(loan.lender, installer)
        lent = self._lenders[loan.lender]
        build = replace(lent, recipe=recipe, subject=loan.package, downloaded=0, incremental=False)
        lock = self._lock_of(build, installer)
        reused = self._cache.has(self._key(lock, recipe))
        with self._use(recipe, lock, installer):
            return replace(build, reused=reused)

    def _build(self, recipe: Recipe, installer: Installer) -> Build:
        if recipe.loan:
            return self._build_on_loan(recipe, recipe.loan, installer)
        wheel = self._own_wheel(recipe, installer)
        repairs_before = installer.repairs.count
        lock = self._resolutions.known.get(recipe) or self._resolve(recipe, installer, wheel)
        try:
            return self._install(recipe, lock, installer, wheel)
        except (Refused, Unavailable):
            if installer.repairs.count == repairs_before:
                raise
            # uv's cache may have been damaged, and the lock may have got a wrong URL or hash from it.
            self._resolutions.forget(recipe)
            installer.locked_before.clear()
            renewed = self._resolve(recipe, installer, wheel)
            if renewed.text == lock.text:
                raise
            return self._install(recipe, renewed, installer, wheel)

    def _install(self, recipe: Recipe, lock: Lock, installer: Installer, wheel: _OwnWheel) -> Build:
        reused = self._cache.has(self._key(lock))
        with self._use(recipe, lock, installer) as (environment, manifest):
            overlays = self._projects.beside(environment, self._python(lock.series), lock.packages, installer)
            build = Build(
                recipe=recipe,
                seconds=0,
                python=self._python(lock.series).version,
                packages=tuple(replace(package, url=redact(package.url)) for package in lock.packages),
                lock="" if wheel.url else redact(lock.text),  # a built wheel may have to be built again
                size=manifest.packages_size,
                platform=_platform_name(),
                reused=reused,
                notes=(*lock.notes, *overlays.notes),
                subject=subject_of(self.request, recipe, wheel.url),
                metadata=manifest.metadata,
                downloaded=sum(installer.downloads),
                incremental=wheel.incremental,
            )
        self._donors.expect(environment, build)
        return build

    def _compile_ahead(self, environment: Environment, sources: list[Path], stop: Stop) -> None:
        with self.machine.claim("install", stop):
            bytecode.compile_all(environment, sources, self.processes, stop)

    def _installer_for(self, recipe: Recipe, stop: Stop, on_output: OnOutput) -> Installer:
        """Return an installer that also knows the recipe's own index, if it has one."""
        subject = subject_of(self.request, recipe, "")
        installer = replace(self._installer, stop=stop, on_output=on_output, subject=subject, downloads=[])
        if not recipe.index:
            return installer
        project = projects.known(self.request.name)
        url = as_url(project.index_of(self._usable_url(recipe.index)))
        folder = local_path(url)
        if folder and any(folder.glob("*.whl")):
            indexes = replace(installer.indexes, find_links=(url, *installer.indexes.find_links))
            return replace(installer, indexes=indexes)
        return replace(installer, first_index=url)

    def _usable_url(self, saved: str) -> str:
        """Return a recipe's URL as it works here, with the credentials that only the request has."""
        if saved in self.moved:
            return self.moved[saved]
        given = [
            self.request.commits.nightly_index or "",
            *self.request.target.versions,
            *self.request.followups.grid.get("index", ()),
        ]
        by_saved_form = {redact(url): url for url in given}
        return by_saved_form.get(saved) or without_logins(saved)

    def _own_wheel(self, recipe: Recipe, installer: Installer) -> _OwnWheel:
        commits = self.request.commits
        if not (recipe.commit and commits.repo):
            return _OwnWheel(self._usable_url(recipe.wheel))
        if not recipe.from_source:
            pattern = commits.wheel_url or ""
            location = pattern.replace("{commit}", recipe.commit).replace("{short}", recipe.commit[:7])
            return _OwnWheel(as_url(location))

        repository = self._open_repository(installer.stop)
        self._has_grown = True
        python = self._python(recipe.pythons[0])
        built = CommitWheels(self.request, repository).get(recipe, python, installer)
        return _OwnWheel(built.path.as_uri(), built.incremental)

    def _resolve(self, recipe: Recipe, installer: Installer, wheel: _OwnWheel) -> Lock:
        lock = self._lock_anew(recipe, installer, wheel)
        if changed := seen_files.changed_packages(lock, installer.sources):
            logger.info("The index has replaced files of %s", ", ".join(sorted(changed)))
            installer.clean_cache(changed)
            lock = self._lock_anew(recipe, installer, wheel)
        self._resolutions.remember(recipe, lock)
        return lock

    def _lock_anew(self, recipe: Recipe, installer: Installer, wheel: _OwnWheel) -> Lock:
        """Resolve a recipe. No limit holds for what is tested, and the project's give way where they must."""
        request, recipe = own_requirements.without_projects(self.request, recipe)
        subject = subject_of(request, recipe, wheel.url)
        request = own_requirements.without_limits(request, {subject} - {""})
        lifted: list[str] = []
        while True:
            try:
                lock = Resolver(request, recipe, installer, wheel.url).resolve(self.pythons)
                break
            except Refused as refused:
                conflicting = own_requirements.limits_in_conflict(request, refused.log)
                if not conflicting:
                    raise
                lifted += conflicting
                request = own_requirements.without_limits(request, set(map(name_in, conflicting)))
        if lifted:
            return replace(lock, notes=(*lock.notes, own_project_words.limits_lifted_to_fit(lifted)))
        return lock

    def _lock_of(self, build: Build, installer: Installer) -> Lock:
        """Return a lock with the very versions of an earlier build."""
        recipe = build.recipe
        if recipe.loan:
            lender = recipe.loan.lender
            installer = self._installer_for(lender, installer.stop, installer.on_output)
            return self._lock_of(replace(build, recipe=lender), installer)
        lock = self._resolutions.known.get(recipe)
        if lock and _is_lock_of(lock, build):
            return lock

        if build.lock and HIDDEN not in build.lock:
            lock = Lock(build.python_series, build.lock)
        else:
            # It was made on another machine, or its URLs were saved without their tokens.
            held = tuple(package for package in build.others if not package.url)
            alike = replace(recipe, pythons=(build.python_series,), held=held)
            wheel = self._own_wheel(recipe, installer)
            lock = self._lock_anew(alike, installer, wheel)
        self._resolutions.known[recipe] = lock
        return lock

    @contextmanager
    def _use(
        self, recipe: Recipe, lock: Lock, installer: Installer
    ) -> Iterator[tuple[Environment, Manifest]]:
        key = self._key(lock, recipe)
        python = self._python(lock.series)
        title = install_notes.environment_title(self.request.project, recipe.label, python.series)

        def create(environment: Environment) -> str:
            self._has_grown = True
            if recipe.loan:
                return self._lay_over_lender(environment, recipe.commit, recipe.loan, lock, installer)
            self._donors.leave_alone(environment)
            with self._cache.claim(USING_UV, installer.stop):
                return environment.create(python, lock, installer, recipe.cutoff)

        self._claim(key, installer.stop)
        with self._cache.use(key, title, python, create, installer.stop) as opened:
            yield opened

    def _lay_over_lender(
        self, environment: Environment, commit: str, loan: Loan, lock: Lock, installer: Installer
    ) -> str:
        """Make a commit's environment, and return its fingerprint."""
        self._open_repository(installer.stop)
        installer = self._installer_for(loan.lender, installer.stop, installer.on_output)
        with self._use(loan.lender, lock, installer) as (lender, _):
            self._donors.leave_alone(lender)
            link_copy(lender, environment)
        self._borrower.lay_over(environment, commit, loan)
        return integrity.fingerprint(environment.prefix)

    def _open_repository(self, stop: Stop) -> Repository:
        repository = Repository(self.request.commits.repo or "")
        self._claim(repository.key, stop)
        repository.open(stop)
        return repository

    def _claim(self, key: str, stop: Stop) -> None:
        if key not in self._claimed:
            self._claims.enter_context(self._cache.claim(key, stop))
            self._claimed.add(key)

    def _key(self, lock: Lock, recipe: Recipe | None = None) -> str:
        key = lock.key(self._python(lock.series))
        if recipe and recipe.loan:
            # It is as long as the lender's, whose path is replaced inside programs.
            key = files.name_for((key, recipe.commit, recipe.loan.commit, recipe.loan.package), len(key))
        if lock.has_folders:
            return key + self._salt  # the folder may have changed since any earlier hunt
        return key

    def _python(self, series: str) -> Python:
        if series not in self.pythons:
            raise install_problems.python_was_removed(series)
        return self.pythons[series]


def _is_lock_of(lock: Lock, build: Build) -> bool:
    return lock.series == build.python_series and _versions(lock.packages) == _versions(build.packages)


def _versions(packages: tuple[Package, ...]) -> dict[str, str]:
    return {package.name: package.version for package in packages}


def _platform_name() -> str:
    parts = [platform.system(), platform.release(), platform.machine()]
    return " ".join(part for part in parts if part)
