"""The fields of a request, each with a place for its error."""

from collections.abc import Sequence
from enum import Enum
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QFileDialog, QLineEdit, QMenu, QPushButton, QWidget

from app.gui.kit.fields import Fields, choice_in, joined, offer, text_in, words_in
from app.gui.kit.widgets import STRETCH, button, column, combo, panel, row, show_problem
from app.gui.setup.more_options import Options
from app.inputs import scripts
from bisect_core.candidates.releases import Release
from bisect_core.evidence import metrics
from bisect_core.model.errors import Problem
from bisect_core.model.options import with_values
from bisect_core.model.request import Indexes, Request, Script, name_without_extras

# By the part of the request that it sets: what the choice is called, and what else it asks for.
_MEANINGS = {
    "": ("Whatever differs between the two", None),
    "bad_if": ("The output matches a pattern", "A regular expression, such as nan|inf"),
    "good_if": ("The output no longer matches a pattern", "A regular expression that good runs print"),
    "time": ("It takes longer", None),
    "memory": ("It uses more memory", None),
    "gpu-memory": ("It uses more GPU memory", None),
    "size": ("The install is larger", None),
    "metric": ("A number that it prints has moved", "Its name: loss, for “loss: 1.23”"),
    "by_hand": ("I will judge each release myself", None),
}
_MORE = "Python, GPU, index, more packages"


class Mode(Enum):
    RELEASES = "The releases of a package"
    ENVIRONMENTS = "Two environments: I don't know what changed"
    COMMITS = "The commits of a repository"
    KERNELS = "Compare kernels across versions"


_PLACEHOLDERS = {
    Mode.RELEASES: ("I don't know", "The newest"),
    Mode.ENVIRONMENTS: ("File, folder or date",) * 2,
    Mode.COMMITS: ("A tag, hash or date", "HEAD"),
}


class Form(QWidget):
    mode_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        fields = Fields()
        self.errors, self.options = fields.errors, Options(fields)
        self.search = combo([mode.value for mode in Mode])
        self.package = combo(placeholder="Suggested from the script's imports")
        self.repo = QLineEdit(placeholderText="A folder or a URL")
        self.good, self.bad = combo(placeholder=""), combo(placeholder="")
        self.versions, self.add_version = (
            QLineEdit(placeholderText="The first is the baseline"),
            combo(["Add…"]),
        )
        self.meaning, self.detail = combo([title for title, _ in _MEANINGS.values()]), QLineEdit()
        self.detail.setAccessibleName("Pattern or name")
        self.more_button = button("", lambda: self._show_more(self.options.isHidden()), "link")
        ends = row(fields.field("Worked in", None, self.good), fields.field("Broken in", None, self.bad))
        hunts = (Mode.RELEASES, Mode.ENVIRONMENTS, Mode.COMMITS)
        self._shown_in = {
            panel(fields.field("Package", "package", self.package)): (Mode.RELEASES, Mode.KERNELS),
            panel(column(ends, fields.error("good", "bad"))): hunts,
            panel(row(self._chooser(self.good), self._chooser(self.bad))): (Mode.ENVIRONMENTS,),
            panel(
                fields.field(
                    "Versions, wheel files or revisions", "versions", self.versions, beside=self.add_version
                )
            ): (Mode.KERNELS,),
            panel(fields.field("Bad means", "metric bad_if good_if", self.meaning, self.detail)): hunts,
        }
        self._repo = panel(
            fields.field("Repository", "repo", self.repo, beside=button("Choose…", self._choose_repository))
        )
        search = fields.field("Search", None, self.search)
        self.setLayout(
            column(search, *self._shown_in, self._repo, self.more_button, self.options, STRETCH, spacing=12)
        )
        self.meaning.currentIndexChanged.connect(self._ask_for_detail)
        self.search.currentIndexChanged.connect(self._follow_mode)
        self.add_version.activated.connect(self._add_version)
        self._show_more(False)
        self._ask_for_detail()
        self._follow_mode()

    @property
    def mode(self) -> Mode:
        return Mode(self.search.currentText())

    @mode.setter
    def mode(self, mode: Mode) -> None:
        self.search.setCurrentText(mode.value)

    @property
    def package_name(self) -> str:
        return self.package.currentText().strip() if self.mode in (Mode.RELEASES, Mode.KERNELS) else ""

    def request(self, script: Script) -> Request:
        mode, values = self.mode, self.options.values()
        values["repo"] = None if mode is Mode.ENVIRONMENTS else text_in(self.repo)
        if mode is Mode.COMMITS and not values["repo"]:
            raise Problem("name the repository to search", "repo")
        if mode is Mode.KERNELS:
            return self._benchmark(script, values)
        if not (script.text.strip() or values["command"]):
            raise Problem("paste, drop or open a script first", "script")
        if mode is Mode.RELEASES and not self.package_name:
            raise Problem("name the package to search", "package")
        meaning, detail = list(_MEANINGS)[self.meaning.currentIndex()], self.detail.text().strip()
        if _MEANINGS[meaning][1] and not detail:
            raise Problem("this choice needs the field below it", "metric")
        chosen = {
            "package": self.package_name,
            "script": None if values["command"] else script,
            "good": choice_in(self.good),
            "bad": choice_in(self.bad),
            "bad_if": detail if meaning == "bad_if" else None,
            "good_if": detail if meaning == "good_if" else None,
            "metric": detail if meaning == "metric" else meaning if meaning in metrics.BUILT_IN else None,
            "by_hand": meaning == "by_hand",
        }
        return with_values(Request(), chosen | values)

    def fill(self, request: Request, configured: Indexes) -> None:
        """The reverse of `request`."""
        modes = (
            (request.target.versions, Mode.KERNELS),
            (request.target.package, Mode.RELEASES),
            (request.commits.repo, Mode.COMMITS),
        )
        self.mode = next((mode for given, mode in modes if given), Mode.ENVIRONMENTS)
        meaning = (
            "metric"
            if request.criteria.metric not in metrics.BUILT_IN and request.criteria.metric
            else request.criteria.metric
        )
        meaning = meaning or next(
            (part for part in ("bad_if", "good_if", "by_hand") if getattr(request.criteria, part)), ""
        )
        self.meaning.setCurrentIndex(list(_MEANINGS).index(meaning))
        self.detail.setText(
            request.criteria.bad_if or request.criteria.good_if or request.criteria.metric or ""
        )
        self.repo.setText(request.commits.repo or "")
        self.versions.setText(joined(request.target.versions))
        for box, text in (
            (self.package, request.target.package),
            (self.good, request.target.good),
            (self.bad, request.target.bad),
        ):
            box.setEditText(text or "")
        self.options.fill(request, configured)
        self._follow_mode()

    def offer_releases(self, releases: Sequence[Release]) -> None:
        shown = [
            _title(one)
            for one in reversed(releases)
            if self.options.pre.isChecked() or not one.version.is_prerelease
        ]
        self.add_version.clear()
        self.add_version.addItems(["Add…", "A wheel file…", *shown])
        for box in (self.good, self.bad):
            offer(box, shown)
        for box in (self.good, self.bad, self.add_version):
            box.view().setMinimumWidth(box.view().sizeHintForColumn(0) + 30)

    def show_error(self, problem: Problem | None) -> bool:
        """Put a problem beside its field, and clear the others. False if it has no field here."""
        target = self.errors.get(problem.field or "") if problem else None
        if target and any(part.isAncestorOf(target) and part.isHidden() for part in self._shown_in):
            target = None
        for error in self.errors.values():
            show_problem(error, problem if error is target else None)
        if target and not target.isVisibleTo(self):
            self._show_more(True)
        return target is not None

    def _benchmark(self, script: Script, values: dict[str, Any]) -> Request:
        if not (versions := words_in(self.versions, "versions")):
            raise Problem("add the versions to compare", "versions")
        if not (self.package_name or values["repo"]):
            raise Problem("name the package to compare", "package")
        file = script if script.text.strip() else scripts.suite(None, name_without_extras(self.package_name))
        del values["command"]
        return with_values(
            Request(), {"package": self.package_name, "script": file, "versions": versions} | values
        )

    def _follow_mode(self) -> None:
        for part, modes in self._shown_in.items():
            part.setVisible(self.mode in modes)
        for box, text in zip((self.good, self.bad), _PLACEHOLDERS.get(self.mode, ("", "")), strict=True):
            if edit := box.lineEdit():
                edit.setPlaceholderText(text)
        self._show_more(not self.options.isHidden())
        self.mode_changed.emit()

    def _show_more(self, shown: bool) -> None:
        self.options.setVisible(shown)
        self._repo.setVisible(
            self.mode is Mode.COMMITS
            or (self.mode is not Mode.ENVIRONMENTS and (shown or bool(self.repo.text())))
        )
        self.more_button.setText(f"{'▾' if shown else '▸'} {_MORE}")

    def _ask_for_detail(self) -> None:
        _, detail = list(_MEANINGS.values())[self.meaning.currentIndex()]
        self.detail.setPlaceholderText(detail or "")
        self.detail.setVisible(detail is not None)

    def _add_version(self, place: int) -> None:
        added = choice_in(self.add_version) if place > 1 else None
        if place == 1:
            added = QFileDialog.getOpenFileName(
                self, "A wheel", self.options.folder.text(), "Wheels (*.whl)"
            )[0]
        self.add_version.setCurrentIndex(0)
        if added:
            self.versions.setText(f"{self.versions.text()} {joined([added])}".strip())

    def _chooser(self, end: QComboBox) -> QPushButton:
        made = QPushButton("Choose…")
        made.setMenu(menu := QMenu(made))
        menu.addAction("A file from pip freeze…", partial(self._choose_end, end, is_folder=False))
        menu.addAction("An environment's folder…", partial(self._choose_end, end, is_folder=True))
        return made

    def _choose_end(self, end: QComboBox, *, is_folder: bool) -> None:
        start = self.options.folder.text()
        path = (
            QFileDialog.getExistingDirectory(self, "Environment", start)
            if is_folder
            else QFileDialog.getOpenFileName(self, "Freeze file", start)[0]
        )
        end.setEditText(path or end.currentText())

    def _choose_repository(self) -> None:
        self.repo.setText(
            QFileDialog.getExistingDirectory(self, "Repository", self.options.folder.text())
            or self.repo.text()
        )


def _title(release: Release) -> str:
    facts = [*([f"{release.date:%Y-%m-%d}"] if release.date else []), *["yanked"] * release.yanked]
    return f"{release.version}  ({', '.join(facts)})" if facts else str(release.version)
