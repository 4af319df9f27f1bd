"""The fields of a request, each with a place for its error."""

import shlex
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from PySide6.QtWidgets import QCheckBox, QComboBox, QFileDialog, QLabel, QLayout, QLineEdit, QWidget

from app.gui.widgets import STRETCH, button, column, combo, label, panel, row, show_problem
from bisect_core import metrics
from bisect_core.errors import Problem
from bisect_core.releases import Release
from bisect_core.request import (
    DEFAULT_CONFIDENCE,
    DEFAULT_MAX_RUNS,
    Indexes,
    Request,
    Script,
    parse_variables,
)
from bisect_core.secrets import HIDDEN

N = TypeVar("N", int, float)

# By the part of the request that it sets: what the choice is called, and what else it asks for.
_MEANINGS = {
    "": ("Whatever differs between the two", None),
    "bad_if": ("The output matches a pattern", "A regular expression, such as nan|inf"),
    "good_if": ("The output no longer matches a pattern", "A regular expression that good runs print"),
    "time": ("It takes longer", None),
    "memory": ("It uses more memory", None),
    "size": ("The install is larger", None),
    "metric": ("A number that it prints has moved", "Its name: loss, for “loss: 1.23”"),
    "by_hand": ("I will judge each release myself", None),
}
_MORE = "Python, index, more packages"


class Form(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.errors: dict[str, QLabel] = {}
        self.package = combo(placeholder="Suggested from the script's imports")
        self.good, self.bad = combo(placeholder="I don't know"), combo(placeholder="The newest")
        self.meaning, self.detail = combo([title for title, _ in _MEANINGS.values()]), QLineEdit()
        self.requirements = QLineEdit(placeholderText="pillow 'httpx>=0.28'")
        self.requirements_file = QLineEdit(placeholderText="requirements.txt")
        self.python = combo(placeholder="Of each release's own time")
        self.dependencies = combo(["As of 7 days after each release", "As of today"])
        self.index_url = QLineEdit(placeholderText="As pip is configured")
        self.extra_index_urls, self.find_links = QLineEdit(), QLineEdit()
        self.no_index, self.pre = QCheckBox("Only these folders, no index"), QCheckBox("Include pre-releases")
        self.args, self.variables = QLineEdit(), QLineEdit(placeholderText="NAME=value OTHER=value")
        self.command = QLineEdit(placeholderText="pytest test_x.py -k y")
        self.folder = QLineEdit(str(Path.cwd()))
        self.timeout = QLineEdit(placeholderText="Automatic")
        self.confidence = QLineEdit(placeholderText=str(DEFAULT_CONFIDENCE))
        self.max_runs = QLineEdit(placeholderText=str(DEFAULT_MAX_RUNS))

        self.detail.setAccessibleName("Pattern or name")
        self.meaning.currentIndexChanged.connect(self._ask_for_detail)
        self.more_button = button("", lambda: self._show_more(self._more.isHidden()), "link")
        self.setLayout(
            column(
                self._field("Package", "package", self.package),
                row(self._field("Worked in", None, self.good), self._field("Broken in", None, self.bad)),
                self._error("good", "bad"),
                self._field("Bad means", "metric bad_if good_if", self.meaning, self.detail),
                self.more_button,
                more := panel(self._more_fields()),
                STRETCH,
                spacing=12,
            )
        )
        self._more = more
        self._show_more(False)
        self._ask_for_detail()

    def request(self, script: Script | None) -> Request:
        meaning, detail = list(_MEANINGS)[self.meaning.currentIndex()], self.detail.text().strip()
        if _MEANINGS[meaning][1] and not detail:
            raise Problem("this choice needs the field below it", "metric")
        if not self.package_name:
            raise Problem("name the package to search", "package")
        folder = Path(self.folder.text()).expanduser().resolve()
        if not folder.is_dir():
            raise Problem("there is no such folder", "folder")
        command = self.command.text().strip() or None
        return Request(
            self.package_name,
            str(folder),
            None if command else script,
            _words(self.args, "args"),
            command,
            good=version_in(self.good),
            bad=version_in(self.bad),
            pre=self.pre.isChecked(),
            requirements=_words(self.requirements, "requirements"),
            dated=self.dependencies.currentIndex() == 0,
            python=self.python.currentText().strip() or None,
            variables=parse_variables(_words(self.variables, "variables")),
            indexes=self.indexes(),
            bad_if=detail if meaning == "bad_if" else None,
            good_if=detail if meaning == "good_if" else None,
            metric=detail if meaning == "metric" else meaning if meaning in metrics.BUILT_IN else None,
            by_hand=meaning == "by_hand",
            timeout=_number(self.timeout, float, "timeout"),
            confidence=_number(self.confidence, float, "confidence") or DEFAULT_CONFIDENCE,
            max_runs=_number(self.max_runs, int, "max_runs") or DEFAULT_MAX_RUNS,
        )

    def fill(self, request: Request, configured: Indexes) -> None:
        """The reverse of `request`. What pip's own configuration gave stays implicit."""
        own = (
            replace(request.indexes, index_url=None)
            if request.indexes.index_url == configured.index_url
            else request.indexes
        )
        meaning = "metric" if request.metric not in metrics.BUILT_IN and request.metric else request.metric
        meaning = meaning or next(
            (part for part in ("bad_if", "good_if", "by_hand") if getattr(request, part)), ""
        )
        self.meaning.setCurrentIndex(list(_MEANINGS).index(meaning))
        self.dependencies.setCurrentIndex(not request.dated)
        self.pre.setChecked(request.pre)
        self.no_index.setChecked(own.no_index)
        for edit, value in (
            (self.detail, request.bad_if or request.good_if or request.metric),
            (self.requirements, _joined(request.requirements)),
            (self.requirements_file, ""),
            (self.index_url, own.index_url if HIDDEN not in (own.index_url or "") else ""),
            (
                self.extra_index_urls,
                _joined([url for url in own.extra_index_urls if url not in configured.extra_index_urls]),
            ),
            (self.find_links, _joined([url for url in own.find_links if url not in configured.find_links])),
            (self.args, _joined(request.args)),
            (self.variables, _joined([f"{name}={value}" for name, value in request.variables.items()])),
            (self.command, request.command),
            (self.folder, request.folder),
            (self.timeout, request.timeout),
            (self.confidence, request.confidence != DEFAULT_CONFIDENCE and request.confidence),
            (self.max_runs, request.max_runs != DEFAULT_MAX_RUNS and request.max_runs),
        ):
            edit.setText(str(value or ""))
        for box, text in (
            (self.package, request.package),
            (self.good, request.good),
            (self.bad, request.bad),
            (self.python, request.python),
        ):
            box.setEditText(text or "")

    @property
    def package_name(self) -> str:
        return self.package.currentText().strip()

    @property
    def requirement_files(self) -> list[Path]:
        name = self.requirements_file.text().strip()
        return [Path(self.folder.text()).expanduser() / Path(name).expanduser()] if name else []

    def indexes(self) -> Indexes:
        links = self.find_links.text().strip()
        return Indexes(
            self.index_url.text().strip() or None,
            _words(self.extra_index_urls, "index"),
            (links,) if links and Path(links).is_dir() else _words(self.find_links, "index"),
            self.no_index.isChecked(),
        )

    def offer_releases(self, releases: Sequence[Release]) -> None:
        shown = [release for release in releases if self.pre.isChecked() or not release.version.is_prerelease]
        for box in (self.good, self.bad):
            offer(box, [_title(release) for release in reversed(shown)])
            box.view().setMinimumWidth(box.view().sizeHintForColumn(0) + 30)

    def show_error(self, problem: Problem | None) -> bool:
        """Put a problem beside its field, and clear the others. False if it has no field here."""
        target = self.errors.get(problem.field or "") if problem else None
        for error in self.errors.values():
            show_problem(error, problem if error is target else None)
        if target and self._more.isAncestorOf(target):
            self._show_more(True)
        return target is not None

    def _more_fields(self) -> QLayout:
        browse = button("Choose…", self._choose_requirements)
        return column(
            self._field("More packages (--with)", None, self.requirements),
            self._field("Requirements file (-r)", "requirements", self.requirements_file, beside=browse),
            row(
                self._field("Python (--python)", None, self.python),
                self._field("Dependencies (--deps)", None, self.dependencies),
            ),
            self._error("python"),
            self._field("Index URL", "index", self.index_url),
            self._field("Extra index URLs", None, self.extra_index_urls),
            self._field("Folders of wheels (--find-links)", None, self.find_links, self.no_index, self.pre),
            self._field("The script's arguments", "args", self.args),
            self._field("A command in place of the script", "command", self.command),
            self._field("Environment variables (--env)", "variables", self.variables),
            self._field("Run in this folder", "folder", self.folder),
            row(
                self._field("Timeout (s)", None, self.timeout),
                self._field("Confidence", None, self.confidence),
                self._field("Most runs", None, self.max_runs),
            ),
            self._error("timeout", "confidence", "max_runs"),
            spacing=12,
        )

    def _field(
        self, title: str, parts: str | None, first: QWidget, *rest: QWidget, beside: QWidget | None = None
    ) -> QLayout:
        first.setAccessibleName(title)
        error = [self._error(*parts.split())] if parts else []
        return column(
            label(title, "caption"), row(first, beside) if beside else first, *rest, *error, spacing=5
        )

    def _error(self, *parts: str) -> QLabel:
        error = label(role="error", wrap=True)
        error.hide()
        self.errors |= dict.fromkeys(parts, error)
        return error

    def _show_more(self, shown: bool) -> None:
        self._more.setVisible(shown)
        self.more_button.setText(f"{'▾' if shown else '▸'} {_MORE}")

    def _ask_for_detail(self) -> None:
        _, detail = list(_MEANINGS.values())[self.meaning.currentIndex()]
        self.detail.setPlaceholderText(detail or "")
        self.detail.setVisible(detail is not None)

    def _choose_requirements(self) -> None:
        path, _ = QFileDialog.getOpenFileName(self, "Requirements file", self.folder.text())
        self.requirements_file.setText(path or self.requirements_file.text())


def offer(box: QComboBox, items: Sequence[str]) -> None:
    """Replace a box's list, and keep what is typed in it."""
    text = box.currentText()
    box.clear()
    box.addItems(items)
    box.setCurrentIndex(
        next((place for place, item in enumerate(items) if item.split()[:1] == text.split()[:1]), -1)
    )
    if box.currentIndex() < 0:
        box.setEditText(text)


def version_in(box: QComboBox) -> str | None:
    return next(iter(box.currentText().split()), None)


def _title(release: Release) -> str:
    facts = [*([f"{release.date:%Y-%m-%d}"] if release.date else []), *["yanked"] * release.yanked]
    return f"{release.version}  ({', '.join(facts)})" if facts else str(release.version)


def _joined(words: Sequence[str]) -> str:
    return shlex.join(word for word in words if HIDDEN not in word)


def _words(edit: QLineEdit, part: str) -> tuple[str, ...]:
    text = edit.text().replace("\\", "\\\\") if sys.platform == "win32" else edit.text()
    try:
        return tuple(shlex.split(text))
    except ValueError:
        raise Problem("a quotation mark is not closed", part) from None


def _number(edit: QLineEdit, kind: type[N], part: str) -> N | None:
    text = edit.text().strip()
    try:
        number = kind(text.replace(",", ".") if kind is float else text) if text else None
    except ValueError:
        number = kind(0)
    if number == 0:
        raise Problem(f"{text!r} is not a number above 0", part)
    return number
