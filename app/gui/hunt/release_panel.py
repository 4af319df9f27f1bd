"""One release: its log, its packages, and what can be done with it."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QTreeWidgetItem, QWidget

from app.gui.hunt.jobs import Details
from app.gui.hunt.strip import describe
from app.gui.kit.widgets import STRETCH, button, column, label, row, table, text_view
from bisect_core.model.runs import Verdict
from bisect_core.telling import wording
from bisect_core.viewing.view import Cell


class ReleasePanel(QWidget):
    marked = Signal(object)  # a Verdict, or None to undo
    rerun_asked = Signal()
    shell_asked = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.title, self.log = label(role="muted"), text_view("Log of the release")
        self.title.setMinimumWidth(1)
        self.packages = table("Package", "Version")
        self.packages.setFixedWidth(260)
        self.mark_buttons = {
            verdict: button(text, partial(self.marked.emit, verdict), keys=keys)
            for verdict, text, keys in (
                (Verdict.GOOD, "Mark good", "Ctrl+G"),
                (Verdict.BAD, "Mark bad", "Ctrl+B"),
                (Verdict.SKIP, "Skip", "Ctrl+K"),
            )
        }
        self.undo_button = button("Undo mark", partial(self.marked.emit, None), keys="Ctrl+Z")
        self.rerun_button = button("Run again", self.rerun_asked.emit, keys="Ctrl+Shift+R")
        self.shell_button = button("Open a shell", self.shell_asked.emit, keys="Ctrl+T")
        self.buttons = [*self.mark_buttons.values(), self.undo_button, self.rerun_button, self.shell_button]
        actions = row(*self.buttons[:4], STRETCH, *self.buttons[4:])
        self.setLayout(layout := column(self.title, row(self.log, self.packages), actions))
        layout.setContentsMargins(0, 12, 0, 0)

    def show_cell(self, cell: Cell, *, running: bool) -> None:
        self.title.setText(wording.shorten(describe(cell), 150))
        self.undo_button.setEnabled(cell.marked is not None)
        self.rerun_button.setEnabled(not running)

    def show_details(self, details: Details) -> None:
        self.log.setPlainText(details.log)
        self.packages.clear()
        self.packages.addTopLevelItems([QTreeWidgetItem([one.name, one.version]) for one in details.packages])
