"""The issue: its text to edit, beside how it will look. Nothing is ever posted from here."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer, QUrl, Signal
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QApplication, QCheckBox, QFileDialog, QPushButton, QWidget

from app.gui.kit.tasks import Tasks
from app.gui.kit.widgets import STRETCH, button, label, row, show_text, tab_column, text_view
from app.gui.tabs.issue_preview import IssuePreview
from app.gui.work import jobs
from bisect_core.report.issue import Issue
from bisect_core.telling.notes import window_notes
from bisect_core.telling.problems import window_problems

_COPIED = "Copied ✓"
_COPIED_SHOWN_MS = 1500
_TYPING_PAUSE_MS = 200


class IssuePanel(QWidget):
    # It carries a Problem.
    failed = Signal(object)

    def __init__(self, hunt_id: str, tasks: Tasks) -> None:
        super().__init__()
        self._hunt_id = hunt_id
        self._tasks = tasks
        self._issue: Issue | None = None
        self._template: Path | None = None
        self._folder = ""
        self._latest_rewrite = 0

        self.warning = label(role="banner", wrap=True)
        self.note = label(role="caption", wrap=True)
        self.text = text_view("Issue")
        self.text.setReadOnly(False)
        self.text.document().setModified(False)
        self.preview = IssuePreview()
        self.shrunk = QCheckBox("Shrunk script")
        self.shrunk.setChecked(True)
        self.shrunk.clicked.connect(self._start_over)
        self.copy_button = button("Copy", lambda: self.copy(self.copy_button))
        self.bundle_button = button("Save bundle…", self._save_bundle)
        self.search_button = button("Search for duplicates", self._search)
        self.open_button = button("Open on GitHub", self._open, "primary")
        actions = row(
            self.copy_button,
            self.bundle_button,
            button("Template…", self._choose_template),
            self.shrunk,
            STRETCH,
            self.search_button,
            self.open_button,
        )
        self.setLayout(tab_column(self.warning, row(self.text, self.preview), self.note, actions))

        self._typing_pause = QTimer(self, singleShot=True, interval=_TYPING_PAUSE_MS)
        self._typing_pause.timeout.connect(self._update_preview)
        self.text.textChanged.connect(self._typing_pause.start)

    def show_standing(self, standing: jobs.Standing) -> None:
        """Show the plain issue at once, and then the one in the project's form, which may need a network."""
        self._folder = standing.view.request.workload.folder
        self.shrunk.setVisible(standing.result.shrunk_script is not None)
        self._show_issue(standing.issue)
        self.rewrite()

    def rewrite(self) -> None:
        """Write the issue again from the saved hunt. If the user has edited the text, that is kept."""
        self._latest_rewrite += 1
        write = partial(jobs.issue, self._hunt_id, self._template, shrunk=self.shrunk.isChecked())
        self._tasks.call(write, partial(self._show_rewritten, self._latest_rewrite), self.failed.emit)

    def copy(self, pressed: QPushButton) -> None:
        """Put the text on the clipboard, and say so on the button that was pressed."""
        QApplication.clipboard().setText(self.text.toPlainText())
        usual = pressed.text()
        if usual == _COPIED:
            return
        pressed.setMinimumWidth(pressed.width())
        pressed.setText(_COPIED)
        QTimer.singleShot(_COPIED_SHOWN_MS, pressed, lambda: pressed.setText(usual))

    def save(self) -> None:
        suggested = str(Path(self._folder, "issue.md"))
        path, _ = QFileDialog.getSaveFileName(self, "Save the issue", suggested, "Markdown (*.md)")
        if not path:
            return
        try:
            Path(path).write_text(self.text.toPlainText(), encoding="utf-8")
        except OSError as error:
            self.failed.emit(window_problems.cannot_save(path, error.strerror))

    def _show_rewritten(self, rewrite: int, issue: Issue) -> None:
        # Replies can come out of order, and an old one would undo a newer.
        if rewrite == self._latest_rewrite:
            self._show_issue(issue)

    def _show_issue(self, issue: Issue) -> None:
        if not self.text.document().isModified():
            self._issue = issue
            self.text.setPlainText(issue.text)
            self.text.document().setModified(False)
        form_file = issue.form.file if issue.form else None
        show_text(self.warning, " ".join(issue.warnings))
        show_text(self.note, window_notes.issue_note(issue.tracker, form_file, issue.removed))
        is_elsewhere = issue.tracker is not None and issue.github is None
        self.search_button.setEnabled(issue.github is not None)
        self.open_button.setEnabled(issue.tracker is not None)
        self.open_button.setText("Open the tracker" if is_elsewhere else "Open on GitHub")

    def _update_preview(self) -> None:
        self.preview.show_markdown(self.text.toPlainText())

    def _start_over(self) -> None:
        """Write the issue again, and give up the user's edits."""
        self.text.document().setModified(False)
        self.rewrite()

    def _choose_template(self) -> None:
        kinds = "Templates (*.yml *.yaml *.md)"
        path, _ = QFileDialog.getOpenFileName(self, "An issue form or template", self._folder, kinds)
        if path:
            self._template = Path(path)
            self._start_over()

    def _save_bundle(self) -> None:
        suggested = str(Path(self._folder, "bundle"))
        path, _ = QFileDialog.getSaveFileName(self, "A folder for the bundle", suggested)
        if not path:
            return
        text = self.text.toPlainText()
        save = partial(jobs.save_bundle, self._hunt_id, Path(path), text, shrunk=self.shrunk.isChecked())
        self._tasks.call(
            save, lambda _: show_text(self.note, window_notes.bundle_saved(path)), self.failed.emit
        )

    def _search(self) -> None:
        if self._issue and self._issue.duplicates_url:
            QDesktopServices.openUrl(QUrl(self._issue.duplicates_url))

    def _open(self) -> None:
        if self._issue is None:
            return
        text = self.text.toPlainText()
        link = self._issue.new_issue_url(text)
        if link.is_partial:
            _, _, body = text.partition("\n")
            QApplication.clipboard().setText(body.lstrip())
            show_text(self.note, window_notes.TEXT_ON_CLIPBOARD)
        if link.url:
            QDesktopServices.openUrl(QUrl.fromEncoded(link.url.encode()))
