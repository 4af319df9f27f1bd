"""Fills the form's lists as the user types: packages, releases, builds and interpreters."""

import logging
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from app.gui.kit.fields import choice_in, offer
from app.gui.kit.tasks import Tasks
from app.gui.kit.widgets import label
from app.gui.setup.form import Form, Mode
from app.inputs.imports.matching import Matcher
from app.inputs.ranges.release_range import releases_of
from app.inputs.request_checks import check_package
from bisect_core.candidates.recipes import Python
from bisect_core.candidates.releases import Release, span
from bisect_core.model.errors import Problem
from bisect_core.model.request import Indexes, Request, Script, Target, Workload, name_without_extras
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


class Suggestions(QObject):
    complained = Signal(object)  # a Problem, or None once the last one no longer applies

    def __init__(self, form: Form, tasks: Tasks, current_script: Callable[[], Script]) -> None:
        super().__init__(form)
        self._form = form
        self._tasks = tasks
        self._current_script = current_script
        self._suggested_package = ""
        self._query: _Query | None = None
        self._releases: list[Release] = []
        self.estimate = label(role="caption", wrap=True)

        self._pause = QTimer(self, singleShot=True, interval=_REFRESH_PAUSE_MS)
        self._pause.timeout.connect(self.refresh)
        self._watch_form()
        tasks.call(pythons.installed, self._offer_pythons, self.complained.emit)

    def refresh_soon(self) -> None:
        """Refresh once the typing pauses."""
        self._pause.start()

    def refresh(self) -> None:
        self._pause.stop()
        imported = [
            match.name
            for match in Matcher(Request(workload=Workload(script=self._current_script()))).matches({})
        ]
        self._offer_packages(imported)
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
        if query.package:
            self.estimate.setText("Listing the releases…")
            self._tasks.call(
                partial(query.releases, imported),
                partial(self._take_releases, query),
                partial(self._take_failure, query),
            )

    def _watch_form(self) -> None:
        form = self._form
        plain = form.options.plain
        form.mode_changed.connect(self._follow_mode)
        form.package.editTextChanged.connect(self.refresh_soon)
        form.good.editTextChanged.connect(self._show_estimate)
        form.bad.editTextChanged.connect(self._show_estimate)
        plain.check_box("pre").toggled.connect(self._offer_releases)
        plain.check_box("no_index").toggled.connect(self.refresh_soon)
        # An address is asked only once it is complete: half of one may be somebody else's.
        for name in ("index_url", "extra_index_urls", "find_links"):
            plain.line(name).editingFinished.connect(self.refresh)

    def _follow_mode(self) -> None:
        if self._form.mode is Mode.KERNELS and not self._form.package.count():
            offer(self._form.package, list(SUITES))
        self.refresh_soon()

    def _offer_pythons(self, installed: Sequence[Python]) -> None:
        offer(self._form.options.plain.box("python"), [python.series for python in installed])

    def _offer_packages(self, imported: list[str]) -> None:
        box = self._form.package
        offered = [box.itemText(place) for place in range(box.count())]
        if not imported or imported == offered:
            return
        user_has_chosen = self._form.package_name not in ("", self._suggested_package)
        offer(box, imported)
        if not user_has_chosen:
            self._suggested_package = imported[0]
            box.setCurrentIndex(0)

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
        self._form.offer_releases(self._releases)
        self._show_estimate()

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
