"""The page on which a hunt is set up: the script, the guesses to check, and one button."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QFileDialog, QLayout, QScrollArea, QWidget

from app.gui.kit.tasks import Tasks
from app.gui.kit.widgets import STRETCH, button, column, label, panel, row, show_problem
from app.gui.setup.editor import Editor
from app.gui.setup.form import Form, Mode
from app.gui.setup.script_heading import ScriptHeading
from app.gui.setup.starter import Starter
from app.gui.setup.suggestions import Suggestions
from app.inputs import demo, freezes, scripts
from app.inputs.ranges import preparation
from bisect_core.model.errors import Problem
from bisect_core.model.request import Followups, Request, Script
from envs.run.pytest_setup import PytestSetup

logger = logging.getLogger(__name__)


class _Labels(NamedTuple):
    """What the page says in one mode."""

    question: str
    invitation: str
    start: str = "Find the first bad"


_LABELS_OF_MODE = {
    Mode.RELEASES: _Labels(
        "Which release broke it?",
        "Paste a script, test or session that shows the problem,\nor drop a .py file or a notebook here.",
    ),
    Mode.ENVIRONMENTS: _Labels(
        "Which package broke it?",
        "Paste a script that shows the problem, and choose the two environments.",
    ),
    Mode.COMMITS: _Labels(
        "Which commit broke it?",
        "Paste a script that shows the problem, and name the repository.",
    ),
    Mode.KERNELS: _Labels(
        "Did the upgrade slow anything down?",
        "Open bench_* functions or an asv file. torch, numpy, jax and onnxruntime need none.",
        start="Compare",
    ),
}
_EMPTY_SCRIPT = Script("script.py", "")
_FORM_WIDTH = 400
_LAYOUT_DELAY_MS = 30  # an error that has just appeared has no place to scroll to yet


class SetupPage(QWidget):
    created = Signal(str)  # the ID of a new hunt

    def __init__(self, tasks: Tasks) -> None:
        super().__init__()
        # The editor's text is under this script's name and path.
        self._source = _EMPTY_SCRIPT
        self.editor = Editor()
        self.form = Form()
        self.heading = ScriptHeading()
        self.script_error = label(role="error", wrap=True)
        self.error = label(role="error", wrap=True)
        self.demo_button = button("Try the demo", self.start_demo, "primary")
        self._starter = Starter(tasks)
        self.start_button = self._starter.start_button
        self.stop_button = self._starter.stop_button
        self._suggestions = Suggestions(self.form, tasks, self._read_editor)
        self.estimate = self._suggestions.estimate

        layout = row(self._script_side(), self._form_side(), spacing=24)
        layout.setContentsMargins(28, 18, 24, 24)
        self.setLayout(layout)

        self.editor.textChanged.connect(self._follow_script)
        self.form.mode_changed.connect(self._follow_mode)
        self._suggestions.complained.connect(self._complain)
        self._starter.pressed.connect(self.start)
        self._starter.created.connect(self.created)
        self._starter.failed.connect(self._complain)
        self._complain(None)
        self._follow_mode()

    def choose_script(self) -> None:
        kinds = "Scripts and notebooks (*.py *.ipynb);;All files (*)"
        path, _ = QFileDialog.getOpenFileName(self, "Open a script", self.form.options.folder.text(), kinds)
        if path:
            self.open_script(Path(path))

    def open_files(self, paths: Sequence[Path]) -> None:
        """Take lock files and their kin as the ends, and the first other file as the script."""
        ends = [path for path in paths if path.exists() and freezes.is_no_script(path)]
        if others := [path for path in paths if path not in ends]:
            self.open_script(others[0])
        if ends:
            self.form.take_ends(ends)

    def open_script(self, path: Path) -> None:
        try:
            self.show_script(scripts.load(path))
        except Problem as problem:
            self._complain(problem)

    def show_script(self, script: Script) -> None:
        self._source = script
        is_untouched = self.form.mode is Mode.RELEASES and self.form.criteria.is_automatic
        if is_untouched and scripts.is_of_kernels(script):
            self.form.mode = Mode.KERNELS
        self.editor.setPlainText(script.text)
        self.heading.test.setEditText(script.test)
        if setup := PytestSetup.of(script):
            self.form.options.folder.setText(str(setup.root))
        elif script.path:
            self.form.options.folder.setText(str(Path(script.path).parent))
        self._suggestions.refresh()

    def show_request(self, request: Request) -> None:
        self.show_script(request.workload.script or _EMPTY_SCRIPT)
        try:
            self.form.fill(request)
        except Problem as problem:
            self._complain(problem)
        self._suggestions.adopt()

    def start_demo(self) -> None:
        self.show_request(demo.request(Path.cwd()))
        self.start()
        # The demo stops at its first answer, but the user's own hunt should not.
        self.form.options.show_follow_ups(Followups())

    def start(self) -> None:
        self._suggestions.refresh_now()
        self._complain(None)
        try:
            request = self.form.request(self._script())
        except Problem as problem:
            self._complain(problem)
            return
        files = self.form.options.requirement_files
        if self._suggestions.is_package_guessed:
            # A guess is no choice among the script's packages, and no agreement to install a stranger's.
            request = preparation.with_package_open(request, files)
        self._starter.start(request, files)

    def _script(self) -> Script:
        """Return the editor's text as a script of the kind that it shows, or raise a Problem."""
        edited = replace(self._source, text=self.editor.code)
        script = scripts.recognised(self.heading.with_chosen_test(edited))
        scripts.check_test(script)
        return script

    def _read_editor(self) -> Script:
        """Return the script as far as it is typed, and say above it how it will be run."""
        is_as_opened = self.editor.code == self._source.text
        edited = replace(self._source, text=self.editor.code, test="")
        try:
            script = self._source if is_as_opened else scripts.recognised(edited)
        except Problem as problem:
            logger.debug("Starting will report this: %s", problem)
            script = _EMPTY_SCRIPT
        self.heading.describe(script)
        return script

    def _script_side(self) -> QLayout:
        self._question = label(role="headline")
        self._invitation = label(role="muted")
        self._invitation.setWordWrap(True)
        self._question.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._invitation.setAlignment(Qt.AlignmentFlag.AlignCenter)
        gap = label()
        buttons = row(STRETCH, button("Open a script…", self.choose_script), self.demo_button, STRETCH)
        # It lies over the editor for as long as that is empty.
        welcome = column(STRETCH, self._question, self._invitation, gap, buttons, STRETCH)
        self._welcome = panel(welcome, 0, 0, 46, 30)
        self.editor.viewport().setLayout(column(self._welcome))

        header = row(self.heading, STRETCH, button("Open…", self.choose_script, "link", "Ctrl+O"))
        return column(header, self.editor, self.script_error, spacing=2)

    def _form_side(self) -> QWidget:
        scrolled = panel(column(self.form), 0, 7, 8, 0)
        scrolled.setObjectName("scrolled")
        self._scroll = QScrollArea(widgetResizable=True)
        self._scroll.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._scroll.setWidget(scrolled)

        side = panel(column(self._scroll, self.error, self.estimate, self._starter, spacing=10))
        side.setFixedWidth(_FORM_WIDTH)
        return side

    def _follow_script(self) -> None:
        self._welcome.setVisible(self.editor.document().isEmpty())
        self._suggestions.refresh_soon()

    def _follow_mode(self) -> None:
        labels = _LABELS_OF_MODE[self.form.mode]
        self._question.setText(labels.question)
        self._invitation.setText(labels.invitation)
        self._starter.set_title(labels.start)
        self.demo_button.setVisible(self.form.mode is Mode.RELEASES)

    def _complain(self, problem: Problem | None) -> None:
        """Show a problem under its field, under the script, or else above the button. None clears them."""
        show_problem(self.script_error, None)
        show_problem(self.error, None)
        in_form = self.form.show_error(problem)
        if in_form:
            QTimer.singleShot(_LAYOUT_DELAY_MS, self, lambda: self._scroll.ensureWidgetVisible(in_form))
        elif problem and problem.field == "script":
            show_problem(self.script_error, problem)
            self.editor.setFocus()
        else:
            show_problem(self.error, problem)
