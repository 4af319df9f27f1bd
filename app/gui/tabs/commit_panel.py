"""The commit that was found, or else the range that holds it and the likely commits."""

from collections.abc import Mapping

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices, QTextCursor, QTextDocument
from PySide6.QtWidgets import QWidget

from app.gui.kit.diffs import diff_view
from app.gui.kit.widgets import button, fill_table, label, row, show_text, tab_column, table
from bisect_core.model.lookups import Commit
from bisect_core.model.result import Result
from bisect_core.model.why.explanation import Why
from bisect_core.model.why.studied_commits import StudiedCommit
from bisect_core.telling import wording
from bisect_core.telling.notes import window_notes
from bisect_core.telling.why import commit_words

_FILES_HEADING = "Changed files"


class CommitPanel(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._link = ""
        self._result: Result | None = None
        self._guesses: tuple[StudiedCommit, ...] = ()
        self._diffs: Mapping[str, str] = {}
        self.subject = label(role="heading", wrap=True)
        self.facts = label(role="muted", wrap=True)
        self.notes = label(wrap=True)
        self.open_button = button("Open in the browser", self._open, "link")
        self.files = table(_FILES_HEADING)
        self.files.setFixedWidth(260)
        self.guesses = table(commit_words.GUESSES_TITLE)
        self.guesses.setFixedWidth(260)
        self.guesses.currentItemChanged.connect(self._show_chosen_guess)
        self.diff = diff_view()
        top = row(self.subject, self.open_button)
        top.setStretchFactor(self.subject, 1)
        lower = row(self.files, self.guesses, self.diff)
        self.setLayout(tab_column(top, self.facts, self.notes, lower, spacing=4))

    def show_result(self, result: Result, diffs: Mapping[str, str]) -> None:
        why = result.why or Why()
        self._result = result
        self._diffs = diffs
        self._guesses = () if result.commit else why.guesses
        self.files.setVisible(not self._guesses)
        self.guesses.setVisible(bool(self._guesses))
        if result.commit:
            self._show_commit(result.commit)
            self._show_diff(result.commit.sha, why.commit)
            return
        self._show_range(result)
        self._show_diff("", None)
        if self._guesses:
            # The range stays at hand, as the last row.
            ranges = [[self.subject.text()]] if result.commit_range else []
            rows = [[guess.subject] for guess in self._guesses]
            fill_table(self.guesses, [[commit_words.GUESSES_TITLE], *rows, *ranges])
            self.guesses.setCurrentIndex(self.guesses.model().index(0, 0))

    def _show_commit(self, commit: Commit) -> None:
        self._show_heading(commit.subject, window_notes.commit_facts(commit), commit.link)
        rows = [[file] for file in commit.files]
        fill_table(self.files, [[_FILES_HEADING], *rows])

    def _show_range(self, result: Result) -> None:
        ends = [wording.short(end) for end in result.commit_range or ()]
        self._show_heading("..".join(ends), window_notes.WITHIN_RANGE, result.compare_link)
        self.files.clear()

    def _show_chosen_guess(self) -> None:
        place = self.guesses.currentIndex().row()
        if self._result and place == len(self._guesses):
            self._show_range(self._result)
            self._show_diff("", None)
        elif 0 <= place < len(self._guesses):
            guess = self._guesses[place]
            self._show_heading(guess.subject, f"{guess.sha} · {commit_words.ONLY_A_GUESS}", guess.link)
            self._show_diff(guess.sha, guess)

    def _show_heading(self, subject: str, facts: str, link: str | None) -> None:
        self._link = link or ""
        self.subject.setText(subject)
        self.facts.setText(facts)
        self.open_button.setVisible(bool(link))

    def _show_diff(self, sha: str, studied: StudiedCommit | None) -> None:
        show_text(self.notes, commit_words.notes_sentence(studied) if studied else "")
        diff = self._diffs.get(sha, "")
        self.diff.setPlainText(diff)
        if studied and studied.hunk:
            # Qt also ends a line at a lone carriage return, so it is left to count those above the hunk.
            above = "\n".join(diff.split("\n")[: studied.hunk.diff_line + 1])
            block = self.diff.document().findBlockByNumber(QTextDocument(above).blockCount() - 1)
            self.diff.setTextCursor(QTextCursor(block))
            self.diff.verticalScrollBar().setValue(block.blockNumber())

    def _open(self) -> None:
        QDesktopServices.openUrl(QUrl(self._link))
