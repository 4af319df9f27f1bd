"""One release: its log, its packages, and what can be done with it."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QPushButton, QTreeWidgetItem, QWidget

from app.gui.kit.tasks import Tasks
from app.gui.kit.widgets import (
    STRETCH,
    button,
    column,
    label,
    panel,
    row,
    tab_column,
    table,
    text_view,
    tooltip,
)
from app.gui.tabs.file_saving import FileSaver
from app.gui.work.jobs import Details
from bisect_core.model.runs import Verdict
from bisect_core.telling import file_words, wording
from bisect_core.telling.notes import window_notes
from bisect_core.viewing.strips import Cell

# The tooltip and the log have the rest.
_LONGEST_STANDING = 280


class ReleasePanel(QWidget):
    # It carries a Verdict, or None to undo the mark.
    marked = Signal(object)
    rerun_asked = Signal()
    shell_asked = Signal()

    def __init__(self, hunt_id: str, tasks: Tasks) -> None:
        super().__init__()
        self._label = ""
        self.saver = FileSaver(self, hunt_id, tasks)
        self.title = label(role="muted", wrap=True)
        self.log = text_view("Log of the release")
        self.packages = table("Package", "Version")
        self.files = table("Written file", "")
        self.save_button = button("Save the files…", lambda: self.saver.save(self._label))
        self._written = panel(column(self.files, self.saver.note, self.save_button))
        lists = panel(column(self.packages, self._written))
        lists.setFixedWidth(260)
        self.mark_buttons = {
            Verdict.GOOD: self._mark_button("Mark good", Verdict.GOOD, "Ctrl+G"),
            Verdict.BAD: self._mark_button("Mark bad", Verdict.BAD, "Ctrl+B"),
            Verdict.SKIP: self._mark_button("Skip", Verdict.SKIP, "Ctrl+K"),
        }
        self.undo_button = self._mark_button("Undo mark", None, "Ctrl+Z")
        self.rerun_button = button("Run again", self.rerun_asked.emit, keys="Ctrl+Shift+R")
        self.shell_button = button("Open a shell", self.shell_asked.emit, keys="Ctrl+T")

        marking = [*self.mark_buttons.values(), self.undo_button]
        running = [self.rerun_button, self.shell_button]
        self.buttons = marking + running
        self.setLayout(tab_column(self.title, row(self.log, lists), row(*marking, STRETCH, *running)))

    def show_cell(self, cell: Cell, *, running: bool) -> None:
        self.title.setText(wording.shorten(describe(cell), _LONGEST_STANDING))
        self.title.setToolTip(tooltip(describe(cell)))
        self.undo_button.setEnabled(cell.marked is not None)
        self.rerun_button.setEnabled(not running)

    def show_details(self, details: Details) -> None:
        self.log.setPlainText(details.log)
        self.packages.clear()
        for package in details.packages:
            self.packages.addTopLevelItem(QTreeWidgetItem([package.name, package.version]))
        self._show_files(details)

    def _show_files(self, details: Details) -> None:
        self._label = details.label
        self.saver.note.hide()
        self.files.clear()
        for path, facts in file_words.file_rows(details.files):
            QTreeWidgetItem(self.files, [path, facts]).setToolTip(1, tooltip(facts))
        self._written.setVisible(bool(details.files))
        self.save_button.setEnabled(any(listed.is_kept for listed in details.files))

    def _mark_button(self, text: str, verdict: Verdict | None, keys: str) -> QPushButton:
        return button(text, partial(self.marked.emit, verdict), keys=keys)


def describe(cell: Cell) -> str:
    """Return all that is known of a candidate, in one line."""
    standing = window_notes.candidate_standing(cell.marked, cell.tested, cell.inferred)
    return window_notes.candidate(cell.label, cell.released, yanked=cell.yanked, standing=standing)
