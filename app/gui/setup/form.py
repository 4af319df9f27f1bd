"""The fields of a request, each with a place for its error. Which of them are shown depends on the mode."""

import shlex
from collections.abc import Sequence
from dataclasses import replace
from enum import Enum
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QFileDialog,
    QLabel,
    QLineEdit,
    QMenu,
    QPushButton,
    QWidget,
)

from app.gui.kit.fields import FIELD_SPACING, Fields, choice_in, offer, text_in, with_remark, words_in
from app.gui.kit.widgets import STRETCH, button, column, combo, panel, row, show_problem
from app.gui.setup.criteria_field import CriteriaField
from app.gui.setup.more_options import Options
from app.hunt import restarting
from app.inputs import scripts
from app.inputs.request_checks import check_no_placeholders
from bisect_core.candidates.releases import Release, is_day
from bisect_core.model.errors import Problem
from bisect_core.model.options import with_values
from bisect_core.model.request import HuntKind, Request, Script, name_without_extras
from bisect_core.telling.problems import request_problems
from envs.own_project import own_requirements


class Mode(Enum):
    """The entries of the menu "Search", one for each kind of hunt."""

    RELEASES = "The releases of a package"
    ENVIRONMENTS = "Two environments: I don't know what changed"
    COMMITS = "The commits of a repository"
    KERNELS = "Compare kernels across versions"


_MODE_OF_KIND = {
    HuntKind.RELEASES: Mode.RELEASES,
    HuntKind.ENVIRONMENTS: Mode.ENVIRONMENTS,
    HuntKind.COMMITS: Mode.COMMITS,
    HuntKind.BENCHMARK: Mode.KERNELS,
}
_MODES_WITH_PACKAGE = (Mode.RELEASES, Mode.KERNELS)
_MODES_WITH_ENDS = (Mode.RELEASES, Mode.ENVIRONMENTS, Mode.COMMITS)
_END_HINTS = {
    Mode.RELEASES: ("I don't know", "The newest"),
    Mode.ENVIRONMENTS: ("A file, HEAD~3:uv.lock, a folder or a date", "A file, a folder or a date"),
    Mode.COMMITS: ("A tag, hash or date", "HEAD"),
    Mode.KERNELS: ("", ""),
}
_MORE_OPTIONS = "Python, GPU, index, more packages"
_ADD_VERSION = "Add…"
_ADD_WHEEL = "A wheel file…"
_LIST_PADDING = 30  # pixels, for the scroll bar of a list of releases


class Form(QWidget):
    mode_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        fields = Fields()
        self.errors = fields.errors
        self.search = combo([mode.value for mode in Mode])
        self.package = combo(placeholder="Suggested from the script's imports")
        self.good = combo(placeholder="")
        self.bad = combo(placeholder="")
        self.past_locks_button = button("", lambda: None, "link")
        self.versions = QLineEdit(placeholderText="The first is the baseline")
        self.add_version = combo([_ADD_VERSION])
        self.criteria = CriteriaField(fields)
        self.repo = QLineEdit(placeholderText="A folder or a URL")
        self.more_button = button("", self._toggle_more, "link")
        self.options = Options(fields)
        self._lay_out(fields)

        self.search.currentIndexChanged.connect(self._follow_mode)
        self.add_version.activated.connect(self._add_version)
        self._show_more(False)
        self._follow_mode()

    @property
    def mode(self) -> Mode:
        return Mode(self.search.currentText())

    @mode.setter
    def mode(self, mode: Mode) -> None:
        self.search.setCurrentText(mode.value)

    @property
    def package_name(self) -> str:
        if self.mode not in _MODES_WITH_PACKAGE:
            return ""
        return self.package.currentText().strip()

    def request(self, script: Script) -> Request:
        """Return what the form asks for, or raise a Problem that blames one of its fields."""
        values = self.options.values()
        values["package"] = self.package_name
        # Beside a repository, two days would mean its commits.
        if not (self.mode is Mode.ENVIRONMENTS and is_day(choice_in(self.good) or "")):
            values["repo"] = text_in(self.repo)
        request = with_values(Request(), values)

        if self.mode is Mode.KERNELS:
            request = self._as_benchmark(request, script)
        else:
            request = self._as_hunt(request, script)
        check_no_placeholders(request)
        return request

    def fill(self, request: Request) -> None:
        """Show a request, which may be a saved one. This is the reverse of `request`."""
        request = restarting.without_url_logins(restarting.without_implied_indexes(request))
        request = restarting.without_implied_in_place(own_requirements.as_given(request))
        self.mode = _MODE_OF_KIND[request.kind]
        self.package.setEditText(request.target.package)
        self.good.setEditText(request.target.good or "")
        self.bad.setEditText(request.target.bad or "")
        self.versions.setText(shlex.join(request.target.versions))
        self.criteria.fill(request.criteria)
        self.repo.setText(request.commits.repo or "")
        self.options.fill(request)
        self._follow_mode()

    def offer_releases(self, releases: Sequence[Release], installed: Release | None) -> None:
        if not self.options.plain.value("pre"):
            releases = [one for one in releases if not one.version.is_prerelease or one is installed]
        titles = [_title(release, is_installed=release is installed) for release in reversed(releases)]
        if self.mode is not Mode.ENVIRONMENTS:
            offer(self.good, titles)
            offer(self.bad, titles)
        self.add_version.clear()
        self.add_version.addItems([_ADD_VERSION, _ADD_WHEEL, *titles])
        self.widen_lists()

    def take_ends(self, paths: Sequence[Path]) -> None:
        """Of several files the oldest worked and the newest is broken. A single one fills the next end."""
        if self.mode is not Mode.ENVIRONMENTS:
            self.mode = Mode.ENVIRONMENTS
            self.good.clearEditText()
            self.bad.clearEditText()
        oldest, *newer = sorted(paths, key=lambda path: path.stat().st_mtime)
        if newer:
            self.good.setEditText(str(oldest))
            self.bad.setEditText(str(newer[-1]))
        elif choice_in(self.good):
            self.bad.setEditText(str(oldest))
        else:
            self.good.setEditText(str(oldest))

    def widen_lists(self) -> None:
        for box in (self.good, self.bad, self.add_version):
            box.view().setMinimumWidth(box.view().sizeHintForColumn(0) + _LIST_PADDING)

    def show_error(self, problem: Problem | None) -> QLabel | None:
        """Clear the errors, and put this one beside its field. Return its label, if it has a field here."""
        for error in self.errors.values():
            show_problem(error, None)
        if problem is None or problem.field not in self.errors:
            return None
        target = self.errors[problem.field]
        is_of_another_mode = any(
            part.isHidden() and part.isAncestorOf(target) for part in self._modes_of_part
        )
        if is_of_another_mode:
            return None

        show_problem(target, problem)
        if not target.isVisibleTo(self):
            self._show_more(True)
        return target

    def _as_hunt(self, request: Request, script: Script) -> Request:
        has_command = request.workload.command is not None
        if self.mode is Mode.COMMITS and not request.commits.repo:
            raise request_problems.repository_missing()
        if not has_command and not script.text.strip():
            raise request_problems.script_missing()
        if self.mode is Mode.RELEASES and not request.target.package:
            raise request_problems.package_missing()

        request = replace(
            request,
            target=replace(request.target, good=choice_in(self.good), bad=choice_in(self.bad)),
            workload=replace(request.workload, script=None if has_command else script),
        )
        return with_values(request, self.criteria.values())

    def _as_benchmark(self, request: Request, script: Script) -> Request:
        versions = words_in(self.versions, "versions")
        if not versions:
            raise request_problems.versions_missing()
        if not request.target.package and not request.commits.repo:
            raise request_problems.compared_package_missing()
        if not script.text.strip():
            script = scripts.suite(None, name_without_extras(request.target.package))
        return replace(
            request,
            target=replace(request.target, versions=versions),
            workload=replace(request.workload, script=script, command=None),
        )

    def _lay_out(self, fields: Fields) -> None:
        search = fields.field("Search", None, self.search)
        package = fields.field("Package", "package", self.package)
        choose_good = self._end_chooser(self.good)
        choose_bad = self._end_chooser(self.bad)
        self._ends = row(
            fields.field("Worked in", None, self.good, beside=choose_good),
            fields.field("Broken in", None, self.bad, beside=choose_bad),
        )
        versions = fields.field(
            "Versions, wheel files or revisions", "versions", self.versions, beside=self.add_version
        )
        self._modes_of_part = {
            panel(package): _MODES_WITH_PACKAGE,
            panel(column(self._ends, fields.error("good", "bad"), self.past_locks_button)): _MODES_WITH_ENDS,
            panel(versions): (Mode.KERNELS,),
            panel(self.criteria.layout): _MODES_WITH_ENDS,
        }
        choose_repo = button("Choose…", self._choose_repository)
        self._repo_part = panel(fields.field("Repository", "repo", self.repo, beside=choose_repo))
        parts = [*self._modes_of_part, self._repo_part, self.more_button, self.options]
        self.setLayout(column(search, *parts, STRETCH, spacing=FIELD_SPACING))
        self._modes_of_part |= dict.fromkeys((choose_good, choose_bad), (Mode.ENVIRONMENTS,))

    def _follow_mode(self) -> None:
        for part, modes in self._modes_of_part.items():
            part.setVisible(self.mode in modes)
        for box, hint in zip((self.good, self.bad), _END_HINTS[self.mode], strict=True):
            edit = box.lineEdit()
            assert edit
            edit.setPlaceholderText(hint)
        # A path needs the whole width.
        has_paths = self.mode is Mode.ENVIRONMENTS
        self._ends.setDirection(
            QBoxLayout.Direction.TopToBottom if has_paths else QBoxLayout.Direction.LeftToRight
        )
        self._show_repository()
        self.mode_changed.emit()

    def _toggle_more(self) -> None:
        self._show_more(self.options.isHidden())

    def _show_more(self, is_shown: bool) -> None:
        self.options.setVisible(is_shown)
        arrow = "▾" if is_shown else "▸"
        self.more_button.setText(f"{arrow} {_MORE_OPTIONS}")
        self._show_repository()

    def _show_repository(self) -> None:
        """Show the repository where it is needed. Where it is optional, it folds away while it is empty."""
        is_unfolded = not self.options.isHidden()
        self._repo_part.setVisible(self.mode is Mode.COMMITS or is_unfolded or bool(self.repo.text()))

    def _add_version(self) -> None:
        added = choice_in(self.add_version)
        if added == _ADD_WHEEL:
            added, _ = QFileDialog.getOpenFileName(
                self, "A wheel", self.options.folder.text(), "Wheels (*.whl)"
            )
        self.add_version.setCurrentText(_ADD_VERSION)
        if added and added != _ADD_VERSION:
            self.versions.setText(f"{self.versions.text()} {shlex.quote(added)}".strip())

    def _end_chooser(self, end: QComboBox) -> QPushButton:
        chooser = QPushButton("Choose…")
        menu = QMenu(chooser)
        menu.addAction("A lock file, a freeze or a conda export…", partial(self._choose_freeze_file, end))
        menu.addAction("An environment's folder…", partial(self._choose_environment, end))
        chooser.setMenu(menu)
        return chooser

    def _choose_freeze_file(self, end: QComboBox) -> None:
        path, _ = QFileDialog.getOpenFileName(
            self, "A lock file, a freeze or a conda export", self.options.folder.text()
        )
        if path:
            end.setEditText(path)

    def _choose_environment(self, end: QComboBox) -> None:
        path = QFileDialog.getExistingDirectory(self, "Environment", self.options.folder.text())
        if path:
            end.setEditText(path)

    def _choose_repository(self) -> None:
        path = QFileDialog.getExistingDirectory(self, "Repository", self.options.folder.text())
        if path:
            self.repo.setText(path)


def _title(release: Release, *, is_installed: bool) -> str:
    facts = []
    if is_installed:
        facts.append("installed")  # the box has no room for the date too
    elif release.date:
        facts.append(f"{release.date:%Y-%m-%d}")
    if release.yanked:
        facts.append("yanked")
    return with_remark(str(release.version), ", ".join(facts))
