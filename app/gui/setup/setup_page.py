"""The page on which a hunt is set up: the script, the guesses to check, and one button."""

import math
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QFileDialog, QMessageBox, QScrollArea, QWidget

from app.gui.kit.fields import choice_in, offer
from app.gui.kit.tasks import Tasks
from app.gui.kit.widgets import STRETCH, button, column, label, panel, row, show_problem
from app.gui.setup.editor import Editor
from app.gui.setup.form import Form, Mode
from app.hunt.saved_hunts import Hunt
from app.inputs import demo, preparation, scripts
from app.inputs.ranges.release_range import releases_of
from app.inputs.request_checks import check_package
from bisect_core.candidates.releases import Release, span
from bisect_core.model.errors import MissingPython, Problem
from bisect_core.model.options import with_values
from bisect_core.model.request import (
    Followups,
    Indexes,
    Request,
    Script,
    Target,
    Workload,
    name_without_extras,
)
from bisect_core.telling import wording
from bisect_core.telling.problems import input_problems
from envs.indexes import pip_config
from envs.install import pythons
from kernels_bench import SUITES

_PASTED = Script("script.py", "")
_START = {Mode.KERNELS: "Compare"}
_INVITATIONS = {
    Mode.RELEASES: (
        "Which release broke it?",
        "Paste a script that shows the problem, or drop a .py file or a notebook here.",
    ),
    Mode.ENVIRONMENTS: (
        "Which package broke it?",
        "Paste a script that shows the problem, and choose the two environments.",
    ),
    Mode.COMMITS: (
        "Which commit broke it?",
        "Paste a script that shows the problem, and name the repository.",
    ),
    Mode.KERNELS: (
        "Did the upgrade slow anything down?",
        "Paste bench_* functions. torch, numpy, jax and onnxruntime need none.",
    ),
}


class SetupPage(QWidget):
    created = Signal(str)  # the ID of a new hunt

    def __init__(self, tasks: Tasks) -> None:
        super().__init__()
        self._tasks, self._source = tasks, _PASTED
        self._suggested = ""
        self._listed: tuple[str, Indexes] | None = None
        self._releases: list[Release] = []

        self.editor, self.form = Editor(), Form()
        self.file_name, self.estimate = label("Script", "caption"), label(role="caption", wrap=True)
        self.script_error, self.error = label(role="error", wrap=True), label(role="error", wrap=True)
        self.start_button = button("", self.start, "primary", "Ctrl+Return")
        self.demo_button = button("Try the demo", self.start_demo, "primary")
        self._lay_out()

        self._pause = QTimer(self, singleShot=True, interval=350)
        self._pause.timeout.connect(self._refresh)
        form = self.form
        self.editor.textChanged.connect(lambda: self._welcome.setVisible(self.editor.document().isEmpty()))
        for changed in (self.editor.textChanged, form.package.editTextChanged, form.options.no_index.toggled):
            changed.connect(lambda *_: self._pause.start())
        # An address is asked only once it is complete: half of one may be somebody else's.
        for edit in (form.options.index_url, form.options.extra_index_urls, form.options.find_links):
            edit.editingFinished.connect(self._refresh)
        for box in (form.good, form.bad):
            box.editTextChanged.connect(self._show_estimate)
        form.options.pre.toggled.connect(lambda: self._show_releases(self._listed, self._releases))
        form.mode_changed.connect(self._follow_mode)
        self._follow_mode()
        tasks.call(
            pythons.installed,
            lambda found: offer(form.options.python, [one.series for one in found]),
            self._complain,
        )

    def open_script(self, path: Path) -> None:
        try:
            self.show_script(scripts.load(path))
        except Problem as problem:
            self._complain(problem)

    def show_script(self, script: Script) -> None:
        self._source = script
        if (
            scripts.kernels(script)
            and self.form.mode is Mode.RELEASES
            and not self.form.meaning.currentIndex()
        ):
            self.form.mode = Mode.KERNELS
        self.editor.setPlainText(script.text)
        self.file_name.setText(script.name if script.path else "Script")
        if script.path:
            self.form.options.folder.setText(str(Path(script.path).parent))
        self._refresh()

    def show_request(self, request: Request) -> None:
        self.show_script(request.workload.script or _PASTED)
        try:
            self.form.fill(request, pip_config.load().complete(Indexes()))
        except Problem as problem:
            self._complain(problem)

    def choose_script(self) -> None:
        kinds = "Scripts and notebooks (*.py *.ipynb);;All files (*)"
        path, _ = QFileDialog.getOpenFileName(self, "Open a script", self.form.options.folder.text(), kinds)
        if path:
            self.open_script(Path(path))

    def start_demo(self) -> None:
        script = scripts.load(demo.SCRIPT)
        self.show_request(
            Request(
                target=Target(package=demo.PACKAGE, good=demo.GOOD_VERSION, bad=demo.BAD_VERSION),
                workload=Workload(folder=str(Path.cwd()), script=script),
                followups=Followups(quick=True),
            )
        )
        self.start()
        self.form.options.follow_ups.setCurrentIndex(0)

    def start(self, fetch_python: bool | None = None) -> None:
        """`fetch_python` is the user's answer, once asked."""
        self._refresh()
        self._complain(None)
        try:
            request = with_values(self.form.request(self._script), {"fetch_python": bool(fetch_python)})
        except Problem as problem:
            self._complain(problem)
            return
        self.start_button.setEnabled(False)
        self.start_button.setText("Downloading Python…" if fetch_python else "Getting ready…")
        work = partial(_create, request, self.form.options.requirement_files, ask=fetch_python is None)
        self._tasks.call(work, self._started, self._not_started)

    @property
    def _script(self) -> Script:
        return replace(self._source, text=self.editor.code)

    def _lay_out(self) -> None:
        invitation = self._invitation = [label(role="headline"), label(role="muted"), label()]
        for line in invitation:
            line.setAlignment(Qt.AlignmentFlag.AlignCenter)
        buttons = row(STRETCH, button("Open a script…", self.choose_script), self.demo_button, STRETCH)
        self._welcome = panel(column(STRETCH, *invitation, buttons, STRETCH), 0, 0, 46, 30)
        self.editor.viewport().setLayout(column(self._welcome))
        script = column(
            row(self.file_name, STRETCH, button("Open…", self.choose_script, "link", "Ctrl+O")),
            self.editor,
            self.script_error,
            spacing=2,
        )
        self._scroll = QScrollArea(widgetResizable=True)
        self._scroll.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        scrolled = panel(column(self.form), 0, 7, 8, 0)
        scrolled.setObjectName("scrolled")
        self._scroll.setWidget(scrolled)
        self._scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        side = panel(column(self._scroll, self.error, self.estimate, self.start_button, spacing=10))
        side.setFixedWidth(400)
        self.start_button.setMinimumHeight(40)
        self.setLayout(layout := row(script, side, spacing=24))
        layout.setContentsMargins(28, 18, 24, 24)
        self._complain(None)

    def _follow_mode(self) -> None:
        for line, text in zip(self._invitation, _INVITATIONS[self.form.mode], strict=False):
            line.setText(text)
        self.demo_button.setVisible(self.form.mode is Mode.RELEASES)
        if self.form.mode is Mode.KERNELS and not self.form.package.count():
            offer(self.form.package, list(SUITES))
        self._reset_button()
        self._pause.start()

    def _refresh(self) -> None:
        self._pause.stop()
        self._suggest_package()
        try:
            wanted = (self.form.package_name, self.form.options.indexes())
        except Problem as problem:
            self._complain(problem)
            return
        if wanted != self._listed:
            self._listed = wanted
            self._complain(None)
            self._show_releases(wanted, [])
            if self.form.package_name:
                self.estimate.setText("Listing the releases…")
                hints = scripts.imported_packages(self._script)
                self._tasks.call(
                    partial(_list, *wanted, hints),
                    partial(self._show_releases, wanted),
                    partial(self._not_listed, wanted),
                )

    def _suggest_package(self) -> None:
        box, imported = self.form.package, scripts.imported_packages(self._script)
        if imported and imported != [box.itemText(place) for place in range(box.count())]:
            is_ours = self.form.package_name in ("", self._suggested)
            offer(box, imported)
            if is_ours:
                self._suggested = imported[0]
                box.setCurrentIndex(0)

    def _show_releases(self, wanted: tuple[str, Indexes] | None, releases: list[Release]) -> None:
        if wanted == self._listed:
            self._releases = releases
            self.form.offer_releases(releases)
            self._show_estimate()

    def _not_listed(self, wanted: tuple[str, Indexes], problem: Problem) -> None:
        if wanted == self._listed:
            self.estimate.clear()
            # Under the package, so that the other options do not unfold while the user types.
            self._complain(Problem(str(problem), "package"))

    def _show_estimate(self) -> None:
        form, text = self.form, ""
        request = Request(
            target=Target(
                package=form.package_name,
                good=choice_in(form.good),
                bad=choice_in(form.bad),
                pre=form.options.pre.isChecked(),
            )
        )
        try:
            releases = span(self._releases, request) if self._releases and form.mode is Mode.RELEASES else []
        except Problem:
            releases = []  # half typed; it is reported on starting
        if releases:
            installs = min(math.ceil(math.log2(len(releases) - 1)) + 2, len(releases))
            text = f"{wording.count(len(releases), 'release')} · about {installs} to install"
            if largest := max(file.size or 0 for file in releases[-1].files):
                text += f" · up to {wording.size(largest)} each, and their dependencies"
        try:
            variant = form.options.offer_variants(request.name) if request.target.package else None
        except Problem as problem:
            variant = None
            self._complain(problem)
        if variant and not choice_in(form.options.variant):
            text += f"\nUnder “Build”, {variant} is the newest that suits this machine."
        self.estimate.setText(text.strip())

    def _started(self, hunt_id: str) -> None:
        self._reset_button()
        self.created.emit(hunt_id)

    def _not_started(self, problem: Problem) -> None:
        self._reset_button()
        if not isinstance(problem, _Offer):
            self._complain(problem)
            return
        yes, no = QMessageBox.StandardButton.Yes, QMessageBox.StandardButton.No
        box = QMessageBox(QMessageBox.Icon.Question, "A missing Python", str(problem), yes | no, self)
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.finished.connect(lambda answer: self.start(fetch_python=answer == yes))
        box.open()

    def _reset_button(self) -> None:
        self.start_button.setEnabled(True)
        self.start_button.setText(_START.get(self.form.mode, "Find the first bad"))

    def _complain(self, problem: Problem | None) -> None:
        has_field, in_script = self.form.show_error(problem), problem and problem.field == "script"
        show_problem(self.script_error, problem if in_script else None)
        show_problem(self.error, None if has_field or in_script else problem)
        if in_script:
            self.editor.setFocus()
        if problem and has_field:
            target = self.form.errors[problem.field or ""]
            QTimer.singleShot(30, self, lambda: self._scroll.ensureWidgetVisible(target))


class _Offer(Problem):
    """The user is to be asked about downloading an interpreter."""


def _list(package: str, indexes: Indexes, hints: list[str]) -> list[Release]:
    check_package(package)
    config = pip_config.load()
    return releases_of(name_without_extras(package), config.complete(indexes), config, hints)


def _create(request: Request, requirement_files: list[Path], *, ask: bool) -> str:
    def offer_python(missing: MissingPython) -> bool:
        if ask:
            raise _Offer(input_problems.download_question(missing))
        return False

    with Hunt.create(*preparation.prepare(request, requirement_files, offer_python)) as hunt:
        return hunt.id
