"""What the later stages found: the commit, and the grid of conditions."""

from PySide6.QtCore import QUrl, Signal
from PySide6.QtGui import QColor, QDesktopServices, QSyntaxHighlighter
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from app.gui.kit import theme
from app.gui.kit.widgets import button, column, fill_table, label, row, table, text_view
from bisect_core.followups.grid import stage_of
from bisect_core.model.result import Grid, Result
from bisect_core.telling import tables, wording


class DiffHighlighter(QSyntaxHighlighter):
    def highlightBlock(self, text: str) -> None:
        colours = theme.colours()
        tint = {"+": colours.good_text, "-": colours.bad_text, "@": colours.accent}.get(text[:1])
        if tint:
            self.setFormat(0, 2 * len(text), QColor(tint))


def diff_view() -> QPlainTextEdit:
    view = text_view("Diff")
    view.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
    DiffHighlighter(view.document())
    return view


class CommitPanel(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._link = ""
        self.subject, self.facts = label(role="heading", wrap=True), label(role="muted", wrap=True)
        self.open_button = button(
            "Open in the browser", lambda: QDesktopServices.openUrl(QUrl(self._link)), "link"
        )
        self.files, self.diff = table("Changed files"), diff_view()
        self.files.setFixedWidth(260)
        top = row(self.subject, self.open_button)
        top.setStretch(0, 1)
        self.setLayout(layout := column(top, self.facts, row(self.files, self.diff), spacing=4))
        layout.setContentsMargins(0, 12, 0, 0)

    def show_result(self, result: Result, diff: str) -> None:
        commit = result.commit
        self._link = (commit.link if commit else result.compare_link) or ""
        self.open_button.setVisible(bool(self._link))
        self.subject.setText(
            commit.subject if commit else "..".join(map(wording.short, result.commit_range or ()))
        )
        request = commit and commit.pull_request and f"pull request {commit.pull_request}"
        facts = (
            [commit.sha, commit.author, commit.date[:10], request]
            if commit
            else ["The change is within this range."]
        )
        self.facts.setText(" · ".join(map(str, filter(None, facts))))
        fill_table(self.files, [["Changed files"], *([file] for file in (commit.files if commit else ()))])
        self.diff.setPlainText(diff)


class GridPanel(QWidget):
    cell_chosen = Signal(str, str)  # the side's label and the stage

    def __init__(self) -> None:
        super().__init__()
        self._grid: Grid | None = None
        self.summary, self.table, self.log = label(wrap=True), table(), text_view("Log of the cell")
        self.table.setSelectionBehavior(self.table.SelectionBehavior.SelectItems)
        self.log.setPlaceholderText("Click a cell for its log.")
        self.setLayout(layout := column(self.summary, row(self.table, self.log)))
        layout.setContentsMargins(0, 12, 0, 0)
        self.table.itemSelectionChanged.connect(self._announce)

    def show_grid(self, grid: Grid) -> None:
        if grid != self._grid:
            self._grid = grid
            self.summary.setText(grid.summary or "Running both sides under each condition…")
            fill_table(self.table, tables.grid(grid))

    def _announce(self) -> None:
        index = self.table.currentIndex()
        if self._grid and index.isValid():
            side = self._grid.good if index.column() == 1 else self._grid.bad
            self.cell_chosen.emit(side, stage_of(self._grid.rows[index.row()]))
