"""Resolves a recipe to exact files: on which interpreter, as of which day, and with what to build."""

import logging
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from itertools import product
from urllib.parse import unquote, urlsplit

from packaging.utils import parse_wheel_filename

from bisect_core.candidates.recipes import Python
from bisect_core.model.environments import PYTHON, Package, Recipe
from bisect_core.model.request import Request
from bisect_core.telling.notes import install_notes
from envs.install import uv_messages
from envs.install.imported_packages import ImportedPackages, lacking_in
from envs.install.installer import Installer, Refused
from envs.install.pip_compile import Compiler, Cutoff, is_pin, name_in
from envs.install.pylock import Lock
from envs.projects import companions

logger = logging.getLogger(__name__)

_MOST_PYTHONS_TO_BUILD_ON = 2
# What runs tests or cells, with its plug-ins, since an old one fails on a new pytest.
_RUNNERS = {"pytest": re.compile(r"pytest(-.+)?"), "ipython": re.compile("ipython")}


def name_of_wheel(url: str) -> str:
    """Return the canonical name of the package in a wheel."""
    filename = unquote(urlsplit(url).path.rpartition("/")[2])
    return parse_wheel_filename(filename)[0]


def subject_of(request: Request, recipe: Recipe, wheel: str) -> str:
    """Return the name of the package under test. It is empty if the recipe singles out none."""
    if wheel:
        return name_of_wheel(wheel)
    name = recipe.package or request.name
    return "" if name == PYTHON else name


class Resolver:
    """Resolves one recipe. `wheel` is the URL of the file to test, where that is on no index."""

    def __init__(self, request: Request, recipe: Recipe, installer: Installer, wheel: str = "") -> None:
        self._setup = request.setup
        self._recipe = recipe
        self._installer = installer
        self._subject = subject_of(request, recipe, wheel)
        with_extras = request.target.package if self._subject == request.name else self._subject
        self._own = _requirement_of_subject(with_extras, recipe, wheel)
        asked_for = {self._subject, *map(name_in, request.setup.requirements), *recipe.undeclared}
        self._imported = lacking_in(request.setup, asked_for)

    def resolve(self, interpreters: Mapping[str, Python]) -> Lock:
        """Return a lock of wheels alone if any interpreter allows it, and else one that needs a build."""
        recipe = self._recipe
        pythons = [interpreters[series] for series in recipe.pythons if series in interpreters]
        if not pythons and recipe.wheels_only:
            raise Refused(install_notes.python_not_here(recipe.pythons[0]))
        if not pythons:
            raise Refused(install_notes.nothing_for_this_platform())

        is_source_release = recipe.from_source and not recipe.commit
        if not is_source_release:
            # A later wheel of an import is the second choice, but goes before building an old one.
            leeways = (False, True) if self._imported else (False,)
            for may_be_later, python in product(leeways, pythons):
                try:
                    return self._lock(self._compiler(python, wheels_only=True), may_be_later)
                except Refused as refused:
                    logger.info("%s lacks wheels for %s: %s", recipe.label, python.series, refused.reason)
                    if recipe.wheels_only:
                        raise

        refusals = []
        for python in pythons[:_MOST_PYTHONS_TO_BUILD_ON]:
            compiler = self._compiler(python, wheels_only=False)
            try:
                return _with_later_wheels(self._lock(compiler, may_be_later=True), compiler)
            except Refused as refused:
                refusals.append(refused)
        raise refusals[0]

    def _compiler(self, python: Python, *, wheels_only: bool) -> Compiler:
        return Compiler(
            installer=self._installer,
            python=python,
            wheels_only=wheels_only,
            subject=self._subject,
            constraints=self._constraints(),
        )

    def _constraints(self) -> list[str]:
        """Return the user's constraints, and those that tie a project's companions to its version."""
        recipe = self._recipe
        constraints: list[str] = []
        if not recipe.held:
            constraints += self._setup.constraints
        if recipe.version:
            constraints += companions.constraints_for(Package(self._subject, recipe.version))
        return constraints

    def _lock(self, compiler: Compiler, may_be_later: bool) -> Lock:
        compiler = self._with_the_indexs_own_build(compiler)
        lock = self._first_lock(compiler, may_be_later)
        if not self._recipe.version:
            return lock
        held = {package.name for package in self._recipe.held}
        free = [package for package in lock.packages if not package.url and package.name not in held]
        pins = companions.of_another_night(Package(self._subject, self._recipe.version), free)
        if not pins:
            return lock
        return self._first_lock(replace(compiler, constraints=[*compiler.constraints, *pins]), may_be_later)

    def _with_the_indexs_own_build(self, compiler: Compiler) -> Compiler:
        """Pin the build on the recipe's index, or another index's 2.5.1 could pass for 2.5.1+cu124."""
        version = self._recipe.version
        is_one_build = "+" in version or "dev" in version
        if is_one_build or not (version and self._installer.first_index):
            return compiler
        alone = replace(compiler, installer=self._installer.on_first_index_alone())
        pins = [_strictly(package.requirement) for package in alone.lock_exactly(self._own).packages]
        return replace(compiler, constraints=[*compiler.constraints, *pins])

    def _first_lock(self, compiler: Compiler, may_be_later: bool) -> Lock:
        recipe = self._recipe
        if recipe.held:
            return self._holding(compiler)
        if not recipe.commit:
            return self._with_imports(compiler, recipe.cutoff, may_be_later)
        try:
            return self._with_imports(compiler, recipe.cutoff, may_be_later=True)
        except Refused:
            if recipe.cutoff is None:
                raise
            # A commit may need what was released only after it.
            return self._with_imports(compiler, None, may_be_later=False)

    def _with_imports(self, compiler: Compiler, moment: datetime | None, may_be_later: bool) -> Lock:
        def lock_with(imported: Sequence[str], undated: Collection[str]) -> Lock:
            wanted = [*self._own, *self._setup.requirements, *self._recipe.undeclared, *imported]
            if moment is None:
                return compiler.lock(wanted)
            return self._as_of(Cutoff(moment, undated), wanted, compiler)

        return ImportedPackages(
            self._imported, self._setup.optional, compiler, lock_with, may_be_later
        ).lock()

    def _holding(self, compiler: Compiler) -> Lock:
        """Lock what the recipe holds, whether or not it fits together, as it was on the user's machine."""
        held = {package.name: package.requirement for package in self._recipe.held}
        wanted = [
            *self._own,
            *(name for name in self._recipe.undeclared if name not in held),
            *(line for line in self._setup.requirements if name_in(line) and name_in(line) not in held),
        ]
        pins = self._needs_of_outline(held, compiler) | held
        if wanted:
            for name, line in self._needs_beside(held, wanted, compiler).items():
                is_held_by_url = _has_url(held.get(name, ""))
                if name == self._subject or not is_held_by_url:
                    pins[name] = line
        imported = [name for name in lacking_in(self._setup, pins) if name not in self._setup.optional]
        if imported:
            pins = self._imports_beside(pins, imported, compiler) | pins

        lock = compiler.lock_exactly([_strictly(line) for line in pins.values()])
        is_fixed = not (wanted or imported or self._recipe.is_outline)
        return replace(lock, lasting=is_fixed and not any(map(_has_url, pins.values())))

    def _needs_of_outline(self, held: dict[str, str], compiler: Compiler) -> dict[str, str]:
        """Pin what the held packages need, if the recipe may have left that out and it is to be had."""
        if not self._recipe.is_outline:
            return {}
        lines = [_strictly(line) for line in held.values()]
        try:
            return self._needs_beside(held, lines, replace(compiler, wheels_only=False, overrides=lines))
        except Refused as refused:
            logger.info("Adding nothing to what %s holds: %s", self._recipe.label, refused.reason)
            return {}

    def _imports_beside(
        self, pins: dict[str, str], imported: list[str], compiler: Compiler
    ) -> dict[str, str]:
        """Pin the imports that are not held, and their needs: so that they suit what is held, if they can."""
        preferred = [line for line in pins.values() if not _has_url(line)]
        suiting = replace(compiler, constraints=preferred)
        cutoffs: list[Cutoff | None] = [None]
        if self._recipe.cutoff:
            cutoffs.insert(0, Cutoff(self._recipe.cutoff, pins))
        for cutoff in cutoffs:
            try:
                return suiting.pins(imported, preferred, cutoff)
            except Refused as refused:
                logger.info("No %s suits what is held: %s", ", ".join(imported), refused.reason)
        return compiler.pins(imported, preferred)

    def _needs_beside(self, held: dict[str, str], wanted: list[str], compiler: Compiler) -> dict[str, str]:
        """Pin the needs of `wanted`: as held where they allow it, and else as of the cut-off if possible."""
        preferred = [line for line in held.values() if not _has_url(line)]
        needed = compiler.pins(wanted, preferred)
        kept = {name for name, line in needed.items() if held.get(name) == line}
        moved = needed.keys() - kept - {self._subject}
        if moved and self._recipe.cutoff:
            exempt = kept | self._runner_alone(wanted, Cutoff(self._recipe.cutoff, kept), compiler)
            try:
                return compiler.pins(wanted, preferred, Cutoff(self._recipe.cutoff, exempt))
            except Refused as refused:
                logger.info("Taking today's %s: %s", ", ".join(sorted(moved)), refused.reason)
        return needed

    def _as_of(self, cutoff: Cutoff, wanted: list[str], compiler: Compiler) -> Lock:
        refusals = []
        for exempt in self._exemptions(cutoff.moment, wanted, compiler):
            try:
                return _despite_missing_dates(
                    wanted, Cutoff(cutoff.moment, {*exempt, *cutoff.exempt}), compiler
                )
            except Refused as refused:
                refusals.append(refused)
        raise refusals[-1]

    def _exemptions(self, moment: datetime, wanted: list[str], compiler: Compiler) -> Iterator[set[str]]:
        """Yield ever wider sets of packages to free from the cut-off. The user's pins are in all of them."""
        pins = [line for line in self._setup.requirements if is_pin(line)]
        constraint_pins = [line for line in self._setup.constraints if is_pin(line)]
        pinned = {name_in(line) for line in [*pins, *constraint_pins]} - {""}
        needs_of_pins = compiler.names_without_subject(pins)

        # What the release needs too stays of its day if it can, since today's would break an old release.
        needs_of_release: set[str] = set()
        if self._own and needs_of_pins - pinned:
            try:
                needs_of_release = compiler.lock(self._own, Cutoff(moment, pinned)).names
            except Refused as refused:
                logger.info("The release alone does not resolve as of its day: %s", refused.reason)

        narrow = pinned | (needs_of_pins - needs_of_release)
        narrow |= self._runner_alone(wanted, Cutoff(moment, narrow), compiler)
        yield narrow
        wider = narrow | needs_of_pins
        if wider != narrow:
            yield wider
        widest = wider | compiler.names_without_subject(self._setup.requirements)
        if widest != wider:
            yield widest

    def _runner_alone(self, wanted: list[str], cutoff: Cutoff, compiler: Compiler) -> set[str]:
        freed: set[str] = set()
        for name in _RUNNERS:
            freed |= self._needs_of_runner(name, wanted, cutoff, compiler)
        return freed

    def _needs_of_runner(self, name: str, wanted: list[str], cutoff: Cutoff, compiler: Compiler) -> set[str]:
        """Return the runner and what nothing else needs. An old runner could be the thing that fails.

        What the others need stays of its day, so the runner is the newest that fits with that.
        """
        runner = [
            line for line in wanted if line not in self._own and _RUNNERS[name].fullmatch(name_in(line))
        ]
        is_pinned = any(
            name_in(line) == name and is_pin(line) for line in [*wanted, *self._setup.constraints]
        )
        if not runner or is_pinned or self._subject == name:
            return set()
        others = [line for line in wanted if line not in runner]
        try:
            needs_of_others = _despite_missing_dates(others, cutoff, compiler).names if others else set()
            needs_of_runner = compiler.names_without_subject(runner)
        except Refused as refused:
            logger.info("Cannot tell the needs of the test runner from the others: %s", refused.reason)
            return set()
        if name in needs_of_others:
            return set()  # the release is a plug-in, or something else that is built on the pytest of its day
        return needs_of_runner - needs_of_others


def _requirement_of_subject(package: str, recipe: Recipe, wheel: str) -> list[str]:
    """Return the requirement for the candidate itself in a list, which is empty if there is no such one."""
    if wheel:
        return [f"{package} @ {wheel}"]
    if not recipe.version:
        return []
    if recipe.index:
        # On the index of a variant, ==2.5.1 finds 2.5.1+cu124.
        return [f"{package}=={recipe.version}"]
    return [f"{package}==={recipe.version}"]


def _despite_missing_dates(wanted: Sequence[str], cutoff: Cutoff, compiler: Compiler) -> Lock:
    """Lock as of a cut-off. uv hides every undated file, so such packages are freed as they turn up."""
    undated: set[str] = set()
    while True:
        try:
            lock = compiler.lock(wanted, replace(cutoff, exempt={*cutoff.exempt, *undated}))
            break
        except Refused as refused:
            hidden = uv_messages.hidden_for_want_of_dates(refused.log) - undated
            if not hidden:
                raise
            undated |= hidden

    if undated:
        return replace(lock, notes=(install_notes.no_dates_for(sorted(undated)),))
    can_change = bool(cutoff.exempt) or lock.has_urls or cutoff.moment >= datetime.now(UTC)
    return replace(lock, lasting=not can_change)


def _with_later_wheels(lock: Lock, compiler: Compiler) -> Lock:
    """Keep the versions, but take the wheels that an old version got only after the cut-off."""
    if lock.built and not lock.has_urls:
        pins = [f"{package.name}==={package.version}" for package in lock.packages]
        lock = replace(lock, text=compiler.lock_exactly(pins).text)
    if lock.built:
        return replace(lock, notes=(*lock.notes, install_notes.built_from_source(lock.built)))
    return lock


def _has_url(line: str) -> bool:
    return "@" in line


def _strictly(pin: str) -> str:
    """Make a pin match no local version but its own: ==2.5.1 would also take 2.5.1+cpu."""
    if _has_url(pin):
        return pin
    return pin.replace("==", "===")
