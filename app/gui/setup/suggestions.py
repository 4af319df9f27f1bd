"""Fills the form's lists as the user types: packages, releases, builds and interpreters."""

import logging
import math
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from app.gui.kit.fields import choice_in, offer
from app.gui.kit.guessed_field import GuessedField
from app.gui.kit.tasks import Tasks
from app.gui.kit.widgets import label
from app.gui.setup.form import Form, Mode
from app.gui.setup.lock_offer import LockOffer
from app.inputs import scripts
from app.inputs.imports.matching import Match, Matcher
from app.inputs.imports.package_choice import is_central
from app.inputs.imports.users_environment import Installed
from app.inputs.ranges.release_range import releases_of
from app.inputs.request_checks import check_package
from bisect_core.candidates.recipes import Python
from bisect_core.candidates.releases import Release, same_as_installed, span
from bisect_core.model.environments import PYTHON
from bisect_core.model.errors import Problem
from bisect_core.model.request import Indexes, Request, Script, Setup, Target, Workload, name_without_extras
from bisect_core.telling.notes import setup_notes
from envs.indexes import pip_config
from envs.install import pythons
from kernels_bench import SUITES

logger = logging.getLogger(__name__)

_REFRESH_PAUSE_MS = 350


@dataclass(frozen=True)
class _Query:
    """Whose releases are wanted, and from where."""

    package: str
    indexes: Indexes

    def releases(self, imported: Sequence[str]) -> list[Release]:
        """Ask the indexes. For a misspelt package, the error suggests one of those that are `imported`."""
        check_package(self.package)
        config = pip_config.load()
        return releases_of(name_without_extras(self.package), config.complete(self.indexes), config, imported)


@dataclass(frozen=True)
class _Imports:
    """What the script imports, and what the user has of it."""

    packages: Sequence[str] = ()  # the likeliest first
    installed: Mapping[str, Installed] = field(default_factory=dict)
    is_half_typed: bool = False  # a syntax error hides the imports


def _imports_of(request: Request) -> _Imports:
    matcher = Matcher(request)

    def unlikeliness(match: Match) -> tuple[bool, bool]:
        return not is_central(match.name, is_optional=match.is_optional), not match.is_trusted

    matches = sorted(matcher.matches({}), key=unlikeliness)
    script = request.workload.script
    is_half_typed = bool(script and not matches and scripts.syntax_error(script))
    return _Imports([match.name for match in matches], matcher.installed, is_half_typed)


class Suggestions(QObject):
    complained = Signal(object)  # a Problem, or None once the last one no longer applies

    def __init__(self, form: Form, tasks: Tasks, current_script: Callable[[], Script]) -> None:
        super().__init__(form)
        self._form = form
        self._tasks = tasks
        self._current_script = current_script
        self._package = GuessedField(form.package)
        self._bad = GuessedField(form.bad)
        self._surveyed: Request | None = None
        self._imports = _Imports()
        self._query: _Query | None = None
        self._releases: list[Release] = []
        self._pythons: list[str] = []
        self.estimate = label(role="caption", wrap=True)

        self._lock_offer = LockOffer(form, tasks, current_script)
        self._pause = QTimer(self, singleShot=True, interval=_REFRESH_PAUSE_MS)
        self._pause.timeout.connect(self.refresh)
        self._watch_form()
        tasks.call(pythons.installed, self._offer_pythons, self.complained.emit)

    @property
    def is_package_guessed(self) -> bool:
        return self._package.is_guessed

    def adopt(self) -> None:
        """Take all that the form holds for the user's own choice."""
        self._package.adopt()
        self._bad.adopt()

    def refresh_soon(self) -> None:
        """Refresh once the typing pauses."""
        self._pause.start()

    def refresh(self) -> None:
        """Refresh in the background, since the user's modules and environment have to be read."""
        request = self._begin_survey()
        self._tasks.call(
            partial(_imports_of, request), partial(self._take_imports, request), self.complained.emit
        )

    def refresh_now(self) -> None:
        request = self._begin_survey()
        self._take_imports(request, _imports_of(request))

    def _begin_survey(self) -> Request:
        """Return the part of the form that bears on the imports."""
        self._pause.stop()
        self._lock_offer.refresh()
        form = self._form
        try:
            indexes = form.options.indexes()
        except Problem as problem:
            logger.debug("Looking into no folder of wheels: %s", problem)
            indexes = Indexes()
        # Unlike Path, this leaves a half-typed ~name as it is.
        folder = os.path.expanduser(form.options.folder.text())  # noqa: PTH111
        self._surveyed = Request(
            target=Target(package="" if self._package.is_guessed else form.package_name),
            workload=Workload(folder=folder, script=self._current_script()),
            setup=Setup(python=form.options.plain.value("python")),
            indexes=indexes,
        )
        return self._surveyed

    def _take_imports(self, request: Request, imports: _Imports) -> None:
        if request is not self._surveyed:
            return
        earlier = self._imports
        if imports.is_half_typed:
            imports = earlier
        self._imports = imports
        if imports.packages != earlier.packages:
            offer(self._form.package, [*imports.packages, PYTHON])
        self._package.guess(next(iter(imports.packages), None))
        self._list_releases()
        if imports.installed != earlier.installed:
            self._offer_releases()

    def _list_releases(self) -> None:
        try:
            query = _Query(self._form.package_name, self._form.options.indexes())
        except Problem as problem:
            self.complained.emit(problem)
            return
        if query == self._query:
            return

        self._query = query
        self.complained.emit(None)
        self._take_releases(query, [])
        if query.package and query.package != PYTHON:
            self.estimate.setText("Listing the releases…")
            self._tasks.call(
                partial(query.releases, self._imports.packages),
                partial(self._take_releases, query),
                partial(self._take_failure, query),
            )

    def _watch_form(self) -> None:
        form = self._form
        plain = form.options.plain
        form.mode_changed.connect(self._follow_mode)
        form.package.editTextChanged.connect(self.refresh_soon)
        form.good.editTextChanged.connect(self._guess_bad)
        form.good.editTextChanged.connect(self._show_estimate)
        form.bad.editTextChanged.connect(self._show_estimate)
        plain.check_box("pre").toggled.connect(self._offer_releases)
        plain.check_box("no_index").toggled.connect(self.refresh_soon)
        # An address is asked only once it is complete: half of one may be somebody else's.
        for name in ("index_url", "extra_index_urls", "find_links", "folder"):
            plain.line(name).editingFinished.connect(self.refresh)

    def _follow_mode(self) -> None:
        if self._form.mode is Mode.KERNELS and not self._form.package.count():
            offer(self._form.package, list(SUITES))
        self._offer_releases()
        self.refresh_soon()

    def _offer_pythons(self, installed: Sequence[Python]) -> None:
        self._pythons = [python.series for python in installed]
        offer(self._form.options.plain.box("python"), self._pythons)
        if self._form.package_name == PYTHON:
            self._offer_releases()

    def _take_releases(self, query: _Query, releases: list[Release]) -> None:
        if query == self._query:
            self._releases = releases
            self._offer_releases()

    def _take_failure(self, query: _Query, problem: Problem) -> None:
        if query == self._query:
            self.estimate.clear()
            # It goes under the package, so that the other options do not unfold while the user types.
            self.complained.emit(Problem(str(problem), "package"))

    def _offer_releases(self) -> None:
        self._form.offer_releases(self._releases, self._installed_release())
        if self._form.package_name == PYTHON:
            offer(self._form.good, self._pythons)
            offer(self._form.bad, self._pythons)
        self._guess_bad()
        self._show_estimate()

    def _installed_release(self) -> Release | None:
        package = self._query.package if self._query else ""
        installed = self._imports.installed.get(name_without_extras(package))
        return same_as_installed(self._releases, installed.version) if installed else None

    def _guess_bad(self) -> None:
        """The version that the user has is likely the broken one, if it comes after the one that worked."""
        release = self._installed_release()
        if release and self._form.mode is Mode.RELEASES and self._may_be_bad(release):
            self._bad.guess(str(release.version))
        else:
            self._bad.guess(None)

    def _may_be_bad(self, release: Release) -> bool:
        good = choice_in(self._form.good)
        earliest = next((one for one in self._releases if str(one.version) == good), None)
        return (earliest or min(self._releases, key=lambda one: one.version)).version < release.version

    def _show_estimate(self) -> None:
        lines = []
        releases = self._releases_between_ends()
        if releases:
            largest = max(file.size or 0 for file in releases[-1].files)
            lines.append(setup_notes.estimate(len(releases), _expected_installs(len(releases)), largest))

        variant = self._offer_variants()
        if variant and not self._form.options.plain.value("variant"):
            lines.append(setup_notes.suitable_variant(variant))
        self.estimate.setText("\n".join(lines))

    def _releases_between_ends(self) -> list[Release]:
        form = self._form
        if form.mode is not Mode.RELEASES or not self._releases:
            return []
        target = Target(
            package=form.package_name,
            good=choice_in(form.good),
            bad=choice_in(form.bad),
            pre=form.options.plain.value("pre"),
        )
        try:
            return span(self._releases, Request(target=target))
        except Problem as problem:
            # An end may be half typed. If it stays so, starting reports it.
            logger.debug("no estimate: %s", problem)
            return []

    def _offer_variants(self) -> str | None:
        if not self._form.package_name:
            return None
        try:
            return self._form.options.offer_variants(name_without_extras(self._form.package_name))
        except Problem as problem:
            self.complained.emit(problem)
            return None


def _expected_installs(releases: int) -> int:
    """Return how many releases a bisection installs: both ends, and one for each halving."""
    halvings = math.ceil(math.log2(releases - 1))
    return min(halvings + 2, releases)
