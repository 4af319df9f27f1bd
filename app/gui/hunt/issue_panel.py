"""The issue: its text to edit, beside how it will look. Nothing is ever posted from here."""

import re
from pathlib import Path

from PySide6.QtCore import QTimer, QUrl, Signal
from PySide6.QtGui import QColor, QDesktopServices, QTextCursor, QTextDocument, QTextFormat
from PySide6.QtWidgets import QApplication, QCheckBox, QFileDialog, QPushButton, QTextBrowser, QWidget

from app.gui.kit import theme
from app.gui.kit.widgets import STRETCH, button, column, label, row, show_text, text_view
from bisect_core.report.issue import Issue
from bisect_core.telling import wording

_AS_ON_GITHUB = (
    QTextDocument.MarkdownFeature.MarkdownDialectGitHub | QTextDocument.MarkdownFeature.MarkdownNoHTML
)


class IssuePanel(QWidget):
    rewrite_asked = Signal()
    bundle_asked = Signal(object)  # a Path

    def __init__(self) -> None:
        super().__init__()
        self._issue: Issue | None = None
        self.template: Path | None = None
        self.folder = ""
        self.warning, self.note = label(role="banner", wrap=True), label(role="caption", wrap=True)
        self.text, self.preview = text_view("Issue"), QTextBrowser(openLinks=False)
        self.text.setReadOnly(False)
        self.text.document().setModified(False)
        self.preview.setAccessibleName("Preview of the issue")
        self.preview.document().setDocumentMargin(12)
        self.shrunk = QCheckBox("Shrunk script")
        self.shrunk.setChecked(True)
        self.copy_button = button("Copy", lambda: self.copy(self.copy_button))
        self.bundle_button = button("Save bundle…", self._choose_bundle)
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
        self.setLayout(layout := column(self.warning, row(self.text, self.preview), self.note, actions))
        layout.setContentsMargins(0, 12, 0, 0)
        self._pause = QTimer(self, singleShot=True, interval=200)
        self._pause.timeout.connect(self._render)
        self.text.textChanged.connect(self._pause.start)
        self.shrunk.clicked.connect(self._rewrite)

    def show_issue(self, issue: Issue, *, has_shrunk: bool) -> None:
        """What the user has edited is kept."""
        if not self.text.document().isModified():
            self._issue = issue
            self.text.setPlainText(issue.text)
            self.text.document().setModified(False)
        removed = (
            f"Removed, to be safe to publish: {wording.join(issue.removed, len(issue.removed))}."
            * bool(issue.removed)
        )
        home = (
            f"For {issue.tracker}" + (f", in its form {issue.form.file}." if issue.form else ".")
            if issue.tracker
            else ""
        )
        show_text(self.warning, " ".join(issue.warnings))
        show_text(self.note, f"{home} {removed}".strip())
        self.shrunk.setVisible(has_shrunk)
        self.search_button.setEnabled(issue.github is not None)
        self.open_button.setEnabled(issue.tracker is not None)
        self.open_button.setText(
            "Open on GitHub" if issue.github or not issue.tracker else "Open the tracker"
        )

    def copy(self, pressed: QPushButton) -> None:
        QApplication.clipboard().setText(self.text.toPlainText())
        if (usual := pressed.text()) != "Copied ✓":
            pressed.setMinimumWidth(pressed.width())
            pressed.setText("Copied ✓")
            QTimer.singleShot(1500, pressed, lambda: pressed.setText(usual))

    def _render(self) -> None:
        unfolded = re.sub(
            r"(?m)^<details><summary>(.*)</summary>$|^</details>$", r"\1", self.text.toPlainText()
        )
        scrolled = self.preview.verticalScrollBar().value()
        self.preview.document().setMarkdown(re.sub(r"\A# ", "### ", unfolded), _AS_ON_GITHUB)
        _space_out(self.preview.document())
        self.preview.moveCursor(QTextCursor.MoveOperation.Start)
        self.preview.verticalScrollBar().setValue(scrolled)

    def _rewrite(self) -> None:
        self.text.document().setModified(False)
        self.rewrite_asked.emit()

    def _choose_template(self) -> None:
        path, _ = QFileDialog.getOpenFileName(
            self, "An issue form or template", self.folder, "Templates (*.yml *.yaml *.md)"
        )
        if path:
            self.template = Path(path)
            self._rewrite()

    def _choose_bundle(self) -> None:
        path, _ = QFileDialog.getSaveFileName(
            self, "A folder for the bundle", str(Path(self.folder, "bundle"))
        )
        if path:
            self.bundle_asked.emit(Path(path))

    def _search(self) -> None:
        if self._issue and self._issue.duplicates_url:
            QDesktopServices.openUrl(QUrl(self._issue.duplicates_url))

    def _open(self) -> None:
        url, is_partial = self._issue.new_issue_url(self.text.toPlainText()) if self._issue else (None, False)
        if is_partial:
            QApplication.clipboard().setText(self.text.toPlainText().partition("\n")[2].lstrip())
            show_text(
                self.note, "The link cannot carry all of it, so the text is on the clipboard: paste it in."
            )
        if url:
            QDesktopServices.openUrl(QUrl.fromEncoded(url.encode()))


def _space_out(document: QTextDocument) -> None:
    """Qt sets Markdown without any room between its parts, and code like any other text."""
    block, was_code = document.begin(), False
    while block.isValid():
        form, cursor = block.blockFormat(), QTextCursor(block)
        is_code = form.hasProperty(QTextFormat.Property.BlockCodeLanguage)
        if is_code:
            form.setBackground(QColor(theme.colours().unknown))
            form.setNonBreakableLines(False)
        is_within = (is_code and was_code) or cursor.currentTable() or not block.blockNumber()
        form.setTopMargin(0 if is_within else 16 if form.headingLevel() else 6)
        cursor.setBlockFormat(form)
        block, was_code = block.next(), is_code
