"""The commit that was found, or the range that holds it."""

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QWidget

from app.gui.kit.diffs import diff_view
from app.gui.kit.widgets import button, fill_table, label, row, tab_column, table
from bisect_core.model.lookups import Commit
from bisect_core.model.result import Result
from bisect_core.telling import wording
from bisect_core.telling.notes import window_notes

_FILES_HEADING = "Changed files"


class CommitPanel(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._link = ""
        self.subject = label(role="heading", wrap=True)
        self.facts = label(role="muted", wrap=True)
        self.open_button = button("Open in the browser", self._open, "link")
        self.files = table(_FILES_HEADING)
        self.files.setFixedWidth(260)
        self.diff = diff_view()
        top = row(self.subject, self.open_button)
        top.setStretchFactor(self.subject, 1)
        self.setLayout(tab_column(top, self.facts, row(self.files, self.diff), spacing=4))

    def show_result(self, result: Result, diff: str) -> None:
        if result.commit:
            self._show_commit(result.commit)
        else:
            self._show_range(result)
        self.open_button.setVisible(bool(self._link))
        self.diff.setPlainText(diff)

    def _show_commit(self, commit: Commit) -> None:
        self._link = commit.link or ""
        self.subject.setText(commit.subject)
        self.facts.setText(window_notes.commit_facts(commit))
        rows = [[file] for file in commit.files]
        fill_table(self.files, [[_FILES_HEADING], *rows])

    def _show_range(self, result: Result) -> None:
        self._link = result.compare_link or ""
        ends = [wording.short(end) for end in result.commit_range or ()]
        self.subject.setText("..".join(ends))
        self.facts.setText(window_notes.WITHIN_RANGE)
        self.files.clear()

    def _open(self) -> None:
        QDesktopServices.openUrl(QUrl(self._link))
